package dev.oriel.internal.window;

import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.memory.Lifetime.Guard;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the windows of one communicator. */
public final class WindowFactory {
    private final Meeting meeting;
    private final Heap heap;

    public WindowFactory(Meeting meeting, Heap heap) {
        this.meeting = meeting;
        this.heap = heap;
    }

    /** Creates a window collectively; {@code exposed} is the user's memory if the flavour is {@code CREATE}. */
    public WindowEngine create(
            Flavor flavor, long bytes, int dispUnit, WindowSpec spec, @Nullable MemorySegment exposed) {
        return guarded(() -> new Creation(meeting, flavor, false).run(bytes, dispUnit, spec, exposed, heap));
    }

    /** Returns the rounds of the communicator, for collective calls that are made of several steps. */
    public Meeting meeting() {
        return meeting;
    }

    /**
     * Allocates the mailboxes of a collective exchange, in bytes. The label is for people, and opens nothing. The parts
     * are holes: no byte may be touched before {@link WindowEngine#reserve} has backed it.
     */
    public WindowEngine createForExchange(String label, long bytes) {
        WindowSpec spec = new WindowSpec(label, 0, false, 1, false, false, false);
        return guarded(() -> new Creation(meeting, Flavor.ALLOCATE, true).run(bytes, 1, spec, null, heap));
    }

    /** Opens the window that the spec names. Without the agreed address it is mapped only once. */
    public WindowEngine open(long bytes, int dispUnit, WindowSpec spec, boolean atAgreedAddress) {
        return guarded(() -> {
            CreationRequest request = CreationRequest.of(meeting.job(), bytes, dispUnit, spec, null);
            return new NamedWindows(meeting.members(), request, atAgreedAddress, heap).open();
        });
    }

    /** A window that has been made is returned even if the communicator has closed, since peers will wait on it. */
    private WindowEngine guarded(Supplier<WindowEngine> maker) {
        Guard guard = meeting.lifetime().enter();
        try {
            return maker.get();
        } catch (RmaException e) {
            throw meeting.lifetime().explain(e);
        } finally {
            guard.release();
        }
    }
}
