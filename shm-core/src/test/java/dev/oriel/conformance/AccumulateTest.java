package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.ints;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.previous;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccumulateTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void compareAndSwapOfAnyWidthReturnsTheOldValueAndSparesItsNeighbours(int width) {
        Suite.runRanks(2, comm -> {
            Window window = Window.allocate(comm, 3L * width, width);
            window.local().fill((byte) -1).asSlice(width, width).fill((byte) 0);
            comm.barrier();
            assertThat(swapZero(window, next(comm), width, 7)).isZero();
            assertThat(swapZero(window, next(comm), width, 9)).isEqualTo(7);
            comm.barrier();
            byte[] expected = new byte[3 * width];
            Arrays.fill(expected, (byte) -1);
            Arrays.fill(expected, width, 2 * width, (byte) 0);
            expected[width] = 7;
            assertThat(window.local().toArray(JAVA_BYTE)).isEqualTo(expected);
        });
    }

    private static long swapZero(Window window, int target, int width, int value) {
        return switch (width) {
            case 1 -> window.compareAndSwapByte(target, 1, (byte) 0, (byte) value);
            case 2 -> window.compareAndSwapShort(target, 1, (short) 0, (short) value);
            case 4 -> window.compareAndSwapInt(target, 1, 0, value);
            default -> window.compareAndSwapLong(target, 1, 0, value);
        };
    }

    @Test
    void fetchAndOpOfEveryPrimitiveIsAtomicAlignedOrNot() {
        for (int skew : new int[] {0, 1}) {
            Suite.runRanks(3, comm -> {
                Window window = Window.allocate(comm, 32, 1);
                for (int i = 0; i < 1000; i++) {
                    window.fetchAndOpLong(0, skew, 1, Op.SUM);
                    window.fetchAndOpDouble(0, skew + 8, 1, Op.SUM);
                    window.fetchAndOpInt(0, skew + 16, 1, Op.SUM);
                    window.fetchAndOpFloat(0, skew + 20, 1, Op.SUM);
                    window.fetchAndOpShort(0, skew + 24, (short) 1, Op.SUM);
                    window.fetchAndOpByte(0, skew + 26, (byte) 1, Op.SUM);
                }
                window.fence();
                assertThat(window.getLong(0, skew)).isEqualTo(3000);
                assertThat(window.getDouble(0, skew + 8)).isEqualTo(3000);
                assertThat(window.getInt(0, skew + 16)).isEqualTo(3000);
                assertThat(window.getFloat(0, skew + 20)).isEqualTo(3000);
                assertThat(window.getShort(0, skew + 24)).isEqualTo((short) 3000);
                assertThat(window.getByte(0, skew + 26)).isEqualTo((byte) 3000);
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"REPLACE, 9", "SUM, 8"})
    void aTypeOfOneBlockKeepsItsOffset(Op op, int expected) {
        inLockAll(2, 1, (comm, window) -> {
            Datatype second = Datatype.hindexed(new long[] {1}, new long[] {4}, Datatype.INT);
            window.putInt(next(comm), 0, -1);
            window.flush(next(comm));
            window.accumulate(next(comm), 0, 1, Datatype.INT, ints(-2, 9), 0, 1, second, op);
            assertThat(window.fetchAndOpInt(next(comm), 0, 0, Op.NO_OP)).isEqualTo(expected);
        });
    }

    @Test
    void aSumThroughADerivedTypeAdds() {
        inLockAll(1, 6, (comm, window) -> {
            window.local().copyFrom(filled(6, 10));
            Datatype tail = Datatype.indexed(new long[] {2, 2}, new long[] {2, 4}, Datatype.LONG);
            window.accumulate(0, 0, 1, tail, filled(4, 5), 0, 4, Datatype.LONG, Op.SUM);
            assertThat(longsOf(window.local())).containsExactly(10, 10, 15, 15, 15, 15);
        });
    }

    @Test
    void paddedPairsKeepTheirPaddingAndTiesTheLowerIndex() {
        inLockAll(3, 100, (comm, window) -> {
            long padding = 0x5a5a_0000L;
            window.local().copyFrom(filled(100, padding));
            comm.barrier();
            long[] pairs = LongStream.range(0, 100)
                    .map(k -> (k + comm.rank()) << 32 | (1000 + k))
                    .toArray();
            window.accumulate(0, 0, longs(pairs), Datatype.SHORT_INT, Op.MAXLOC);
            comm.barrier();
            assertThat(longsOf(window.sharedQuery(0)))
                    .isEqualTo(LongStream.range(0, 100)
                            .map(k -> k << 32 | padding | (1000 + k))
                            .toArray());
        });
    }

    @Test
    void logicalOperationsStoreOneAndUnsignedOnesCompareUnsigned() {
        inLockAll(1, 3, (comm, window) -> {
            window.local().copyFrom(longs(4, -1, -1));
            window.accumulate(0, 0, longs(2), Datatype.LONG, Op.LAND);
            window.accumulate(0, 1, longs(5), Datatype.UINT64, Op.MAX);
            window.accumulate(0, 2, longs(5), Datatype.LONG, Op.MAX);
            MemorySegment result = filled(3, 0);
            window.getAccumulate(0, 0, 3, Datatype.LONG, null, -1, -1, null, result, 0, 3, Datatype.LONG, Op.NO_OP);
            assertThat(longsOf(result)).containsExactly(1, -1, 5);
        });
    }

    @Test
    void oneOriginsAccumulatesApplyInOrderWithoutAFlush() {
        inLockAll(2, 2, (comm, window) -> {
            MemorySegment result = filled(2, 0);
            window.accumulate(next(comm), 0, longs(3, 3), Datatype.LONG, Op.REPLACE);
            window.accumulate(next(comm), 1, longs(4), Datatype.LONG, Op.SUM);
            window.getAccumulate(next(comm), 0, longs(2, 2), result, Datatype.LONG, Op.PROD);
            assertThat(longsOf(result)).containsExactly(3, 7);
            assertThat(window.fetchAndOpLong(next(comm), 1, 0, Op.NO_OP)).isEqualTo(14);
        });
    }

    @Test
    void concurrentAccumulatesLoseNothing() {
        inLockAll(3, 8, (comm, window) -> {
            MemorySegment ones = filled(8, 1);
            for (int i = 0; i < 10_000; i++) {
                window.accumulate(next(comm), 0, ones, Datatype.LONG, Op.SUM);
                window.accumulate(previous(comm), 0, ones, Datatype.LONG, Op.SUM);
            }
            comm.barrier();
            assertThat(longsOf(window.local())).containsOnly(20_000);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "MIXED", "DYNAMIC"})
    void bulkScalarAndSwappingUpdatesAreAtomicAgainstEachOther(Exposure.Kind kind) {
        int rounds = 20_000;
        Suite.runRanks(3, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 64 * Long.BYTES);
            MemorySegment ones = filled(64, 1);
            long cell = exposure.disp(0, 40 * Long.BYTES);
            Window window = exposure.window();
            window.fence();
            for (int i = 0; i < rounds; i++) {
                switch ((i + comm.rank()) % 3) {
                    case 0 -> window.accumulate(0, exposure.disp(0, 0), ones, Datatype.LONG, Op.SUM);
                    case 1 -> window.fetchAndOpLong(0, cell, 1, Op.SUM);
                    default -> incrementBySwapping(window, cell);
                }
            }
            window.fence();
            assertThat(window.getLong(0, cell)).isEqualTo(3L * rounds);
            exposure.free();
        });
    }

    private static void incrementBySwapping(Window window, long disp) {
        long seen = 0;
        long expected;
        do {
            expected = seen;
            seen = window.compareAndSwapLong(0, disp, expected, expected + 1);
        } while (seen != expected);
    }

    @Test
    void pairsNeverTear() {
        inLockAll(3, 2, (comm, window) -> {
            long[] pair = new long[2];
            long[] old = new long[2];
            long torn = 0;
            for (int i = 0; i < 20_000; i++) {
                Arrays.fill(pair, 3L * i + comm.rank());
                window.fetchAndOp(0, 0, longs(pair), longs(old), Datatype.LONG_INT, Op.REPLACE);
                torn |= old[0] ^ old[1];
            }
            assertThat(torn).isZero();
        });
    }

    @Test
    void aSpinLockWorksWithEveryFormOfSwap() {
        inLockAll(4, 2, (comm, window) -> {
            for (int i = 0; i < 1000; i++) {
                while (swap(window, i + comm.rank(), 1) != 0) {
                    Thread.yield();
                }
                window.putLong(0, 1, window.getLong(0, 1) + 1);
                window.flush(0);
                swap(window, i + 1, 0);
            }
            comm.barrier();
            assertThat(window.getLong(0, 1)).isEqualTo(4000);
        });
    }

    private static long swap(Window window, int form, long value) {
        MemorySegment old = longs(-1);
        Datatype type = Datatype.LONG;
        switch (form % 3) {
            case 0 -> window.fetchAndOp(0, 0, longs(value), old, type, Op.REPLACE);
            case 1 -> window.getAccumulate(0, 0, longs(value), old, type, Op.REPLACE);
            default ->
                window.rgetAccumulate(0, 0, 1, type, longs(value), 0, 1, type, old, 0, 1, type, Op.REPLACE)
                        .await();
        }
        window.flush(0);
        return old.get(JAVA_LONG, 0);
    }

    @Test
    void ranksUpdateDisjointMebibytesOfOneTarget() {
        int slice = 1 << 17;
        inLockAll(3, 3L * slice, (comm, window) -> {
            MemorySegment result = filled(slice, -1);
            MemorySegment step = filled(slice, comm.rank() + 1);
            for (int round = 0; round < 5; round++) {
                window.getAccumulate(0, (long) comm.rank() * slice, step, result, Datatype.LONG, Op.SUM);
                assertThat(result.mismatch(filled(slice, round * (comm.rank() + 1L))))
                        .isEqualTo(-1);
            }
        });
    }
}
