package dev.oriel.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.job.FileFormat;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.Names;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the header of a window's file says: what the window is, and where its parts lie. See {@link WindowLayout}. */
@SuppressWarnings("EnumOrdinal") // the golden file guards the ordinals
public record WindowHeader(
        Flavor flavor, long id, String name, long schema, long alignment, boolean contiguous, List<Extent> parts) {
    /** One rank's share of the file. */
    public record Extent(long offset, long bytes, int dispUnit, int jobRank) {}

    /** Lays out parts of the given sizes: end to end, at one stride, or each on the next aligned page. */
    static WindowHeader plan(Flavor flavor, long id, WindowSpec spec, Membership members, long[] bytes, int[] units) {
        boolean contiguous = flavor == Flavor.SHARED && !spec.nonContiguous();
        boolean symmetric = flavor == Flavor.ALLOCATE || flavor == Flavor.NAMED;
        long alignment = Math.max(spec.alignment(), spec.hugePages() ? Paging.HUGE_PAGE_BYTES : Memory.PAGE_BYTES);
        long largest = 0;
        for (long size : bytes) {
            largest = Math.max(largest, size);
        }
        List<Extent> parts = new ArrayList<>();
        long offset = Memory.alignUp(WindowLayout.controlEnd(bytes.length), alignment);
        for (int rank = 0; rank < bytes.length; rank++) {
            if (largest > WindowLayout.MAX_BYTES - offset) {
                throw new RmaException(
                        ErrorClass.NO_MEM,
                        "A window of " + Arrays.toString(bytes) + " bytes passes the limit of "
                                + WindowLayout.MAX_BYTES);
            }
            parts.add(new Extent(offset, bytes[rank], units[rank], members.jobRank(rank)));
            offset += contiguous ? bytes[rank] : Memory.alignUp(symmetric ? largest : bytes[rank], alignment);
        }
        return new WindowHeader(flavor, id, spec.name(), spec.schema(), alignment, contiguous, List.copyOf(parts));
    }

    public int size() {
        return parts.size();
    }

    /** Returns the length of the file. */
    public long length() {
        Extent last = parts.getLast();
        return Memory.alignUp(last.offset() + last.bytes(), alignment);
    }

    /** Gives a new file its length and its header, and reserves the pages of its control words. */
    void write(SharedFile file) {
        file.resize(length());
        file.reserve(0, WindowLayout.controlEnd(size()));
        try (Mapping mapping = file.map(0, WindowLayout.controlOffset(size()), 1)) {
            long base = mapping.address();
            byte[] text = name.getBytes(UTF_8);
            Memory.putInt(base + WindowLayout.SIZE_OFFSET, size());
            Memory.putInt(base + WindowLayout.FLAVOR_OFFSET, flavor.ordinal());
            Memory.putInt(base + WindowLayout.NAME_LENGTH_OFFSET, text.length);
            Memory.putLong(base + WindowLayout.ID_OFFSET, id);
            Memory.putLong(base + WindowLayout.SCHEMA_OFFSET, schema);
            Memory.putLong(base + WindowLayout.ALIGNMENT_OFFSET, alignment);
            Memory.putInt(base + WindowLayout.CONTIGUOUS_OFFSET, contiguous ? 1 : 0);
            MemorySegment.copy(
                    MemorySegment.ofArray(text), 0, Memory.ALL, base + WindowLayout.NAME_OFFSET, text.length);
            for (int rank = 0; rank < size(); rank++) {
                long entry = base + WindowLayout.partOffset(rank);
                Extent part = parts.get(rank);
                Memory.putLong(entry + WindowLayout.PART_OFFSET_OFFSET, part.offset());
                Memory.putLong(entry + WindowLayout.PART_BYTES_OFFSET, part.bytes());
                Memory.putInt(entry + WindowLayout.PART_UNIT_OFFSET, part.dispUnit());
                Memory.putInt(entry + WindowLayout.PART_JOB_RANK_OFFSET, part.jobRank());
            }
            FileFormat.WINDOW.stamp(base);
        }
    }

    /** Reads a file's header, and refuses a file that is foreign, damaged, truncated or newer. Writes nothing. */
    public static WindowHeader read(SharedFile file) {
        try (Mapping mapping = FileFormat.WINDOW.mapHeader(file, WindowLayout.PARTS_OFFSET)) {
            long base = mapping.address();
            int size = Memory.getInt(base + WindowLayout.SIZE_OFFSET);
            int flavor = Memory.getInt(base + WindowLayout.FLAVOR_OFFSET);
            int nameLength = Memory.getInt(base + WindowLayout.NAME_LENGTH_OFFSET);
            long alignment = Memory.getLong(base + WindowLayout.ALIGNMENT_OFFSET);
            checkRange(file, "number of ranks", size, 1, JobLayout.MAX_RANKS);
            checkRange(file, "flavour", flavor, 0, Flavor.values().length - 1);
            checkRange(file, "name's length", nameLength, 0, Names.MAX_BYTES);
            checkRange(file, "alignment", Long.bitCount(alignment) == 1 ? alignment : 0, 1, WindowLayout.MAX_ALIGNMENT);
            byte[] name = Memory.ALL
                    .asSlice(base + WindowLayout.NAME_OFFSET, nameLength)
                    .toArray(ValueLayout.JAVA_BYTE);
            WindowHeader header = new WindowHeader(
                    Flavor.values()[flavor],
                    Memory.getLong(base + WindowLayout.ID_OFFSET),
                    new String(name, UTF_8),
                    Memory.getLong(base + WindowLayout.SCHEMA_OFFSET),
                    alignment,
                    Memory.getInt(base + WindowLayout.CONTIGUOUS_OFFSET) != 0,
                    readParts(file, size));
            FileFormat.WINDOW.checkLength(file, header.length());
            return header;
        }
    }

    private static List<Extent> readParts(SharedFile file, int size) {
        List<Extent> parts = new ArrayList<>();
        long end = WindowLayout.controlEnd(size);
        try (Mapping mapping = FileFormat.WINDOW.mapHeader(file, WindowLayout.controlOffset(size))) {
            for (int rank = 0; rank < size; rank++) {
                long entry = mapping.address() + WindowLayout.partOffset(rank);
                Extent part = new Extent(
                        Memory.getLong(entry + WindowLayout.PART_OFFSET_OFFSET),
                        Memory.getLong(entry + WindowLayout.PART_BYTES_OFFSET),
                        Memory.getInt(entry + WindowLayout.PART_UNIT_OFFSET),
                        Memory.getInt(entry + WindowLayout.PART_JOB_RANK_OFFSET));
                checkRange(file, "offset of part " + rank, part.offset(), end, WindowLayout.MAX_BYTES);
                checkRange(file, "size of part " + rank, part.bytes(), 0, WindowLayout.MAX_BYTES);
                checkRange(file, "unit of part " + rank, part.dispUnit(), 1, Integer.MAX_VALUE);
                checkRange(file, "owner of part " + rank, part.jobRank(), 0, JobLayout.MAX_RANKS - 1);
                end = part.offset() + part.bytes();
                parts.add(part);
            }
        }
        return List.copyOf(parts);
    }

    private static void checkRange(SharedFile file, String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw FileFormat.WINDOW.refusal(file, "the " + what + " is " + value + ", outside " + min + " to " + max);
        }
    }
}
