package dev.oriel.internal.window;

import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.SharedFile;
import java.lang.foreign.MemorySegment;
import java.util.List;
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
        WindowSpec spec = new WindowSpec(label, 0, false, 1, false, false, false, List.of());
        return guarded(() -> new Creation(meeting, Flavor.ALLOCATE, true).run(bytes, 1, spec, null, heap));
    }

    public WindowEngine open(NamedRequest request) {
        return guarded(() -> new NamedWindows(meeting.members(), request, heap).open());
    }

    /** Returns the file of a named window, which is created if need be. The rank begins no opening. */
    public SharedFile openFile(NamedRequest request) {
        return guarded(() -> new NamedWindows(meeting.members(), request, heap).openFile());
    }

    /** Removes the window that a name stands for, and returns whether there was one. */
    public boolean remove(String name) {
        return guarded(() -> NamedWindows.remove(meeting.members(), name));
    }

    /** A window that has been made is returned even if the communicator has closed, since peers will wait on it. */
    private <T> T guarded(Supplier<T> maker) {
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
