package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.collective.Round;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.WindowEngine.Kind;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window collectively. The ranks exchange requests and each derives the same layout; rank 0 writes the file;
 * each reserves its own part, so that the pages lie on its NUMA node; they agree on an address; and each attaches.
 * Every step ends in a round that fails on all ranks if it failed on one.
 */
final class Creation {
    private final Meeting meeting;
    private final Membership members;
    private final Flavor flavor;
    private final Call call;
    private final boolean exchange;

    private @Nullable Pin pin;
    private @Nullable SharedFile file;
    private @Nullable Lifetime lifetime;
    /** Whether the window may have been given its name, and so be opened by a rank that has come back. */
    private boolean mayBeNamed;

    private @Nullable WindowEngine window;

    Creation(Meeting meeting, Flavor flavor, boolean exchange) {
        this.exchange = exchange;
        this.meeting = meeting;
        this.flavor = flavor;
        members = meeting.members();
        call = switch (flavor) {
            case SHARED -> Call.ALLOCATE_SHARED;
            case ALLOCATE, NAMED -> Call.ALLOCATE;
            case CREATE -> Call.CREATE;
            case DYNAMIC -> Call.CREATE_DYNAMIC;
        };
    }

    /** Creates the window; {@code exposed} is the user's memory if the flavour is {@code CREATE}. */
    WindowEngine run(long bytes, int dispUnit, WindowSpec spec, @Nullable MemorySegment exposed, Heap heap) {
        CreationRequest own;
        try {
            own = CreationRequest.of(
                    members.job(), bytes, dispUnit, spec, exposed == null ? null : sourceOf(exposed, heap));
        } catch (RuntimeException e) {
            undo();
            throw meeting.refuse(e, Round.ONLY);
        }
        Path path = null;
        try {
            List<CreationRequest> requests = own.exchange(meeting, call);
            path = members.job()
                    .folder()
                    .file(JobFolder.WINDOW, requests.getFirst().id());
            return build(path, requests, spec, exposed, heap);
        } catch (RuntimeException | Error e) {
            undo();
            boolean mayBeInUse = mayBeNamed || (window != null && meeting.hasDroppedOut()); // until the last close
            if (path != null && !mayBeInUse) {
                SharedFile.delete(path); // on every rank, since the one that made it may be dead
            }
            throw e;
        } finally {
            if (file != null) {
                file.close();
            }
        }
    }

    /** Finds memory in the rank's heap or in one of its windows. Anything else needs a public copy. */
    private @Nullable Source sourceOf(MemorySegment exposed, Heap heap) {
        UserSegments.check("window's memory", exposed, exposed.byteSize() > 0);
        if (exposed.byteSize() == 0 || !exposed.isNative()) {
            return null;
        }
        Job job = members.job();
        pin = heap.pin(exposed);
        if (pin != null) {
            return new Source(WindowMemory.nameOf(job.heapFile(job.rank(), job.incarnation())), 0, pin.offset());
        }
        for (WindowEngine other : job.lifetime().ownersBelow(WindowEngine.class)) {
            Source source = other.memory().sourceOf(exposed);
            if (source != null) {
                return source;
            }
        }
        return null;
    }

