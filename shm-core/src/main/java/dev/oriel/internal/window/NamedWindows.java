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
import dev.oriel.internal.wait.Deadline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window, or attaches to it, by name and with no other rank's help. Names change only under the directory
 * lock, and a new file gets its name only when it is whole, so a creator's death leaves nothing that the next would
 * have to understand.
 *
 * <p>A name means the window that was opened under it, or else the latest that the whole job has allocated under it.
 */
final class NamedWindows {
    private final Membership members;
    private final Job job;
    private final CreationRequest request;
    private final boolean wantsAgreedAddress;
    private final Heap heap;
    private @Nullable Lifetime lifetime;
    private @Nullable WindowEngine window;

    NamedWindows(Membership members, CreationRequest request, boolean wantsAgreedAddress, Heap heap) {
        this.members = members;
        this.request = request;
        this.wantsAgreedAddress = wantsAgreedAddress;
        this.heap = heap;
        job = members.job();
    }

    WindowEngine open() {
        if (!members.isWholeJob()) {
            throw new RmaException(ErrorClass.COMM, "Window.open needs the job's own communicator, not a derived one");
        }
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
        Path path = findHeld();
        if (path == null) {
            path = namedFile(job.folder(), request.spec().name());
            create(path);
        }
        try (SharedFile file = SharedFile.open(path)) {
            attach(file);
        }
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

    /** As {@link #find}, and removes on the way what no sweep has yet, though its last holder is gone. */
    private @Nullable Path findHeld() {
        String name = request.spec().name();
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
        } while (path != null && !path.equals(namedFile(job.folder(), name)) && Sweeper.removeIfDeserted(job, path));
        return path;
    }

    /** Removes a window's name and then its file, so that a death in between is not taken for a deletion. */
    static void remove(Job job, WindowHeader header, Path path) {
        job.file().names().remove(header.name(), header.id());
        SharedFile.delete(path);
    }

    private void create(Path path) {
        long[] shares = new long[members.size()];
        int[] units = new int[members.size()];
        Arrays.fill(shares, request.bytes());
        Arrays.fill(units, request.dispUnit());
        WindowHeader header = WindowHeader.plan(Flavor.NAMED, request.id(), request.spec(), members, shares, units);
        try (SharedFile draft = job.folder().createDraft()) {
            try {
                header.at(wantsAgreedAddress ? freeAddress(draft, header) : 0).write(draft);
                long data = header.parts().getFirst().offset();
                draft.reserve(data, header.length() - data);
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

    private void attach(SharedFile file) {
        WindowHeader header = WindowHeader.read(file);
        checkAgreement(header.checkRanks(file, job.size()));
        try (Mapping control = file.map(0, WindowLayout.controlEnd(header.size()), 1)) {
            Fate own = header.openers(job.liveness(), control).ofOpening(members.rank());
            if (own == Fate.CLOSING) {
                return;
            } else if (own == Fate.ALIVE) {
                throw new RmaException(ErrorClass.WIN, "This rank has the window open already");
            }
        }
        job.file().names().add(header.name(), header.id());
        Lifetime opened = members.lifetime().child(ErrorClass.WIN, "window");
        lifetime = opened;
        Guard guard = opened.enter();
        try {
            Mapping agreed = wantsAgreedAddress && header.address() != 0
                    ? file.mapAt(header.address(), header.length(), true)
                    : null;
            WindowMemory memory = new WindowMemory(
                    header, file, opened, agreed == null ? null : opened.adopt(agreed), members.rank());
            window = new WindowEngine(members, opened, memory, request.spec(), WindowEngine.Kind.REOPENABLE, heap)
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
        checkSame(
                header,
                ErrorClass.INFO,
                "schema",
                header.schema(),
                request.spec().schema());
        checkSame(header, ErrorClass.SIZE, "bytes per rank", part.bytes(), request.bytes());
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
