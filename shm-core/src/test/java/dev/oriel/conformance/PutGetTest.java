package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.Window.PROC_NULL;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PutGetTest {
    @RankTest(ranks = 2)
    void everyPrimitiveTravelsAtAnyAlignment(Communicator comm) {
        Window window = Window.allocate(comm, 31, 1);
        int peer = next(comm);
        window.fence();
        window.putBoolean(peer, 0, true);
        window.putLong(peer, 1, Long.MIN_VALUE + 1);
        window.putDouble(peer, 9, -0.1);
        window.putInt(peer, 17, -7);
        window.putFloat(peer, 21, 1.5f);
        window.putShort(peer, 25, (short) -300);
        window.putChar(peer, 27, 'é');
        window.putByte(peer, 29, (byte) -2);
        window.fence();
        int own = comm.rank();
        assertThat(window.getBoolean(own, 0)).isTrue();
        assertThat(window.getLong(own, 1)).isEqualTo(Long.MIN_VALUE + 1);
        assertThat(window.getDouble(own, 9)).isEqualTo(-0.1);
        assertThat(window.getInt(own, 17)).isEqualTo(-7);
        assertThat(window.getFloat(own, 21)).isEqualTo(1.5f);
        assertThat(window.getShort(own, 25)).isEqualTo((short) -300);
        assertThat(window.getChar(own, 27)).isEqualTo('é');
        assertThat(window.getByte(own, 29)).isEqualTo((byte) -2);
        assertThat(window.getBoolean(own, 30)).isFalse();
    }

    @Test
    void aStretchOfASegmentNeedsNoSlice() {
        inLockAll(2, 4, (comm, window) -> {
            window.put(next(comm), 1, longs(1, 2, 3, 4), 8, 16);
            window.flush(next(comm));
            MemorySegment fetched = filled(4, -1);
            window.get(next(comm), 0, fetched, 8, 24);
            assertThat(longsOf(fetched)).containsExactly(-1, 0, 2, 3);
        });
    }

    @Test
    void layoutsMayDifferSoThatAPutTransposes() {
        inLockAll(2, 6, (comm, window) -> {
            Datatype column = Datatype.resized(Datatype.vector(3, 1, 2, Datatype.LONG), 0, 8);
            window.put(next(comm), 0, 2, column, longs(1, 2, 3, 4, 5, 6), 0, 6, Datatype.LONG);
            comm.barrier();
            assertThat(longsOf(window.local())).containsExactly(1, 4, 2, 5, 3, 6);
            Datatype box = Datatype.subarray(new long[] {3, 2}, new long[] {2, 1}, new long[] {1, 1}, Datatype.LONG);
            MemorySegment fetched = filled(3, -1);
            window.get(next(comm), 0, 1, box, fetched, 16, 1, Datatype.vector(2, 1, -2, Datatype.LONG));
            assertThat(longsOf(fetched)).containsExactly(6, -1, 5);
        });
    }

    @Test
    void aTypesFirstOffsetCountsAndItsHolesStayUntouched() {
        inLockAll(1, 6, (comm, window) -> {
            window.local().copyFrom(filled(6, -1));
            Datatype second = Datatype.resized(Datatype.indexed(new long[] {1}, new long[] {1}, Datatype.LONG), 0, 24);
            window.put(0, 1, 2, second, longs(7, 8), 0, 2, Datatype.LONG);
            assertThat(longsOf(window.local())).containsExactly(-1, -1, 7, -1, -1, 8);
        });
    }

    @Test
    void theReceiverMayBeLongerAndTheSourceMayOverlapItself() {
        inLockAll(1, 4, (comm, window) -> {
            window.put(0, 0, 4, Datatype.LONG, longs(9), 0, 1, Datatype.vector(3, 1, 0, Datatype.LONG));
            MemorySegment fetched = filled(3, -1);
            window.get(0, 2, 2, Datatype.LONG, fetched, 0, 3, Datatype.LONG);
            assertThat(longsOf(fetched)).containsExactly(9, 0, -1);
        });
    }

    @Test
    void movingNothingSucceedsWithoutABuffer() {
        inLockAll(1, 1, (comm, window) -> {
            Datatype empty = Datatype.contiguous(0, Datatype.LONG);
            window.put(0, 1, MemorySegment.NULL);
            window.get(0, 0, 0, Datatype.LONG, MemorySegment.NULL, 0, 0, Datatype.LONG);
            window.put(0, 0, 5, empty, MemorySegment.NULL, 0, 5, empty);
            window.accumulate(0, 0, MemorySegment.NULL, Datatype.LONG, Op.SUM);
            window.getAccumulate(0, 0, MemorySegment.NULL, MemorySegment.NULL, Datatype.LONG, Op.SUM);
            assertThat(longsOf(window.local())).containsExactly(0);
        });
    }

    @Test
    void noRankAsTheTargetTouchesNothingButOpensTheFencedEpoch() {
        inWindow(1, 1, (comm, window) -> {
            MemorySegment buffer = longs(5);
            window.fence();
            window.putLong(PROC_NULL, -99, 1);
            window.put(PROC_NULL, 99, buffer);
            window.get(PROC_NULL, 0, buffer);
            window.getAccumulate(PROC_NULL, 0, longs(1), buffer, Datatype.LONG, Op.SUM);
            assertThat(window.getLong(PROC_NULL, 0)).isZero();
            assertThat(window.fetchAndOpLong(PROC_NULL, 0, 1, Op.SUM)).isZero();
            refused(ErrorClass.RMA_SYNC, window::lockAll);
            window.fence();
            window.lock(PROC_NULL, EXCLUSIVE);
            window.flush(PROC_NULL);
            window.unlock(PROC_NULL);
            assertThat(longsOf(buffer)).containsExactly(5);
            assertThat(longsOf(window.local())).containsExactly(0);
        });
    }

    @Test
    void conflictingPutsRaiseNothingAndStayInTheirPlace() {
        inLockAll(3, 3, (comm, window) -> {
            for (int i = 0; i < 10_000; i++) {
                window.putLong(0, 1, 1 + comm.rank());
            }
            comm.barrier();
            assertThat(window.getLong(0, 0) | window.getLong(0, 2)).isZero();
        });
    }

    @Test
    void requestsAreCompleteLocallyAndCanBeAwaitedInAnyEpoch() {
        inWindow(2, 1, (comm, window) -> {
            int peer = next(comm);
            Datatype type = Datatype.LONG;
            MemorySegment source = longs(5);
            MemorySegment result = longs(0);
            window.lock(peer, SHARED);
            window.rput(peer, 0, 1, type, source, 0, 1, type).await();
            source.copyFrom(longs(2));
            window.flush(peer);
            assertThat(window.raccumulate(peer, 0, 1, type, source, 0, 1, type, Op.PROD)
                            .test())
                    .isTrue();
            window.rgetAccumulate(peer, 0, 1, type, source, 0, 1, type, result, 0, 1, type, Op.SUM)
                    .await();
            assertThat(longsOf(result)).containsExactly(10);
            window.rput(PROC_NULL, 0, 1, type, source, 0, 1, type).await();
            window.rget(peer, 0, 0, type, MemorySegment.NULL, 0, 0, type).await();
            Request late = window.rget(peer, 0, 1, type, result, 0, 1, type);
            window.unlock(peer);
            assertThat(longsOf(result)).containsExactly(12);
            result.fill((byte) 0);
            late.await();
            assertThat(longsOf(result)).containsExactly(0);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FENCE", "PSCW"})
    void requestsAndFlushesNeedALock(EpochKind epoch) {
        inWindow(
                1,
                1,
                (comm, window) -> epoch.run(window, Group.of(0), Group.of(0), target -> {
                    Datatype type = Datatype.LONG;
                    List<ThrowingCallable> calls = List.of(
                            () -> window.rput(0, 0, 1, type, longs(1), 0, 1, type),
                            () -> window.rget(0, 0, 1, type, longs(1), 0, 1, type),
                            () -> window.raccumulate(0, 0, 1, type, longs(1), 0, 1, type, Op.SUM),
                            () -> window.rgetAccumulate(
                                    0, 0, 1, type, null, 0, 0, null, longs(1), 0, 1, type, Op.NO_OP),
                            () -> window.flush(0),
                            () -> window.flushLocal(0),
                            window::flushAll,
                            window::flushLocalAll);
                    calls.forEach(call -> refused(ErrorClass.RMA_SYNC, call, "lock"));
                    assertThat(window.getLong(0, 0)).isZero();
                }));
    }
}
