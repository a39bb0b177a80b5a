package dev.oriel.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** What one rank writes before it synchronises, the other reads afterwards. */
public final class Publication {
    private static final Pair PAIR = new Pair();
    private static final Group FIRST = Group.of(0);
    private static final Group SECOND = Group.of(1);

    private Publication() {}

    /** Each rank puts to the other between two fences. */
    @JCStressTest
    @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Both puts had arrived")
    @Outcome(expect = FORBIDDEN, desc = "A rank left the fence early, or without the other's put")
    @State
    public static class Fence {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void first(JJ_Result r) {
            r.r1 = exchange(PAIR.first, 0);
        }

        @Actor
        public void second(JJ_Result r) {
            r.r2 = exchange(PAIR.second, 1);
        }

        private long exchange(Window window, int rank) {
            window.fence();
            window.putLong(1 - rank, slot, 1);
            window.fence();
            return PAIR.load(rank, slot);
        }
    }

    /** The target stores before its post, and the origin puts before its complete. */
    @JCStressTest
    @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "Each saw the other's word")
    @Outcome(expect = FORBIDDEN, desc = "Start overtook the post, or await overtook the complete")
    @State
    public static class PostStartCompleteAwait {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void target(JJ_Result r) {
            PAIR.store(0, slot, 1);
            PAIR.first.post(SECOND);
            PAIR.first.await();
            r.r1 = PAIR.load(0, slot + 1);
        }

        @Actor
        public void origin(JJ_Result r) {
            PAIR.second.start(FIRST);
            r.r2 = PAIR.second.getLong(0, slot);
            PAIR.second.putLong(0, slot + 1, 1);
            PAIR.second.complete();
        }
    }

    /** A put with a signal, against a wait for that signal. */
    @JCStressTest
    @Outcome(id = "1", expect = ACCEPTABLE, desc = "The data came with the signal")
    @Outcome(expect = FORBIDDEN, desc = "The signal overtook its data")
    @State
    public static class Signal {
        private static final MemorySegment ONE = MemorySegment.ofArray(new long[] {1});

        private final long slot = PAIR.nextSlot();

        @Actor
        public void sender() {
            PAIR.first.putWithSignal(1, slot, ONE, slot + 1, 1, Op.REPLACE);
        }

        @Actor
        public void receiver(J_Result r) {
            PAIR.second.awaitSignal(1, slot + 1, Comparison.EQ, 1, 0);
            r.r1 = PAIR.load(1, slot);
        }
    }
}
