package dev.oriel.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Store buffering: each rank writes its word, flushes, and reads the other's. The results say who saw the other's
 * write.
 *
 * <p>Only the first thread that flushes a window may skip fences, so each new pair of actor threads makes a new window.
 * Trials tell their writes apart by a stamp. */
public final class Flushes {
    private static final Pair PAIR = new Pair();
    private static final AtomicLong STAMPS = new AtomicLong();
    private static final ThreadLocal<Window> FIRST = windowPerThread(PAIR.first.communicator());
    private static final ThreadLocal<Window> SECOND = windowPerThread(PAIR.second.communicator());

    private Flushes() {}

    private static ThreadLocal<Window> windowPerThread(Communicator comm) {
        return ThreadLocal.withInitial(() -> {
            Window window = Window.allocate(comm, (long) Pair.SLOTS * Long.BYTES, Long.BYTES);
            window.lockAll();
            return window;
        });
    }

    private static boolean flushAndLook(Window window, int rank, long stamp) {
        window.flush(rank);
        return window.getLong(1 - rank, stamp % Pair.SLOTS) == stamp;
    }

    /** After a put, flush has to fence. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Both stores came before both loads")
    @Outcome(
            id = {"true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One rank was done before the other began")
    @Outcome(expect = FORBIDDEN, desc = "A load overtook the flush")
    @State
    public static class AfterPut {
        private final long stamp = STAMPS.incrementAndGet();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = writeAndLook(FIRST.get(), 0);
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = writeAndLook(SECOND.get(), 1);
        }

        private boolean writeAndLook(Window window, int rank) {
            window.putLong(rank, stamp % Pair.SLOTS, stamp);
            return flushAndLook(window, rank, stamp);
        }
    }

    /** After an atomic it need not on x86, whose atomics are fences. */
    @JCStressTest
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Both stores came before both loads")
    @Outcome(
            id = {"true, false", "false, true"},
            expect = ACCEPTABLE,
            desc = "One rank was done before the other began")
    @Outcome(expect = FORBIDDEN, desc = "A load overtook the flush")
    @State
    public static class AfterAtomic {
        private final long stamp = STAMPS.incrementAndGet();

        @Actor
        public void first(ZZ_Result r) {
            r.r1 = writeAndLook(FIRST.get(), 0);
        }

        @Actor
        public void second(ZZ_Result r) {
            r.r2 = writeAndLook(SECOND.get(), 1);
        }

        private boolean writeAndLook(Window window, int rank) {
            window.fetchAndOpLong(rank, stamp % Pair.SLOTS, stamp, Op.REPLACE);
            return flushAndLook(window, rank, stamp);
        }
    }
}
