package dev.oriel.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.WaitPolicy;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.WaitInternals;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * No wake-up is lost. A sleeper looks again after each slice of its sleep, which turns a loss into a mere delay. So one
 * case checks the bell's own invariant, and the others make the slice so long that nothing else explains such a delay.
 */
public final class WakeUps {
    private static final long SLICE_NANOS = 5_000_000_000L;
    private static final Pair PAIR = new Pair(WaitPolicy.SLEEP);
    private static final Group FIRST = Group.of(0);
    private static final Group SECOND = Group.of(1);

    static {
        WaitInternals.setSlice(SLICE_NANOS);
    }

    private WakeUps() {}

    /** Starts both actors of a trial together, so that no later trial's ring makes up for one that is missing. */
    private static final class Watch {
        private final AtomicInteger ready = new AtomicInteger();

        boolean wakes(Runnable call) {
            ready.incrementAndGet();
            while (ready.get() < 2) {
                Thread.onSpinWait();
            }
            long start = System.nanoTime();
            call.run();
            boolean woken = System.nanoTime() - start < SLICE_NANOS;
            if (!woken) {
                WaitInternals.setSlice(1000); // the case has failed; let it finish
            }
            return woken;
        }
    }

    /**
     * A sleeper arms the bell and looks at its condition; a waker sets that and rings. The results are whether the
     * sleeper saw the condition, and whether the bell has changed, which ends or prevents its sleep.
     */
    @JCStressTest
    @Outcome(
            id = "true, false",
            expect = ACCEPTABLE,
            desc = "It rang before the bell was armed, and the sleeper stays up")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The sleeper stays up, and the ring was needless")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The sleeper goes to sleep, and is woken")
    @Outcome(expect = FORBIDDEN, desc = "The sleeper goes to sleep, and nobody wakes it")
    @State
    public static class BellAlone {
        private final long slot = PAIR.nextSlot();
        private final long bell = PAIR.address(0, slot);
        private final long condition = PAIR.address(1, slot);
        private int armed;

        @Actor
        public void sleeper(ZZ_Result r) {
            armed = WaitInternals.arm(bell);
            r.r1 = Memory.getLongVolatile(condition) != 0;
        }

        @Actor
        public void waker() {
            Memory.getAndSetLong(condition, 1);
            Bell.wake(bell);
        }

        @Arbiter
        public void rung(ZZ_Result r) {
            r.r2 = Memory.getInt(bell) != armed;
        }
    }

    /** The last rank to arrive wakes the other. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Whoever slept was woken")
    @Outcome(expect = FORBIDDEN, desc = "A rank slept through its wake-up")
    @State
    public static class Fence {
        private final Watch watch = new Watch();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = watch.wakes(PAIR.first::fence);
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = watch.wakes(PAIR.second::fence);
        }
    }

    /** A post wakes a start, and a complete wakes an await. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Whoever slept was woken")
    @Outcome(expect = FORBIDDEN, desc = "A rank slept through its wake-up")
    @State
    public static class PostStartCompleteAwait {
        private final Watch watch = new Watch();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = watch.wakes(() -> {
                PAIR.first.post(SECOND);
                PAIR.first.await();
            });
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = watch.wakes(() -> {
                PAIR.second.start(FIRST);
                PAIR.second.complete();
            });
        }
    }

    /** A signal wakes its waiter. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Whoever slept was woken")
    @Outcome(expect = FORBIDDEN, desc = "A rank slept through its wake-up")
    @State
    public static class Signal {
        private final long slot = PAIR.nextSlot();
        private final Watch watch = new Watch();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = watch.wakes(() -> PAIR.first.signal(1, slot, 1, Op.SUM));
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = watch.wakes(() -> PAIR.second.awaitSignal(1, slot, Comparison.EQ, 1, 0));
        }
    }

    /** A writer that leaves wakes a reader, and a reader a writer. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Whoever slept was woken")
    @Outcome(expect = FORBIDDEN, desc = "A rank slept through its wake-up")
    @State
    public static class Unlock {
        private final Watch watch = new Watch();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = watch.wakes(() -> {
                PAIR.first.lock(0, LockType.EXCLUSIVE);
                PAIR.first.unlock(0);
            });
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = watch.wakes(() -> {
                PAIR.second.lock(0, LockType.SHARED);
                PAIR.second.unlock(0);
            });
        }
    }
}
