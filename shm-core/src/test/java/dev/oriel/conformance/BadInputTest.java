package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.ints;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BadInputTest {
    private static final Datatype LONG = Datatype.LONG;

    @ParameterizedTest
    @EnumSource(names = {"FENCE", "LOCK_ALL"})
    void aRefusedOperationNamesValueAndLimitAndChangesNoMemory(EpochKind epoch) {
        Suite.runRanks(2, comm -> {
            Window window = Window.allocateShared(comm, 32, 8);
            epoch.run(window, others(comm), others(comm), target -> {
                refuseAddresses(window, target);
                refuseBuffers(window, target);
                refuseTypes(window, target);
            });
            assertThat(longsOf(window.sharedQueryAll())).containsOnly(0);
            window.free();
        });
    }

    private static void refuseAddresses(Window window, int target) {
        for (long disp : new long[] {4, 77, 1L << 32, 1L << 60, 1L << 61, Long.MAX_VALUE}) {
            for (ThrowingCallable call : accesses(window, target, disp)) {
                refused(ErrorClass.RMA_RANGE, call, "displacement " + disp, "32 bytes");
            }
        }
        for (long disp : new long[] {-1, Long.MIN_VALUE}) {
            accesses(window, target, disp).forEach(call -> refused(ErrorClass.DISP, call, "" + disp));
        }
        for (int rank : new int[] {2, -1, -2, Integer.MAX_VALUE}) {
            accesses(window, rank, 0).forEach(call -> refused(ErrorClass.RANK, call, "rank " + rank, "0 to "));
        }
        Datatype backwards = Datatype.vector(2, 1, -1, LONG);
        refused(ErrorClass.RMA_RANGE, () -> window.put(target, 0, 1, backwards, filled(2, 1), 0, 2, LONG));
        refused(ErrorClass.RMA_RANGE, () -> window.put(target, 1, filled(4, 1)), "32 bytes");
        assertThatThrownBy(() -> window.put(target, 0, (1L << 61) + 1, LONG, longs(1), 0, 1, LONG))
                .isInstanceOf(RmaException.class);
    }

    private static List<ThrowingCallable> accesses(Window window, int target, long disp) {
        return List.of(
                () -> window.putLong(target, disp, 1),
                () -> window.getByte(target, disp),
                () -> window.put(target, disp, longs(1)),
                () -> window.get(target, disp, longs(1)),
                () -> window.put(target, disp, 1, LONG, longs(1), 0, 1, LONG),
                () -> window.accumulate(target, disp, longs(1), LONG, Op.SUM),
                () -> window.getAccumulate(target, disp, longs(1), longs(0), LONG, Op.SUM),
                () -> window.fetchAndOp(target, disp, longs(1), longs(0), LONG, Op.SUM),
                () -> window.fetchAndOpInt(target, disp, 1, Op.SUM),
                () -> window.compareAndSwapLong(target, disp, 0, 1),
                () -> window.putLongRelease(target, disp, 1),
                () -> window.putWithSignal(target, disp, longs(1), 0, 1, Op.SUM),
                () -> window.putWithSignal(target, 0, longs(1), disp, 1, Op.SUM),
                () -> window.awaitSignal(target, disp, Comparison.EQ, 1, Window.ANY_SOURCE));
    }

    private static void refuseBuffers(Window window, int target) {
        MemorySegment closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = arena.allocate(8);
        }
        MemorySegment both = filled(2, 1);
        refused(ErrorClass.BUFFER, () -> window.put(target, 0, closed));
        refused(ErrorClass.BUFFER, () -> window.putWithSignal(target, 0, closed, 1, 1, Op.SUM));
        refused(ErrorClass.BUFFER, () -> window.put(target, 0, both, 9, 8), "16");
        refused(ErrorClass.BUFFER, () -> window.put(target, 0, both, -1, 8), "-1");
        refused(ErrorClass.BUFFER, () -> window.put(target, 0, 3, LONG, both, 0, 3, LONG), "16");
        refused(ErrorClass.BUFFER, () -> window.get(target, 0, both.asReadOnly()));
        refused(ErrorClass.BUFFER, () -> window.getAccumulate(target, 0, both, both, LONG, Op.SUM));
        refused(ErrorClass.BUFFER, () -> window.getAccumulate(target, 0, null, both, LONG, Op.SUM));
        refused(ErrorClass.BUFFER, () -> window.fetchAndOp(target, 0, both, closed, LONG, Op.SUM));
        refused(ErrorClass.BUFFER, () -> window.compareAndSwap(target, 0, longs(0), longs(1), closed, LONG));
        refused(ErrorClass.COUNT, () -> window.put(target, 0, both, 0, -3), "-3");
        refused(ErrorClass.COUNT, () -> window.put(target, 0, -4, LONG, both, 0, 1, LONG), "-4");
        refused(ErrorClass.COUNT, () -> window.accumulate(target, 0, ints(1, 1, 1), LONG, Op.SUM), "12");
    }

    private static void refuseTypes(Window window, int target) {
        MemorySegment two = filled(2, 1);
        Datatype pair = Datatype.contiguous(2, LONG);
        Datatype mixed = Datatype.struct(new long[] {1, 1}, new long[] {0, 8}, new Datatype[] {LONG, Datatype.DOUBLE});
        refused(ErrorClass.TRUNCATE, () -> window.put(target, 0, 1, LONG, two, 0, 2, LONG));
        refused(ErrorClass.TRUNCATE, () -> window.get(target, 0, 2, LONG, two, 0, 1, LONG));
        refused(ErrorClass.TYPE, () -> window.put(target, 0, 2, Datatype.DOUBLE, two, 0, 2, LONG));
        refused(ErrorClass.TYPE, () -> window.put(target, 0, 1, Datatype.vector(2, 1, 0, LONG), two, 0, 2, LONG));
        refused(ErrorClass.TYPE, () -> window.accumulate(target, 0, 1, mixed, two, 0, 1, mixed, Op.SUM));
        refused(ErrorClass.TYPE, () -> window.accumulate(target, 0, 2, Datatype.UINT64, two, 0, 2, LONG, Op.SUM));
        refused(ErrorClass.TYPE, () -> window.fetchAndOp(target, 0, two, filled(2, 0), pair, Op.SUM));
        refused(ErrorClass.TYPE, () -> window.compareAndSwap(target, 0, longs(0), two, longs(0), Datatype.DOUBLE));
        refused(ErrorClass.TYPE, () -> window.compareAndSwap(target, 0, longs(0), two, longs(0), Datatype.CHAR));
        refused(ErrorClass.OP, () -> window.accumulate(target, 0, two, LONG, Op.NO_OP), "NO_OP");
        refused(ErrorClass.OP, () -> window.accumulate(target, 0, two, Datatype.BYTE, Op.SUM), "SUM", "BYTE");
        refused(ErrorClass.OP, () -> window.accumulate(target, 0, two, Datatype.CHAR, Op.MAX), "MAX", "CHAR");
        refused(ErrorClass.OP, () -> window.fetchAndOpDouble(target, 0, 1, Op.BOR), "BOR");
        refused(ErrorClass.OP, () -> window.putWithSignal(target, 0, two, 3, 1, Op.MAX), "MAX");
    }

    @Test
    void aLongCopyChecksItsBufferLikeAShortOne() {
        inWindow(1, 1 << 17, (comm, window) -> {
            long bytes = window.local().byteSize();
            window.lockAll();
            MemorySegment buffer;
            try (Arena arena = Arena.ofConfined()) {
                buffer = arena.allocate(bytes + 2).fill((byte) 7);
                refused(ErrorClass.BUFFER, () -> window.put(0, 0, buffer, 3, bytes));
                refused(ErrorClass.BUFFER, () -> window.get(0, 0, buffer, -1, bytes));
                refused(ErrorClass.BUFFER, () -> window.get(0, 0, buffer.asReadOnly(), 0, bytes));
                CompletableFuture.runAsync(
                                () -> refused(ErrorClass.BUFFER, () -> window.put(0, 0, buffer, 0, bytes), "thread"))
                        .join();

                window.get(0, 0, buffer, 1, bytes);
                assertThat(buffer.toArray(ValueLayout.JAVA_BYTE))
                        .startsWith(7, 0)
                        .endsWith(0, 7);
            }
            refused(ErrorClass.BUFFER, () -> window.put(0, 0, buffer, 0, bytes), "closed");
            window.unlockAll();
            assertThat(longsOf(window.local())).containsOnly(0);
        });
    }

    @Test
    void aRefusedOperationOpensNoEpoch() {
        inWindow(1, 4, (comm, window) -> {
            window.fence();
            refuseAddresses(window, 0);
            refuseBuffers(window, 0);
            refuseTypes(window, 0);
            assertThat(window.tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
            window.unlock(0);
        });
    }

    @Test
    void putsGetsAndAccumulatesNeedAnEpoch() {
        inWindow(2, 1, (comm, window) -> {
            List<ThrowingCallable> calls = accesses(window, 1, 0).subList(0, 7);
            calls.forEach(call -> refused(ErrorClass.RMA_SYNC, call, "rank 1"));
            comm.barrier();
            assertThat(longsOf(window.local())).containsExactly(0);
        });
    }

    @RankTest(ranks = 1)
    void orderedAccessesNeedAnAlignedWord(Communicator comm) {
        Window window = Window.allocate(comm, 16, 1);
        refused(ErrorClass.DISP, () -> window.getLongAcquire(0, 3), "3", "8");
        refused(ErrorClass.DISP, () -> window.putLongRelease(0, 4, 1), "4", "8");
        refused(ErrorClass.DISP, () -> window.signal(0, 5, 1, Op.SUM), "5", "8");
        assertThat(longsOf(window.local())).containsOnly(0);
    }

    @Test
    void aJobPastTheLimitsIsRefusedAtOnce() {
        String job = Suite.newJobName();
        refused(ErrorClass.SIZE, () -> Communicator.join(job, 0, 257), "257", "256");
        refused(ErrorClass.SIZE, () -> Communicator.join(job, 0, 0), "0");
        refused(ErrorClass.RANK, () -> Communicator.join(job, 2, 2), "2", "1");
        refused(ErrorClass.ARG, () -> Communicator.join("../x", 0, 1), "../x");
    }
}
