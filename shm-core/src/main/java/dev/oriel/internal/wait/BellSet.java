package dev.oriel.internal.wait;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.internal.sys.Futex;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The {@link Bell}s on which one thread sleeps besides that of its {@link Wait}. */
public final class BellSet {
    private final long[] bells;
    private final MemorySegment waiters;
    private final MemorySegment deadline;

    public BellSet(long[] bells) {
        this.bells = bells.clone();
        Arena arena = Arena.ofAuto();
        waiters = arena.allocate((bells.length + 1L) * Futex.WAITER_BYTES, Long.BYTES);
        deadline = arena.allocate(JAVA_LONG, 2);
    }

    /** Returns whether the kernel can sleep on all of them at once. If not, the waiter has to look now and then. */
    boolean canSleep() {
        return bells.length < Futex.MAX_WAITERS && Futex.canAwaitAny();
    }

    void arm() {
        for (int i = 0; i < bells.length; i++) {
            Futex.setWaiter(waiters, i + 1, bells[i], Bell.arm(bells[i]));
        }
    }

    /** Sleeps until any of the armed bells rings, or the wait's own. */
    void sleep(long ownBell, int armedWord, long nanos) {
        Futex.setWaiter(waiters, 0, ownBell, armedWord);
        Futex.awaitAny(waiters, deadline, nanos);
    }
}
