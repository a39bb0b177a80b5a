package dev.oriel.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.Datatype;
import dev.oriel.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;

/** Scalar atomics are hardware instructions, and bulk accumulates plain loops. Neither may lose the other's update. */
public final class Atomics {
    private static final Pair PAIR = new Pair().lockAll();
    private static final MemorySegment ONES = Arena.global().allocateFrom(JAVA_LONG, 1, 1, 1, 1, 1, 1, 1, 1);

    private Atomics() {}

    /** A fetch-and-add against an accumulate over the same word. The results are what it fetched, and the sum. */
    @JCStressTest
    @Outcome(id = "0, 2", expect = ACCEPTABLE, desc = "The scalar went first")
    @Outcome(id = "1, 2", expect = ACCEPTABLE, desc = "The bulk update went first")
    @Outcome(expect = FORBIDDEN, desc = "An update was lost")
    @State
    public static class ScalarAndBulk {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void scalar(JJ_Result r) {
            r.r1 = PAIR.first.fetchAndOpLong(0, slot, 1, Op.SUM);
        }

        @Actor
        public void bulk() {
            PAIR.second.accumulate(0, slot, ONES, Datatype.LONG, Op.SUM);
        }

        @Arbiter
        public void sum(JJ_Result r) {
            r.r2 = PAIR.load(0, slot);
        }
    }

    /** Two accumulates over the same words. */
    @JCStressTest
    @Outcome(id = "2", expect = ACCEPTABLE, desc = "Both were applied")
    @Outcome(expect = FORBIDDEN, desc = "An update was lost")
    @State
    public static class BulkAndBulk {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void first() {
            PAIR.first.accumulate(0, slot, ONES, Datatype.LONG, Op.SUM);
        }

        @Actor
        public void second() {
            PAIR.second.accumulate(0, slot, ONES, Datatype.LONG, Op.SUM);
        }

        @Arbiter
        public void sum(J_Result r) {
            r.r1 = PAIR.load(0, slot);
        }
    }
}
