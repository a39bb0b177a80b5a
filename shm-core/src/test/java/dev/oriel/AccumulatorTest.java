package dev.oriel;

import static dev.oriel.Datatype.INT;
import static dev.oriel.DatatypeTest.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.Accumulator;
import dev.oriel.internal.kernel.Reduction;
import dev.oriel.internal.sync.AtomicGate;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class AccumulatorTest {
    /** Just short of a zone's end, so that most layouts straddle two zones. */
    private static final long KEY = 1000 * AtomicGate.ZONE_BYTES - 48;

    @AutoClose
    private final Arena arena = Arena.ofShared();

    private final Accumulator accumulator = new Accumulator(PrivateGate.create());
    private final MemorySegment window = arena.allocate(1024, 16);
    private final long address = window.address();

    @Test
    void everyPairOfOperationAndTypeFollowsTheModelOrIsRefused() {
        Random random = new Random(1);
        for (ModelElement element : ModelElement.ALL) {
            ModelType type = ModelType.of(element);
            for (Op op : Op.values()) {
                int kind = random.nextInt(ModelBuffer.KINDS);
                for (int count : List.of(1, 1, 1, 1, 3, 301)) {
                    ModelBuffer target = side(random, element, ModelBuffer.NATIVE, type, count);
                    ModelBuffer origin = side(random, element, kind, type, count);
                    ModelBuffer result = side(random, element, kind, type, count);
                    if (element.takes(op)) {
                        updateAndExpect(random, element, op, target, origin, result);
                    } else {
                        assertRefused(ErrorClass.OP, () -> accumulate(target, origin, op));
                        assertRefused(ErrorClass.OP, () -> getAccumulate(target, origin, result, op));
                    }
                    assertAsExpected(op + " of " + count + " " + element, target, origin, result);
                }
            }
        }
    }

    @Test
    void reductionsFollowTheModelOrAreRefused() {
        Random random = new Random(2);
        for (ModelElement element : ModelElement.ALL) {
            for (Op op : Op.values()) {
                ModelBuffer target = side(random, element, ModelBuffer.NATIVE, ModelType.of(element), 7);
                ModelBuffer in = side(random, element, ModelBuffer.NATIVE, ModelType.of(element), 7);
                Runnable reduce = () -> Reduction.combine(target.address(), in.segment, in.offset, 7, in.map, op);
                if (element.takes(op) && op != Op.REPLACE && op != Op.NO_OP) {
                    reduce.run();
                    target.expect(element.combine(target.data(), in.data(), op));
                } else {
                    assertRefused(ErrorClass.OP, reduce);
                }
                assertAsExpected(op + " of " + element, target, in);
            }
        }
        assertThat(Reduction.combineLong(-3, 2, Op.MAX)).isEqualTo(2);
        assertThat(Reduction.combineDouble(-3, 0.5, Op.PROD)).isEqualTo(-1.5);
        assertRefused(ErrorClass.OP, () -> Reduction.combineDouble(1, 1, Op.BOR));
        assertRefused(
                ErrorClass.TYPE,
                () -> Reduction.check(Datatype.contiguous(1, INT).map(), Op.SUM));
    }

    @Test
    void randomLayoutsFollowTheModel() {
        for (int seed = 0; seed < 600; seed++) {
            Random random = new Random(seed);
            ModelElement element = ModelElement.ALL.get(seed % ModelElement.ALL.size());
            List<Op> ops = Stream.of(Op.values()).filter(element::takes).toList();
            // Some cases are longer than the staging memory.
            int bytes = seed % 29 == 0 ? 15_000 : random.nextInt(1, 200);
            ModelBuffer origin = writableSide(random, element, random.nextInt(ModelBuffer.KINDS), bytes);
            ModelBuffer target = writableSide(random, element, ModelBuffer.NATIVE, origin.offsets.length);
            ModelBuffer result = writableSide(random, element, seed % ModelBuffer.KINDS, target.offsets.length);
            updateAndExpect(random, element, ops.get(random.nextInt(ops.size())), target, origin, result);
            assertAsExpected("seed " + seed, target, origin, result);
        }
    }

    @Test
    void scalarCallsReturnThePriorValueAtAnyAlignmentAndSpareTheirNeighbours() {
        for (int at = 8; at < 16; at++) {
            long a = address + at;
            assertThat(accumulator.fetchAndOpLong(a, at, -5, Op.SUM)).isZero();
            assertThat(accumulator.compareAndSwapLong(a, at, 5, 1)).isEqualTo(-5);
            assertThat(accumulator.compareAndSwapLong(a, at, -5, 0)).isEqualTo(-5);
            assertThat(accumulator.fetchAndOpInt(a, at, -6, Op.MIN)).isZero();
            assertThat(accumulator.compareAndSwapInt(a, at, -6, 0)).isEqualTo(-6);
            assertThat(accumulator.fetchAndOpShort(a, at, (short) -7, Op.REPLACE))
                    .isZero();
            assertThat(accumulator.compareAndSwapShort(a, at, (short) -7, (short) 0))
                    .isEqualTo((short) -7);
            assertThat(accumulator.fetchAndOpByte(a, at, (byte) -8, Op.SUM)).isZero();
            assertThat(accumulator.compareAndSwapByte(a, at, (byte) 8, (byte) 1))
                    .isEqualTo((byte) -8);
            assertThat(accumulator.compareAndSwapByte(a, at, (byte) -8, (byte) 0))
                    .isEqualTo((byte) -8);
            assertThat(accumulator.fetchAndOpFloat(a, at, -1.5f, Op.SUM)).isZero();
            assertThat(accumulator.fetchAndOpFloat(a, at, 0, Op.MAX)).isEqualTo(-1.5f);
            assertThat(accumulator.fetchAndOpDouble(a, at, 2.5, Op.SUM)).isZero();
            assertThat(accumulator.fetchAndOpDouble(a, at, 0, Op.PROD)).isEqualTo(2.5);
            assertThat(window.toArray(JAVA_BYTE)).containsOnly(0);
        }
        assertRefused(ErrorClass.OP, () -> accumulator.fetchAndOpDouble(address, 0, 1, Op.BAND));
    }

    @Test
    void compareAndSwapTakesOneIntegerBooleanOrByte() {
        MemorySegment zero = MemorySegment.ofArray(new long[2]);
        MemorySegment value = MemorySegment.ofArray(new long[] {-1, -1});
        for (ModelElement element : ModelElement.ALL) {
            MemorySegment result =
                    MemorySegment.ofArray(new byte[element.size()]).fill((byte) 9);
            Runnable swap = () -> accumulator.compareAndSwap(
                    address, 0, zero, value, result, element.type().map());
            window.fill((byte) 0);
            if (element.takes(Op.BAND) || element.takes(Op.LAND)) {
                swap.run();
                assertThat(result.toArray(JAVA_BYTE)).containsOnly(0);
                swap.run();
                assertThat(result.toArray(JAVA_BYTE)).containsOnly(-1);
                assertThat(window.mismatch(value)).isEqualTo(element.size());
            } else {
                assertRefused(ErrorClass.TYPE, swap);
            }
        }
        assertRefused(ErrorClass.BUFFER, () -> accumulator.compareAndSwap(address, 0, zero, value, value, INT.map()));
    }

    @Test
    void nanWinsALocationWhicheverComesFirst() {
        TypeMap pair = Datatype.DOUBLE_INT.map();
        for (double value : new double[] {1, Double.NaN, 2}) {
            MemorySegment origin = MemorySegment.ofArray(new double[] {value, 0});
            accumulator.accumulate(address, 0, 1, pair, origin, 0, 1, pair, Op.MAXLOC);
        }
        assertThat(window.get(JAVA_DOUBLE, 0)).isNaN();
    }

    @Test
    void misuseIsRefusedBeforeTheFirstStore() {
        MemorySegment in = MemorySegment.ofArray(new int[] {1, 2, 3, 4});
        MemorySegment out = MemorySegment.ofArray(new int[4]);
        TypeMap ints = INT.map();
        assertRefused(ErrorClass.OP, () -> accumulator.accumulate(address, 0, 1, ints, in, 0, 1, ints, Op.NO_OP));
        assertRefused(ErrorClass.BUFFER, () -> accumulator.accumulate(address, 0, 5, ints, in, 0, 5, ints, Op.SUM));
        assertRefused(ErrorClass.TRUNCATE, () -> fetchAndAdd(3, INT, in, out, 0, INT));
        assertRefused(ErrorClass.TRUNCATE, () -> fetchAndAdd(1, INT, in, out, 0, INT));
        assertRefused(ErrorClass.TYPE, () -> fetchAndAdd(2, INT, in, out, 0, Datatype.UINT32));
        assertRefused(ErrorClass.TYPE, () -> fetchAndAdd(1, Datatype.INT_INT, in, out, 0, INT));
        assertRefused(ErrorClass.TYPE, () -> fetchAndAdd(1, Datatype.vector(2, 1, 0, INT), in, out, 0, INT));
        assertRefused(ErrorClass.BUFFER, () -> fetchAndAdd(2, INT, in, out.asReadOnly(), 0, INT));
        assertRefused(ErrorClass.BUFFER, () -> fetchAndAdd(2, INT, in, out, 12, INT));
        assertRefused(ErrorClass.BUFFER, () -> fetchAndAdd(2, INT, null, out, 0, INT));
        assertRefused(ErrorClass.BUFFER, () -> fetchAndAdd(2, INT, in, in.asSlice(4), 0, INT));
        assertThat(window.toArray(JAVA_BYTE)).containsOnly(0);
        assertThat(in.toArray(JAVA_INT)).containsExactly(1, 2, 3, 4);
    }

    @Test
    void originAndResultMayInterleaveAndNoOpNeedsNoOrigin() {
        MemorySegment matrix = MemorySegment.ofArray(new int[] {1, 2, 3, 4});
        Datatype column = Datatype.resized(INT, 0, 8);
        fetchAndAdd(2, INT, matrix, matrix, 4, column);
        assertThat(matrix.toArray(JAVA_INT)).containsExactly(1, 0, 3, 0);
        accumulator.getAccumulate(address, 0, 2, INT.map(), null, -1, -1, null, matrix, 4, 2, column.map(), Op.NO_OP);
        assertThat(matrix.toArray(JAVA_INT)).containsExactly(1, 1, 3, 3);
    }

    @Test
    void scalarBulkAndStridedSumsLoseNothingAgainstEachOther() {
        int rounds = 10_000;
        MemorySegment ones = MemorySegment.ofArray(new long[] {1, 1, 1, 1, 1, 1, 1, 1});
        TypeMap longs = Datatype.LONG.map();
        TypeMap backwards = Datatype.vector(8, 1, -1, Datatype.LONG).map();
        for (int skew : new int[] {0, 3}) {
            window.fill((byte) 0);
            long base = address + skew;
            long key = KEY + skew;
            Runnable scalars = () -> {
                for (int at = 0; at < 64; at += 8) {
                    accumulator.fetchAndOpLong(base + at, key + at, 1, Op.SUM);
                }
            };
            Runnable block = () -> accumulator.accumulate(base, key, 8, longs, ones, 0, 8, longs, Op.SUM);
            Runnable strided =
                    () -> accumulator.accumulate(base + 56, key + 56, 1, backwards, ones, 0, 8, longs, Op.SUM);
            Stream.of(scalars, block, strided)
                    .map(step -> CompletableFuture.runAsync(
                            () -> Stream.generate(() -> step).limit(rounds).forEach(Runnable::run),
                            Thread.ofPlatform().daemon()::start))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(window.asSlice(skew, 64).toArray(JAVA_LONG_UNALIGNED)).containsOnly(3L * rounds);
        }
    }

    /** Adds two elements, with the origin and the result in one layout. */
    private void fetchAndAdd(
            long count, Datatype type, MemorySegment origin, MemorySegment result, long resultOffset, Datatype local) {
        TypeMap map = local.map();
        accumulator.getAccumulate(
                address, 0, count, type.map(), origin, 0, 2, map, result, resultOffset, 2, map, Op.SUM);
    }

    private void updateAndExpect(
            Random random, ModelElement element, Op op, ModelBuffer target, ModelBuffer origin, ModelBuffer result) {
        if (op == Op.NO_OP || random.nextBoolean()) {
            getAccumulate(target, origin, result, op);
            result.expect(target.data());
        } else {
            accumulate(target, origin, op);
        }
        target.expect(element.combine(target.data(), origin.data(), op));
    }

    private void accumulate(ModelBuffer target, ModelBuffer in, Op op) {
        accumulator.accumulate(
                target.address(), key(target), target.count, target.map, in.segment, in.offset, in.count, in.map, op);
    }

    private void getAccumulate(ModelBuffer target, ModelBuffer in, ModelBuffer out, Op op) {
        accumulator.getAccumulate(
                target.address(),
                key(target),
                target.count,
                target.map,
                in.segment,
                in.offset,
                in.count,
                in.map,
                out.segment,
                out.offset,
                out.count,
                out.map,
                op);
    }

    private static long key(ModelBuffer target) {
        return KEY + target.offset;
    }

    private ModelBuffer side(Random random, ModelElement element, int kind, ModelType type, long count) {
        return new ModelBuffer(random, arena, kind, type, count).fill(random, element);
    }

    private ModelBuffer writableSide(Random random, ModelElement element, int kind, int atLeastBytes) {
        while (true) {
            ModelType type = ModelType.random(random, element, random.nextInt(3));
            int count = Math.ceilDiv(atLeastBytes, Math.max(1, type.bytes().length));
            if (type.bytes().length > 0 && !ModelType.overlaps(type.bytes(count))) {
                return side(random, element, kind, type, count);
            }
        }
    }

    private static void assertAsExpected(String what, ModelBuffer... sides) {
        assertThat(Arrays.stream(sides).map(ModelBuffer::isAsExpected)).as(what).containsOnly(true);
    }
}
