package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.wait.Deadline;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window, or attaches to it, by name and with no other rank's help. Names change only under the directory
 * lock, and a new file gets its name only when it is whole, so a creator's death leaves nothing that the next would
 * have to understand.
 *
 * <p>A name means the window that was opened under it, or else the latest that the whole job has allocated under it.
 *
 * <p>A removal first sets a flag in the window, which its holders see, and then takes the name and the file away. If
 * the remover dies in between, the next to look for the name finishes the work.
 */
final class NamedWindows {
    private final Membership members;
    private final Job job;
    private final NamedRequest request;
    private final Heap heap;
    private @Nullable Lifetime lifetime;
    private @Nullable WindowEngine window;
    private @Nullable SharedFile opened;

    NamedWindows(Membership members, NamedRequest request, Heap heap) {
        CreationRequest.check(request.bytes(), request.dispUnit());
        checkWholeJob(members);
        this.members = members;
        this.request = request;
        this.heap = heap;
        job = members.job();
    }

    private static void checkWholeJob(Membership members) {
        if (!members.isWholeJob()) {
            throw new RmaException(ErrorClass.COMM, "A name needs the job's own communicator, not a derived one");
        }
    }

    /** Returns the window's file, and begins no opening. */
    SharedFile openFile() {
        try {
            job.underDirectoryLock(() -> {
                opened = SharedFile.open(findOrCreate());
                admit(opened);
            });
        } catch (RuntimeException | Error e) {
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
        return Objects.requireNonNull(opened);
    }

    WindowEngine open() {
        Deadline deadline = job.newDeadline();
        while (true) {
            try {
                job.underDirectoryLock(this::tryOpen);
            } finally {
                if (window == null && lifetime != null) {
                    lifetime.close();
                }
            }
            if (window != null) {
                return window;
            }
            deadline.pause(
                    "I/O on this rank's closed window \"" + request.spec().name() + "\" to end");
        }
    }

    private void tryOpen() {
        try (SharedFile file = SharedFile.open(findOrCreate())) {
            attach(file, admit(file));
        }
    }

    private Path findOrCreate() {
        Path path = findHeld(job, request.spec().name());
        if (path == null) {
            path = namedFile(job.folder(), request.spec().name());
            create(path);
        }
        return path;
    }

    /** Checks that the file is the window that was asked for, and readies it for this rank. */
    private WindowHeader admit(SharedFile file) {
        WindowHeader header = WindowHeader.read(file);
        checkAgreement(header.checkRanks(file, job.size()));
        request.reserveNeeded(file, header);
        job.file().names().add(header.name(), header.id());
        return header;
    }

    private static Path namedFile(JobFolder folder, String name) {
        return folder.file(JobFolder.NAMED_WINDOW, Names.encode(Names.check("window", name)));
    }

    /** Returns the file that a name stands for, which need not exist any more, or null if it stands for none. */
    static @Nullable Path find(JobFolder folder, JobFile job, String name) {
        Path named = namedFile(folder, name);
        if (Files.exists(named)) {
            return named;
        }
        long id = job.names().find(name);
        return id == 0 ? null : folder.file(JobFolder.WINDOW, id);
    }

    /** As {@link #find}, and removes on the way what is half removed, or has lost its last holder. */
    private static @Nullable Path findHeld(Job job, String name) {
        Path path;
        do {
            path = find(job.folder(), job.file(), name);
            if (path != null && !Files.exists(path)) {
                throw new RmaException(
                        ErrorClass.IO,
                        "The file of window \"" + name + "\" in " + job.folder().path() + " has been deleted by"
                                + " something other than Oriel. Ranks may still have the window open, so its name"
                                + " cannot be used until all ranks of the job have stopped");
            }
        } while (path != null
                && (finishRemoval(job, path)
                        || (!path.equals(namedFile(job.folder(), name)) && Sweeper.removeIfDeserted(job, path))));
        return path;
    }

    private static boolean finishRemoval(Job job, Path path) {
        try (SharedFile file = SharedFile.open(path)) {
            WindowHeader header = WindowHeader.read(file);
            boolean flagged = isFlagged(file, header);
            if (flagged) {
                remove(job, header, path);
            }
            return flagged;
        }
    }

    /** Returns whether the removal of the window in a file has begun. */
    static boolean isFlagged(SharedFile file, WindowHeader header) {
        return file.read(flagOffset(header), Integer.BYTES).getInt(0) != 0;
    }

    private static long flagOffset(WindowHeader header) {
        return WindowLayout.controlOffset(header.size()) + ControlLayout.REMOVED_OFFSET;
    }

    /** Removes the window that a name stands for, and returns whether there was one. */
    static boolean remove(Membership members, String name) {
        checkWholeJob(members);
        Job job = members.job();
        AtomicBoolean found = new AtomicBoolean();
        job.underDirectoryLock(() -> {
            Path path = findHeld(job, name);
            if (path != null) {
                try (SharedFile file = SharedFile.open(path)) {
                    remove(job, WindowHeader.read(file), path);
                }
                found.set(true);
            }
        });
        return found.get();
    }

    /**
     * Removes a window's name and then its file, so that a death in between is not taken for a deletion. It leaves a
     * later window of the same name alone. The caller holds the directory lock.
     */
    static void remove(Job job, WindowHeader header, Path path) {
        try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.WRITE)) {
            boolean isThere = file != null && WindowHeader.read(file).id() == header.id();
            if (file != null && isThere) {
                file.write(flagOffset(header), ByteBuffer.wrap(new byte[] {1}));
            }
            job.file().names().remove(header.name(), header.id());
            if (isThere) {
                SharedFile.delete(path);
            }
        }
    }

    private void create(Path path) {
        long[] shares = request.shares(members.size());
        int[] units = new int[members.size()];
        Arrays.fill(units, request.dispUnit());
        WindowHeader header = WindowHeader.plan(Flavor.NAMED, job.newId(), request.spec(), members, shares, units);
        try (SharedFile draft = job.folder().createDraft()) {
            try {
                header.named(request.isSparse(), request.atAgreedAddress() ? freeAddress(draft, header) : 0)
                        .write(draft);
                if (request.isSparse()) {
                    request.reserveNeeded(draft, header);
                } else {
                    Paging.place(
                            draft,
                            header.dataOffset(),
                            header.length() - header.dataOffset(),
                            request.spec().nodes());
                    draft.reserve(header.dataOffset(), header.length() - header.dataOffset());
                }
                job.folder().publish(draft, path);
            } finally {
                draft.delete();
            }
        }
    }

    private static long freeAddress(SharedFile file, WindowHeader header) {
        for (int attempt = 0; attempt < AddressProposals.ATTEMPTS; attempt++) {
            long address = AddressProposals.propose(attempt, header.length(), header.alignment());
            try (Mapping trial = file.mapAt(address, header.length(), true)) {
                if (trial != null) {
                    return address;
                }
            }
        }
        return 0;
    }

    private void attach(SharedFile file, WindowHeader header) {
        String noun = request.noun() + " \"" + header.name() + "\"";
        try (Mapping control = file.map(0, WindowLayout.controlEnd(header.size()), 1)) {
            Fate own = header.openers(job.liveness(), control).ofOpening(members.rank());
            if (own == Fate.CLOSING) {
                return;
            } else if (own == Fate.ALIVE) {
                throw new RmaException(ErrorClass.WIN, "This rank has " + noun + " open already");
            }
        }
        Lifetime opening = members.lifetime().child(ErrorClass.WIN, noun);
        lifetime = opening;
        Guard guard = opening.enter();
        try {
            Mapping agreed = request.atAgreedAddress() && header.address() != 0
                    ? file.mapAt(header.address(), header.length(), true)
                    : null;
            WindowMemory memory = new WindowMemory(
                    header, file, opening, agreed == null ? null : opening.adopt(agreed), members.rank());
            window = new WindowEngine(members, opening, memory, request.spec(), WindowEngine.Kind.REOPENABLE, heap)
                    .open();
        } finally {
            guard.release();
        }
    }

    private void checkAgreement(WindowHeader header) {
        if (!header.name().equals(request.spec().name())) {
            throw new RmaException(
                    ErrorClass.INFO,
                    "The file of window \"" + request.spec().name() + "\" holds window \"" + header.name() + "\"");
        }
        checkSame(header, ErrorClass.SIZE, "number of ranks", header.size(), members.size());
        WindowHeader.Extent part = header.parts().get(members.rank());
        if (header.sparse() != request.isSparse()) {
            throw new RmaException(
                    ErrorClass.INFO, "The name \"" + header.name() + "\" stands for a channel, a server or a map");
        }
        checkSame(
                header,
                ErrorClass.INFO,
                "schema",
                header.schema(),
                request.spec().schema());
        long[] shares = request.shares(members.size());
        if (header.flavor() != Flavor.NAMED && !request.single()) { // the ranks may have allocated unequal parts
            checkSame(header, ErrorClass.SIZE, "bytes per rank", part.bytes(), request.bytes());
        } else {
            for (int rank = 0; rank < shares.length; rank++) {
                String what = rank == 0 && !request.single() ? "bytes per rank" : "bytes at rank " + rank + ":";
                checkSame(
                        header, ErrorClass.SIZE, what, header.parts().get(rank).bytes(), shares[rank]);
            }
        }
        checkSame(header, ErrorClass.DISP, "displacement unit", part.dispUnit(), request.dispUnit());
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
