package dev.oriel.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.Window;
import java.util.concurrent.locks.Lock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** A lock for threads, in the trial's slot at rank 1. It guards the slot at rank 0. */
public final class SharedLocks {
    private static final Pair PAIR = new Pair();

    private SharedLocks() {}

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
            Lock lock = window.sharedLock(1, slot).writeLock();
            lock.lock();
            try {
                long seen = PAIR.load(0, slot);
                PAIR.store(0, slot, seen + 1);
                return seen;
            } finally {
                lock.unlock();
            }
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
            Lock lock = PAIR.first.sharedLock(1, slot).writeLock();
            lock.lock();
            try {
                PAIR.store(0, slot, 1);
                PAIR.store(0, slot + 1, 1);
            } finally {
                lock.unlock();
            }
        }

        @Actor
        public void reader(JJ_Result r) {
            Lock lock = PAIR.second.sharedLock(1, slot).readLock();
            lock.lock();
            try {
                r.r1 = PAIR.load(0, slot);
                PAIR.second.sync(); // keeps the two loads apart
                r.r2 = PAIR.load(0, slot + 1);
            } finally {
                lock.unlock();
            }
        }
    }
}
