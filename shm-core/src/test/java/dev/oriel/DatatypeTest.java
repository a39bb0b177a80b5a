package dev.oriel;

import static dev.oriel.Datatype.DOUBLE;
import static dev.oriel.Datatype.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DatatypeTest {
    static void assertRefused(ErrorClass expected, Runnable call) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(call::run)
                .extracting(RmaException::errorClass)
                .isEqualTo(expected);
    }

    static long[] longs(long... values) {
        return values;
    }

    @Test
    void randomTypesHaveTheModelsBytesAndBounds() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            ModelElement element = ModelElement.ALL.get(seed % ModelElement.ALL.size());
            ModelType model = ModelType.random(random, element, random.nextInt(4));
            Datatype type = model.type();
            int count = random.nextInt(4);
            long[] bytes = model.bytes(count);
            LongStream.Builder visited = LongStream.builder();
            type.map().forEachRun(count, (offset, length, stride, repeats) -> {
                for (long i = 0; i < length * repeats; i++) {
                    visited.add(offset + i / length * stride + i % length);
                }
            });
            assertThat(Arrays.mismatch(visited.build().toArray(), bytes))
                    .as("seed %d", seed)
                    .isEqualTo(-1);
            assertThat(longs(type.size(), type.lowerBound(), type.extent()))
                    .as("seed %d", seed)
                    .containsExactly(model.bytes().length, model.lower(), model.extent());
            assertThat(longs(type.map().firstByte(count), type.map().endByte(count)))
                    .as("seed %d", seed)
                    .containsExactly(
                            Arrays.stream(bytes).min().orElse(0),
                            Arrays.stream(bytes).max().orElse(-1) + 1);
        }
    }

    @Test
    void pairsAndStructsArePaddedAsInC() {
        Datatype struct = Datatype.struct(longs(1, 1), longs(0, 8), new Datatype[] {DOUBLE, Datatype.BYTE});
        assertThat(List.of(Datatype.DOUBLE_INT, Datatype.LONG_INT, Datatype.SHORT_INT, Datatype.FLOAT_INT, struct))
                .extracting(type -> type.size() + "/" + type.extent())
                .containsExactly("12/16", "12/16", "6/8", "8/8", "9/16");
    }

    /** The expected bounds are those that Open MPI 4.1 reports. */
    @Test
    void extentsArePaddedAsInMpi() {
        Datatype gapped = Datatype.hvector(2, 1, 12, DOUBLE);
        assertThat(List.of(gapped, Datatype.contiguous(3, gapped), Datatype.indexedBlock(2, new int[] {5, 2}, gapped)))
                .extracting(type -> type.lowerBound() + "+" + type.extent())
                .containsExactly("0+24", "0+72", "48+120");
    }

    @Test
    void aTrillionRegularBlocksAreOneRun() {
        List<long[]> runs = new ArrayList<>();
        Datatype.vector(1L << 40, 2, -3, DOUBLE)
                .map()
                .forEachRun(1, (offset, length, stride, repeats) -> runs.add(longs(offset, length, stride, repeats)));
        assertThat(runs).containsExactly(longs(0, 16, -24, 1L << 40));
    }

    @Test
    void nestingStopsAtThirtyTwoLevels() {
        Datatype type = INT;
        for (int level = 0; level < 32; level++) {
            type = Datatype.contiguous(2, type);
        }
        Datatype deepest = type;
        assertThat(deepest.size()).isEqualTo(4L << 32);
        assertRefused(ErrorClass.TYPE, () -> Datatype.contiguous(1, deepest));
        assertRefused(ErrorClass.TYPE, () -> Datatype.struct(longs(1), longs(0), new Datatype[] {deepest}));
    }

    @Test
    void badArgumentsAreRefused() {
        assertRefused(ErrorClass.COUNT, () -> Datatype.contiguous(-1, INT));
        assertRefused(ErrorClass.COUNT, () -> Datatype.vector(1, -1, 1, INT));
        assertRefused(ErrorClass.COUNT, () -> Datatype.indexed(longs(-1), longs(0), INT));
        assertRefused(ErrorClass.COUNT, () -> INT.map().endByte(-1));
        assertRefused(ErrorClass.ARG, () -> Datatype.indexed(longs(1, 1), longs(0), INT));
        assertRefused(ErrorClass.ARG, () -> Datatype.struct(longs(1), longs(0), new Datatype[0]));
        assertRefused(ErrorClass.ARG, () -> Datatype.subarray(longs(4), longs(2), longs(3), INT));
        assertRefused(ErrorClass.ARG, () -> Datatype.subarray(longs(), longs(), longs(), INT));
    }

    @Test
    void overflowIsRefused() {
        long max = Long.MAX_VALUE;
        assertRefused(ErrorClass.TYPE, () -> Datatype.contiguous(max / 2, INT));
        assertRefused(ErrorClass.TYPE, () -> Datatype.vector(2, 1, max / 2, INT));
        assertRefused(ErrorClass.TYPE, () -> Datatype.hvector(2, 1, Long.MIN_VALUE, INT));
        assertRefused(ErrorClass.TYPE, () -> Datatype.hindexed(longs(1, 1), longs(-max, max - 8), INT));
        assertRefused(ErrorClass.TYPE, () -> Datatype.resized(INT, 1, max));
        assertRefused(ErrorClass.TYPE, () -> Datatype.subarray(longs(max, 4), longs(1, 1), longs(0, 0), INT));
        assertRefused(ErrorClass.RMA_RANGE, () -> INT.map().endByte(1L << 62));
        assertRefused(
                ErrorClass.RMA_RANGE, () -> Datatype.resized(INT, 0, max).map().endByte(2));
        assertRefused(
                ErrorClass.RMA_RANGE, () -> Datatype.resized(INT, 0, -max).map().firstByte(3));
    }
}
