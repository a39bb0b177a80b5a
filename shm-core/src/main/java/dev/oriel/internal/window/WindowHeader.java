package dev.oriel.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.Liveness;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the header of a window's file says: what the window is, and where its parts lie. See {@link WindowLayout}. */
@SuppressWarnings("EnumOrdinal") // the golden file guards the ordinals
public record WindowHeader(
        Flavor flavor,
        long id,
        String name,
        long schema,
        long alignment,
        boolean contiguous,
        boolean derived,
        boolean sparse,
        long address,
        List<Extent> parts) {
    /** One rank's share of the file. */
    public record Extent(long offset, long bytes, int dispUnit, int jobRank) {}

    /** Lays out parts of the given sizes: end to end, at one stride, or each on the next aligned page. */
    static WindowHeader plan(Flavor flavor, long id, WindowSpec spec, Membership members, long[] bytes, int[] units) {
        boolean contiguous = flavor == Flavor.SHARED && !spec.nonContiguous();
        boolean symmetric = flavor == Flavor.ALLOCATE;
        long alignment = Math.max(spec.alignment(), spec.hugePages() ? Pages.HUGE_PAGE_BYTES : Memory.PAGE_BYTES);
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
        return new WindowHeader(
                flavor,
                id,
                spec.name(),
                spec.schema(),
                alignment,
                contiguous,
                !members.isWholeJob(),
                false,
                0,
                List.copyOf(parts));
    }

    /** Returns this header for a window that is opened by name, with the address at which ranks are to map it. */
    WindowHeader named(boolean withHoles, long agreed) {
        return new WindowHeader(flavor, id, name, schema, alignment, contiguous, derived, withHoles, agreed, parts);
    }

    /** Returns where in the file the first part begins. */
    public long dataOffset() {
        return parts.getFirst().offset();
    }

    /** Returns whether the parts lie in the window's own file. */
    boolean isAllocated() {
        return flavor != Flavor.CREATE && flavor != Flavor.DYNAMIC;
    }

    /** Returns whether it is of a kind that a rank can open by name: allocated, named, and on the whole job. */
    boolean canBeOpened(int jobSize) {
        boolean can = isAllocated() && !name.isEmpty() && size() == jobSize;
        for (int rank = 0; can && rank < jobSize; rank++) {
            can = parts.get(rank).jobRank() == rank;
        }
        return can;
    }

    /** Returns who has the window open, given a mapping of the start of its file. */
    public WindowOpeners openers(Liveness liveness, Mapping mapping) {
        int[] jobRanks = new int[size()];
        for (int rank = 0; rank < jobRanks.length; rank++) {
            jobRanks[rank] = parts.get(rank).jobRank();
        }
        return new WindowOpeners(liveness, jobRanks, mapping.address() + WindowLayout.controlOffset(size()));
    }

    /** Refuses a file whose ranks the job does not have. */
    public WindowHeader checkRanks(SharedFile file, int jobSize) {
        for (Extent part : parts) {
            checkRange(file, "owner of a part", part.jobRank(), 0, jobSize - 1);
        }
        return this;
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
        byte[] text = name.getBytes(UTF_8);
        ByteBuffer header = FileFormat.WINDOW
                .newHeader(WindowLayout.controlOffset(size()))
                .putInt(WindowLayout.SIZE_OFFSET, size())
                .putInt(WindowLayout.FLAVOR_OFFSET, flavor.ordinal())
                .putInt(WindowLayout.NAME_LENGTH_OFFSET, text.length)
                .putLong(WindowLayout.ID_OFFSET, id)
                .putLong(WindowLayout.SCHEMA_OFFSET, schema)
                .putLong(WindowLayout.ADDRESS_OFFSET, address)
                .putLong(WindowLayout.ALIGNMENT_OFFSET, alignment)
                .putInt(WindowLayout.CONTIGUOUS_OFFSET, contiguous ? 1 : 0)
                .putInt(WindowLayout.DERIVED_OFFSET, derived ? 1 : 0)
                .putInt(WindowLayout.SPARSE_OFFSET, sparse ? 1 : 0)
                .put(WindowLayout.NAME_OFFSET, text);
        for (int rank = 0; rank < size(); rank++) {
            int entry = (int) WindowLayout.partOffset(rank);
            Extent part = parts.get(rank);
            header.putLong(entry + WindowLayout.PART_OFFSET_OFFSET, part.offset())
                    .putLong(entry + WindowLayout.PART_BYTES_OFFSET, part.bytes())
                    .putInt(entry + WindowLayout.PART_UNIT_OFFSET, part.dispUnit())
                    .putInt(entry + WindowLayout.PART_JOB_RANK_OFFSET, part.jobRank());
        }
        file.write(0, header);
    }

    /** Reads a file's header, and refuses a file that is foreign, damaged, truncated or newer. Writes nothing. */
    public static WindowHeader read(SharedFile file) {
        ByteBuffer start = FileFormat.WINDOW.readHeader(file, WindowLayout.PARTS_OFFSET);
        int size = start.getInt(WindowLayout.SIZE_OFFSET);
        int flavor = start.getInt(WindowLayout.FLAVOR_OFFSET);
        int nameLength = start.getInt(WindowLayout.NAME_LENGTH_OFFSET);
        long alignment = start.getLong(WindowLayout.ALIGNMENT_OFFSET);
        checkRange(file, "number of ranks", size, 1, JobLayout.MAX_RANKS);
        checkRange(file, "flavour", flavor, 0, Flavor.values().length - 1);
        checkRange(file, "name's length", nameLength, 0, Names.MAX_BYTES);
        checkRange(file, "alignment", Long.bitCount(alignment) == 1 ? alignment : 0, 1, WindowLayout.MAX_ALIGNMENT);

        WindowHeader header = new WindowHeader(
                Flavor.values()[flavor],
                start.getLong(WindowLayout.ID_OFFSET),
                UTF_8.decode(start.slice(WindowLayout.NAME_OFFSET, nameLength)).toString(),
                start.getLong(WindowLayout.SCHEMA_OFFSET),
                alignment,
                start.getInt(WindowLayout.CONTIGUOUS_OFFSET) != 0,
                start.getInt(WindowLayout.DERIVED_OFFSET) != 0,
                start.getInt(WindowLayout.SPARSE_OFFSET) != 0,
                start.getLong(WindowLayout.ADDRESS_OFFSET),
                readParts(file, size));
        FileFormat.WINDOW.checkLength(file, header.length());
        return header;
    }

    private static List<Extent> readParts(SharedFile file, int size) {
        List<Extent> parts = new ArrayList<>();
        long end = WindowLayout.controlEnd(size);
        ByteBuffer table = FileFormat.WINDOW.readHeader(file, WindowLayout.controlOffset(size));
        for (int rank = 0; rank < size; rank++) {
            int entry = (int) WindowLayout.partOffset(rank);
            Extent part = new Extent(
                    table.getLong(entry + WindowLayout.PART_OFFSET_OFFSET),
                    table.getLong(entry + WindowLayout.PART_BYTES_OFFSET),
                    table.getInt(entry + WindowLayout.PART_UNIT_OFFSET),
                    table.getInt(entry + WindowLayout.PART_JOB_RANK_OFFSET));
            checkRange(file, "offset of part " + rank, part.offset(), end, WindowLayout.MAX_BYTES);
            checkRange(file, "size of part " + rank, part.bytes(), 0, WindowLayout.MAX_BYTES);
            checkRange(file, "unit of part " + rank, part.dispUnit(), 1, Integer.MAX_VALUE);
            checkRange(file, "owner of part " + rank, part.jobRank(), 0, JobLayout.MAX_RANKS - 1);
            end = part.offset() + part.bytes();
            parts.add(part);
        }
        return List.copyOf(parts);
    }

    private static void checkRange(SharedFile file, String what, long value, long min, long max) {
        if (value < min || value > max) {
            throw FileFormat.WINDOW.refusal(file, "the " + what + " is " + value + ", outside " + min + " to " + max);
        }
    }
}