    private WindowEngine build(
            Path path, List<CreationRequest> requests, WindowSpec own, @Nullable MemorySegment exposed, Heap heap) {
        WindowSpec spec = CreationRequest.merge(requests, own);
        long[] shares = new long[requests.size()];
        int[] units = new int[requests.size()];
        for (int rank = 0; rank < shares.length; rank++) {
            if (flavor == Flavor.CREATE
                    && spec.unifiedOnly()
                    && requests.get(rank).needsPublicCopy()) {
                throw new RmaException(
                        ErrorClass.BUFFER,
                        "The window has the unified-only option, but other ranks cannot map rank " + rank
                                + "'s memory. Take it from comm.allocator() or from another window");
            }
            shares[rank] = shareOfFile(requests.get(rank));
            units[rank] = requests.get(rank).dispUnit();
        }
        WindowHeader header = WindowHeader.plan(flavor, requests.getFirst().id(), spec, members, shares, units);
        meeting.together(call, () -> {
            if (members.rank() == 0) {
                file = SharedFile.create(path);
                header.write(file);
            }
        });
        meeting.together(call, () -> {
            file = file != null ? file : SharedFile.open(path);
            WindowHeader.Extent part = header.parts().get(members.rank());
            if (header.isAllocated()) {
                Paging.place(file, part.offset(), part.bytes(), spec.nodes());
            }
            if (!exchange) { // whose mailboxes are reserved as they are needed
                file.reserve(part.offset(), flavor == Flavor.DYNAMIC ? RegionTable.HEADER_LENGTH : part.bytes());
            }
        });
        Lifetime opened = members.lifetime().child(ErrorClass.WIN, exchange ? "halo or ghost exchange" : "window");
        lifetime = opened;
        Guard guard = opened.enter();
        try {
            return attach(header, opened, spec, requests, exposed, heap);
        } finally {
            guard.release();
        }
    }

    private WindowEngine attach(
            WindowHeader header,
            Lifetime opened,
            WindowSpec spec,
            List<CreationRequest> requests,
            @Nullable MemorySegment exposed,
            Heap heap) {
        Job job = members.job();
        boolean reopenable = !exchange && header.canBeOpened(job.size());
        Kind kind = exchange ? Kind.EXCHANGE : reopenable ? Kind.REOPENABLE : Kind.ANONYMOUS;
        Mapping agreed = header.isAllocated() && !exchange ? mapAtOneAddress(header, opened, reopenable) : null;
        meeting.together(call, () -> {
            WindowMemory memory =
                    new WindowMemory(header, Objects.requireNonNull(file), opened, agreed, members.rank());
            if (exposed != null) {
                memory.expose(requests, exposed, pin);
            }
            window = new WindowEngine(members, opened, memory, spec, kind, heap).open();
        });
        if (reopenable) { // only now, so that nobody can open it by name before its creators have
            mayBeNamed = true;
            meeting.together(call, () -> {
                if (members.rank() == 0) {
                    job.underDirectoryLock(() -> job.file().names().add(header.name(), header.id()));
                }
            });
        }
        return Objects.requireNonNull(window);
    }

    private long shareOfFile(CreationRequest request) {
        return switch (flavor) {
            case CREATE -> request.needsPublicCopy() ? PublicCopy.length(request.bytes()) : 0;
            case DYNAMIC -> RegionTable.LENGTH;
            case SHARED, ALLOCATE, NAMED -> request.bytes();
        };
    }

    /** Returns this rank's mapping at an address that all ranks have free, or null if none was found. */
    private @Nullable Mapping mapAtOneAddress(WindowHeader header, Lifetime opened, boolean viewOnly) {
        for (int attempt = 0; attempt < AddressProposals.ATTEMPTS; attempt++) {
            long proposal =
                    members.rank() == 0 ? AddressProposals.propose(attempt, header.length(), header.alignment()) : 0;
            meeting.meet(call.signature(), proposal, Round.LATER);
            Mapping mapping;
            try {
                mapping = Objects.requireNonNull(file).mapAt(meeting.value(0), header.length(), viewOnly);
            } catch (RuntimeException e) {
                throw meeting.refuse(e, Round.LATER);
            }
            boolean all = false;
            try {
                all = isSoOnAllRanks(mapping != null);
            } finally {
                if (mapping != null && !all) {
                    mapping.close();
                }
            }
            if (mapping != null && all) {
                Memory.putLong(mapping.address() + WindowLayout.ADDRESS_OFFSET, mapping.address()); // for a restart
                return opened.adopt(mapping);
            }
        }
        return null;
    }

    private boolean isSoOnAllRanks(boolean here) {
        meeting.meet(call.signature(), here ? 1 : 0, Round.LATER);
        boolean all = true;
        for (int rank = 0; rank < members.size(); rank++) {
            all &= meeting.value(rank) != 0;
        }
        return all;
    }

    private void undo() {
        if (lifetime != null) {
            lifetime.close();
        }
        if (pin != null) {
            pin.release();
        }
    }
}
