package dev.oriel.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.LockType;
import dev.oriel.Window;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The lock on a rank's part. */
public final class WindowLocks {
    private static final Pair PAIR = new Pair();

    private WindowLocks() {}

    /** Two writers increment a word. */
    @JCStressTest
    @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "Rank 0 went first, and rank 1 saw its store")
    @Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "Rank 1 went first, and rank 0 saw its store")
    @Outcome(expect = FORBIDDEN, desc = "Both were inside at once, or a store was not published")
    @State
    public static class Writers {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void first(JJ_Result r) {
            r.r1 = increment(PAIR.first);
        }

        @Actor
        public void second(JJ_Result r) {
            r.r2 = increment(PAIR.second);
        }

        private long increment(Window window) {
            window.lock(0, LockType.EXCLUSIVE);
            long seen = window.getLong(0, slot);
            window.putLong(0, slot, seen + 1);
            window.unlock(0);
            return seen;
        }
    }

    /** A writer sets two words, and a reader reads them. */
    @JCStressTest
    @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "The reader went first")
    @Outcome(id = "1, 1", expect = ACCEPTABLE, desc = "The writer went first")
    @Outcome(expect = FORBIDDEN, desc = "The reader saw half of the update")
    @State
    public static class WriterAndReader {
        private final long slot = PAIR.nextSlot();

        @Actor
        public void writer() {
            PAIR.first.lock(0, LockType.EXCLUSIVE);
            PAIR.first.putLong(0, slot, 1);
            PAIR.first.putLong(0, slot + 1, 1);
            PAIR.first.unlock(0);
        }

        @Actor
        public void reader(JJ_Result r) {
            PAIR.second.lock(0, LockType.SHARED);
            r.r1 = PAIR.second.getLong(0, slot);
            PAIR.second.sync(); // keeps the two loads apart
            r.r2 = PAIR.second.getLong(0, slot + 1);
            PAIR.second.unlock(0);
        }
    }
}
