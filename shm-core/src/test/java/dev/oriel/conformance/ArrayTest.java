package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The calls that count in elements: those on arrays, and indexed blocks. */
class ArrayTest {
    @Test
    void indexAndCountAreInElements() {
        inLockAll(2, 8, (comm, window) -> {
            int to = next(comm);
            double[] doubles = {1, 2, 3, 4};
            window.put(to, 0, doubles, 1, 2);
            window.accumulate(to, 0, doubles, 2, 2, Op.SUM);
            window.get(to, 0, doubles, 1, 3);
            assertThat(doubles).containsExactly(1, 5, 7, 0);
            float[] floats = {1, 2, 3, 4};
            window.put(to, 2, floats, 1, 2);
            window.accumulate(to, 2, floats, 2, 2, Op.PROD);
            window.get(to, 2, floats, 1, 3);
            assertThat(floats).containsExactly(1, 6, 12, 0);
            long[] longs = {1, 2, 3, 4};
            window.put(to, 4, longs, 1, 2);
            window.accumulate(to, 4, longs, 2, 2, Op.BXOR);
            window.get(to, 4, longs, 1, 3);
            assertThat(longs).containsExactly(1, 1, 7, 0);
            int[] ints = {1, 2, 3, 4};
            window.put(to, 6, ints, 1, 2);
            window.accumulate(to, 6, ints, 2, 2, Op.MAX);
            window.get(to, 6, ints, 1, 3);
            assertThat(ints).containsExactly(1, 3, 4, 0);
        });
    }

    @Test
    void longAccumulatesOfAllRanksAddUp() {
        inLockAll(3, 10_001, (comm, window) -> {
            int[] values = IntStream.range(0, 20_002).toArray();
            for (int round = 0; round < 20; round++) {
                window.accumulate(0, 0, values, 1, 20_001, Op.SUM);
            }
            window.flush(0);
            comm.barrier();
            window.get(0, 0, values, 0, values.length);
            assertThat(values)
                    .isEqualTo(IntStream.rangeClosed(1, 20_002)
                            .map(i -> i <= 20_001 ? 60 * i : 0)
                            .toArray());
        });
    }

    @Test
    void aRangeThatDoesNotFitIsRefusedBeforeAnythingMoves() {
        inLockAll(1, 2, (comm, window) -> {
            double[] values = {1, 2, 3};
            refused(ErrorClass.BUFFER, () -> window.put(0, 0, values, 2, 2), "2 elements from index 2", "array of 3");
            refused(ErrorClass.BUFFER, () -> window.get(0, 0, values, -1, 1));
            refused(ErrorClass.BUFFER, () -> window.accumulate(0, 0, values, Integer.MAX_VALUE, 1, Op.SUM));
            refused(ErrorClass.COUNT, () -> window.put(0, 0, values, 0, -1));
            refused(ErrorClass.RMA_RANGE, () -> window.put(0, 0, values, 0, 3));
            refused(ErrorClass.RMA_RANGE, () -> window.get(0, 1, values, 0, 2));
            refused(ErrorClass.OP, () -> window.accumulate(0, 0, values, 0, 2, Op.BAND));
            assertThat(longsOf(window.local())).containsOnly(0);
            assertThat(values).containsExactly(1, 2, 3);
        });
    }

    @Test
    void warmCallsAllocateNothing() {
        inLockAll(1, 64, (comm, window) -> {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long[] values = new long[8];
            long least = Long.MAX_VALUE;
            for (int batch = 0; batch < 200 && least > 0; batch++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int call = 0; call < 1000; call++) {
                    window.put(0, 0, values, 0, 8);
                    window.accumulate(0, 0, values, 0, 8, Op.SUM);
                    window.get(0, 0, values, 0, 8);
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        });
    }

    @Test
    void indicesInAnyOrderPickTheirElements() {
        inLockAll(2, 50_000, (comm, window) -> {
            List<Integer> all = IntStream.range(0, 50_000).boxed().collect(Collectors.toList());
            Collections.shuffle(all, new Random(1));
            int[] indices = all.stream().limit(5000).mapToInt(Integer::intValue).toArray();
            Arrays.sort(indices, 1000, indices.length);
            Datatype picked = Datatype.indexedBlock(1, indices, Datatype.LONG);
            long[] values = Arrays.stream(indices).asLongStream().toArray();
            window.accumulate(0, 0, 1, picked, longs(values), 0, values.length, Datatype.LONG, Op.SUM);
            window.flush(0);
            comm.barrier();

            long[] expected = new long[50_000];
            Arrays.stream(indices).forEach(index -> expected[index] = 2L * index);
            long[] whole = new long[50_000];
            window.get(0, 0, whole, 0, whole.length);
            assertThat(whole).isEqualTo(expected);
            long[] inPlace = new long[50_000];
            window.get(0, 0, 1, picked, longs(inPlace), 0, 1, picked);
            assertThat(inPlace).isEqualTo(expected);
            window.get(0, 0, 1, picked, longs(values), 0, values.length, Datatype.LONG);
            assertThat(values)
                    .isEqualTo(Arrays.stream(indices)
                            .mapToLong(index -> 2L * index)
                            .toArray());
        });
    }

    @Test
    void anOperationOnZeroElementsSucceedsWhateverItsDatatypes() {
        inLockAll(1, 1, (comm, window) -> {
            window.putLong(0, 0, 7);
            MemorySegment none = longs();
            Datatype mixed = Datatype.struct(
                    new long[] {1, 1}, new long[] {0, 4}, new Datatype[] {Datatype.INT, Datatype.FLOAT});
            Datatype empty = Datatype.indexedBlock(1, new int[0], Datatype.FLOAT);
            for (Datatype there : List.of(Datatype.DOUBLE, Datatype.CHAR, mixed, empty)) {
                for (Datatype here : List.of(Datatype.INT, mixed, empty)) {
                    long count = here.size() == 0 ? 3 : 0;
                    window.put(0, 0, 0, there, none, 0, count, here);
                    window.get(0, 0, 0, there, none, 0, count, here);
                    window.accumulate(0, 0, 0, there, none, 0, count, here, Op.BAND);
                    window.accumulate(0, 0, 1, there, none, 0, count, here, Op.BAND);
                    window.getAccumulate(0, 0, 0, there, none, 0, count, here, none, 0, count, here, Op.BAND);
                }
                window.accumulate(0, 0, none, there, Op.BAND);
                window.getAccumulate(0, 0, none, none, there, Op.BAND);
            }
            window.accumulate(0, 0, new double[0], 0, 0, Op.BAND);
            assertThat(window.getLong(0, 0)).isEqualTo(7);
        });
    }
}
