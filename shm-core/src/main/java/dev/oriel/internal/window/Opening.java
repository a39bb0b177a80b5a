package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.job.Door;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.Names;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Memory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window, or attaches to it, by name and with no other rank's help. It happens under the job's door, and a
 * new file gets its name only when it is whole, so a creator's death leaves nothing that the next would have to
 * understand.
 */
public final class Opening {
    private Opening() {}

    public static OpenWindow open(Membership members, long bytes, int dispUnit, WindowSpec spec, Heap heap) {
        Offer offer = Offer.of(bytes, dispUnit, spec, null);
        if (!members.isWholeJob()) {
            throw new RmaException(ErrorClass.COMM, "Window.open needs the job's own communicator, not a derived one");
        }
        Job job = members.job();
        OpenWindow window;
        try (Door _ = job.takeDoor()) {
            Path path = find(job.folder(), spec.name(), job.size());
            if (path == null) {
                path = namedFile(job.folder(), spec.name());
                create(members, offer, path);
            }
            window = attach(members, offer, path, heap);
        }
        job.adopt(window);
        return window;
    }

    private static Path namedFile(JobFolder folder, String name) {
        return folder.file(JobFolder.NAMED_WINDOW, Names.encode(Names.check("window", name)));
    }

    /** Returns the file of the window that was opened under a name, or that all ranks allocated under it. */
    public static @Nullable Path find(JobFolder folder, String name, int jobSize) {
        Path named = namedFile(folder, name);
        if (Files.exists(named)) {
            return named;
        }
        for (Path path : folder.files(JobFolder.WINDOW)) {
            try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
                if (file != null && isAllocatedByAll(WindowHeader.read(file), name, jobSize)) {
                    return path;
                }
            } catch (RmaException _) {
                // Its creation is under way, or was cut short.
            }
        }
        return null;
    }

    private static boolean isAllocatedByAll(WindowHeader header, String name, int jobSize) {
        boolean matches = header.name().equals(name)
                && header.size() == jobSize
                && (header.flavor() == Flavor.ALLOCATE || header.flavor() == Flavor.SHARED);
        for (int rank = 0; matches && rank < jobSize; rank++) {
            matches = header.parts().get(rank).jobRank() == rank;
        }
        return matches;
    }

    private static void create(Membership members, Offer offer, Path path) {
        long[] shares = new long[members.size()];
        int[] units = new int[members.size()];
        Arrays.fill(shares, offer.bytes());
        Arrays.fill(units, offer.dispUnit());
        WindowHeader header = WindowHeader.plan(Flavor.NAMED, offer.id(), offer.spec(), members, shares, units);
        JobFolder folder = members.job().folder();
        try (SharedFile draft = folder.createDraft()) {
            try {
                header.write(draft);
                long data = header.parts().getFirst().offset();
                draft.reserve(data, header.length() - data);
                chooseAddress(draft, header);
                folder.publish(draft, path);
            } finally {
                draft.delete();
            }
        }
    }

    private static void chooseAddress(SharedFile file, WindowHeader header) {
        for (int attempt = 0; attempt < Addresses.ATTEMPTS; attempt++) {
            long address = Addresses.propose(attempt, header.length(), header.alignment());
            try (Mapping mapping = file.mapAt(address, header.length())) {
                if (mapping != null) {
                    Memory.putLong(address + WindowLayout.ADDRESS_OFFSET, address);
                    return;
                }
            }
        }
    }

    private static OpenWindow attach(Membership members, Offer offer, Path path, Heap heap) {
        try (SharedFile file = SharedFile.open(path)) {
            WindowHeader header = WindowHeader.read(file);
            checkAgreement(header, members, offer);
            long address;
            try (Mapping first = file.map(0, WindowLayout.PARTS_OFFSET, 1)) {
                address = Memory.getLong(first.address() + WindowLayout.ADDRESS_OFFSET);
            }
            Mapping mapping = address == 0 ? null : file.remapAt(address, header.length());
            mapping = mapping != null ? mapping : file.map(0, header.length(), header.alignment());
            WindowMemory memory = new WindowMemory(header, path, mapping, mapping.address() == address, members.rank());
            try {
                return new OpenWindow(members, memory, offer.spec(), heap);
            } catch (RuntimeException e) {
                memory.close();
                throw e;
            }
        }
    }

    private static void checkAgreement(WindowHeader header, Membership members, Offer offer) {
        if (!header.name().equals(offer.spec().name())) {
            throw new RmaException(
                    ErrorClass.INFO,
                    "The file of window \"" + offer.spec().name() + "\" holds window \"" + header.name() + "\"");
        }
        checkSame(header, ErrorClass.SIZE, "number of ranks", header.size(), members.size());
        WindowHeader.Extent part = header.parts().get(members.rank());
        checkSame(
                header, ErrorClass.INFO, "schema", header.schema(), offer.spec().schema());
        checkSame(header, ErrorClass.SIZE, "bytes per rank", part.bytes(), offer.bytes());
        checkSame(header, ErrorClass.DISP, "displacement unit", part.dispUnit(), offer.dispUnit());
    }

    private static void checkSame(WindowHeader header, ErrorClass kind, String what, long existing, long wanted) {
        if (existing != wanted) {
            throw new RmaException(
                    kind,
                    "Window \"" + header.name() + "\" exists with " + what + " " + existing
                            + ", but this rank asks for " + wanted);
        }
    }
}
