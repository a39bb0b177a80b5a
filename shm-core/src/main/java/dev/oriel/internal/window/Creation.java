package dev.oriel.internal.window;

import dev.oriel.Flavor;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.job.Buffers;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window collectively. The ranks exchange offers and each derives the same layout; rank 0 writes the file;
 * each reserves its own part, so that the pages lie on its NUMA node; they agree on an address; and each attaches.
 * Every step ends in a round that fails on all ranks if it failed on one.
 */
public final class Creation {
    private final Meeting meeting;
    private final Membership members;
    private final Flavor flavor;
    private final Call call;

    private @Nullable Pin pin;
    private @Nullable SharedFile file;
    private @Nullable Mapping mapping;
    private @Nullable WindowMemory memory;
    private @Nullable OpenWindow window;

    public Creation(Meeting meeting, Flavor flavor) {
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
    public OpenWindow run(long bytes, int dispUnit, WindowSpec spec, @Nullable MemorySegment exposed, Heap heap) {
        Offer own;
        try {
            own = Offer.of(bytes, dispUnit, spec, exposed == null ? null : sourceOf(exposed, heap));
        } catch (RuntimeException e) {
            undo();
            throw meeting.refuse(e);
        }
        Path path = null;
        try {
            List<Offer> offers = own.exchange(meeting, call);
            path = members.job()
                    .folder()
                    .file(JobFolder.WINDOW, offers.getFirst().id());
            return build(path, offers, exposed, heap);
        } catch (RuntimeException | Error e) {
            undo();
            if (path != null) {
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
        Buffers.check("window's memory", exposed, exposed.byteSize() > 0);
        if (exposed.byteSize() == 0 || !exposed.isNative()) {
            return null;
        }
        Job job = members.job();
        pin = heap.pin(exposed);
        if (pin != null) {
            return new Source(WindowMemory.nameOf(job.heapFile(job.rank(), job.incarnation())), pin.offset());
        }
        for (Job.Resource resource : job.resources()) {
            Source source =
                    resource instanceof OpenWindow other ? other.memory().sourceOf(exposed) : null;
            if (source != null) {
                return source;
            }
        }
        return null;
    }

    private OpenWindow build(Path path, List<Offer> offers, @Nullable MemorySegment exposed, Heap heap) {
        WindowSpec spec = Offer.merge(offers, members.rank());
        long[] shares = new long[offers.size()];
        int[] units = new int[offers.size()];
        for (int rank = 0; rank < shares.length; rank++) {
            shares[rank] = shareOfFile(offers.get(rank));
            units[rank] = offers.get(rank).dispUnit();
        }
        WindowHeader header = WindowHeader.plan(flavor, offers.getFirst().id(), spec, members, shares, units);
        meeting.together(call, () -> {
            if (members.rank() == 0) {
                file = SharedFile.create(path);
                header.write(file);
            }
        });
        meeting.together(call, () -> {
            file = file != null ? file : SharedFile.open(path);
            WindowHeader.Extent part = header.parts().get(members.rank());
            file.reserve(part.offset(), flavor == Flavor.DYNAMIC ? RegionTable.HEADER_LENGTH : part.bytes());
        });
        boolean sameAddress = (flavor == Flavor.SHARED || flavor == Flavor.ALLOCATE) && mapAtOneAddress(header);
        meeting.together(call, () -> {
            if (mapping == null) {
                mapping = Objects.requireNonNull(file).map(0, header.length(), header.alignment());
            }
            memory = new WindowMemory(header, path, mapping, sameAddress, members.rank());
            if (exposed != null) {
                memory.expose(offers, exposed, pin);
            }
            window = new OpenWindow(members, memory, spec, heap);
            members.job().adopt(window);
        });
        return Objects.requireNonNull(window);
    }

    private long shareOfFile(Offer offer) {
        return switch (flavor) {
            case CREATE -> offer.source() != null ? 0 : PublicCopy.length(offer.bytes());
            case DYNAMIC -> RegionTable.LENGTH;
            case SHARED, ALLOCATE, NAMED -> offer.bytes();
        };
    }

    private boolean mapAtOneAddress(WindowHeader header) {
        for (int attempt = 0; attempt < Addresses.ATTEMPTS; attempt++) {
            long proposal = members.rank() == 0 ? Addresses.propose(attempt, header.length(), header.alignment()) : 0;
            meeting.meet(call.signature(), proposal, false);
            try {
                mapping = Objects.requireNonNull(file).mapAt(meeting.value(0), header.length());
            } catch (RuntimeException e) {
                throw meeting.refuse(e);
            }
            meeting.meet(call.signature(), mapping == null ? 0 : 1, false);
            boolean all = true;
            for (int rank = 0; rank < members.size(); rank++) {
                all &= meeting.value(rank) != 0;
            }
            if (mapping != null && all) {
                Memory.putLong(mapping.address() + WindowLayout.ADDRESS_OFFSET, mapping.address()); // for a restart
                return true;
            }
            if (mapping != null) {
                mapping.close();
                mapping = null;
            }
        }
        return false;
    }

    private void undo() {
        if (window != null) {
            window.close();
        }
        if (memory != null) {
            memory.close();
        }
        if (mapping != null) {
            mapping.close();
        }
        if (pin != null) {
            pin.release();
        }
    }
}
