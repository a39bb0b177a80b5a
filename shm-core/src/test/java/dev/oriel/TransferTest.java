package dev.oriel;

import static dev.oriel.Datatype.DOUBLE;
import static dev.oriel.Datatype.INT;
import static dev.oriel.DatatypeTest.assertRefused;
import static dev.oriel.DatatypeTest.longs;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TransferTest {
    @AutoClose
    private final Arena arena = Arena.ofConfined();

    private final MemorySegment window = arena.allocate(256, 8);
    private final MemorySegment ones = arena.allocate(256, 8).fill((byte) 1);

    @Test
    void randomLayoutsMoveAsTheModelSaysOrAreRefusedUntouched() {
        int moved = 0;
        for (int seed = 0; seed < 2500; seed++) {
            Random random = new Random(seed);
            ModelElement element = ModelElement.ALL.get(seed % ModelElement.ALL.size());
            ModelBuffer target = side(random, element, ModelBuffer.NATIVE);
            ModelBuffer origin = side(random, element, random.nextInt(ModelBuffer.KINDS));
            boolean put = (target.offsets.length >= origin.offsets.length) == (random.nextInt(10) > 0);
            ModelBuffer sender = put ? origin : target;
            ModelBuffer receiver = put ? target : origin;
            if (sender.offsets.length > receiver.offsets.length) {
                assertRefused(ErrorClass.TRUNCATE, () -> move(put, target, origin));
            } else if (sender.offsets.length > 0 && ModelType.overlaps(receiver.offsets)) {
                assertRefused(ErrorClass.TYPE, () -> move(put, target, origin));
            } else {
                move(put, target, origin);
                receiver.expect(sender.data());
                moved++;
            }
            assertThat(target.isAsExpected() && origin.isAsExpected())
                    .as("seed %d", seed)
                    .isTrue();
        }
        assertThat(moved).isGreaterThan(1000);
    }

    @Test
    void aResizedColumnTransposes() {
        Datatype column = Datatype.resized(Datatype.vector(3, 1, 2, DOUBLE), 0, 8);
        MemorySegment rows = MemorySegment.ofArray(new double[] {1, 2, 3, 4, 5, 6});
        Transfer.put(window.address(), 2, column.map(), rows, 0, 6, DOUBLE.map());
        assertThat(window.asSlice(0, 48).toArray(JAVA_DOUBLE)).containsExactly(1, 4, 2, 5, 3, 6);
        assertRefused(ErrorClass.TYPE, () -> put(3, column, 1, DOUBLE));
        put(2, column, 1, DOUBLE);
    }

    @Test
    void hugeRegularLayoutsAreJudgedWithoutWalkingThem() {
        long side = 1 << 25;
        Datatype column = Datatype.resized(Datatype.vector(side, 1, side, DOUBLE), 0, 8);
        put(side, column, 1, DOUBLE);
        assertThat(window.get(JAVA_BYTE, 0)).isOne();
        assertRefused(ErrorClass.TYPE, () -> put(side + 1, column, 1, DOUBLE));
    }

    @Test
    void mixedElementSequencesMustMatch() {
        Datatype doubleInt = Datatype.struct(longs(1, 1), longs(4, 0), new Datatype[] {DOUBLE, INT});
        Datatype intDouble = Datatype.struct(longs(1, 1), longs(0, 4), new Datatype[] {INT, DOUBLE});
        Datatype longer = Datatype.struct(longs(2, 1), longs(0, 32), new Datatype[] {doubleInt, DOUBLE});
        assertRefused(ErrorClass.TYPE, () -> put(2, doubleInt, 2, intDouble));
        assertRefused(ErrorClass.TYPE, () -> put(2, longer, 3, doubleInt));
        assertRefused(ErrorClass.TYPE, () -> put(1, Datatype.LONG, 1, DOUBLE));
        assertRefused(ErrorClass.TYPE, () -> put(8, Datatype.BYTE, 1, DOUBLE));
        assertRefused(ErrorClass.TRUNCATE, () -> put(2, doubleInt, 1, longer));
        assertThat(window.toArray(JAVA_BYTE)).containsOnly(0);
        put(3, doubleInt, 1, longer);
        put(3, doubleInt, 3, Datatype.DOUBLE_INT);
        put(2, INT, 1, Datatype.INT_INT);
        assertThat(window.asSlice(0, 12).toArray(JAVA_BYTE)).containsOnly(1);
    }

    @Test
    void bytesMoveForEveryKindOfSegmentAndLength() {
        for (int kind = 0; kind < ModelBuffer.KINDS; kind++) {
            for (int bytes = 1; bytes < 200; bytes++) {
                byte[] data = new byte[bytes];
                new Random(bytes).nextBytes(data);
                MemorySegment from = ModelBuffer.allocate(arena, kind, 256);
                MemorySegment to = ModelBuffer.allocate(arena, kind, 256);
                MemorySegment.copy(data, 0, from, JAVA_BYTE, 3, bytes);
                Transfer.put(window.address() + 1, from.asReadOnly(), 3, bytes);
                Transfer.get(window.address() + 1, to, 3, bytes);
                assertThat(to.mismatch(from)).isEqualTo(-1);
                assertThat(window.asSlice(1, bytes + 1).toArray(JAVA_BYTE)).isEqualTo(Arrays.copyOf(data, bytes + 1));
            }
            window.fill((byte) 0);
        }
    }

    @Test
    void unusableBuffersAreRefusedBeforeTheFirstStore() {
        MemorySegment closed;
        try (Arena gone = Arena.ofConfined()) {
            closed = gone.allocate(256);
        }
        MemorySegment foreign = CompletableFuture.supplyAsync(
                        () -> Arena.ofConfined().allocate(256))
                .join();
        Datatype strided = Datatype.vector(2, 1, 2, INT);
        long address = window.address();
        for (MemorySegment bad : Arrays.asList(closed, foreign, ones.asSlice(0, 7), MemorySegment.NULL, null)) {
            for (long bytes : List.of(8L, 9L, 200L)) {
                assertRefused(ErrorClass.BUFFER, () -> Transfer.put(address, bad, 0, bytes));
                assertRefused(ErrorClass.BUFFER, () -> Transfer.get(address, bad, 0, bytes));
            }
            assertRefused(ErrorClass.BUFFER, () -> Transfer.put(address, 2, INT.map(), bad, 0, 1, strided.map()));
            assertRefused(ErrorClass.BUFFER, () -> Transfer.get(address, 2, INT.map(), bad, 0, 1, strided.map()));
            Transfer.put(address, bad, 0, 0);
            Transfer.get(address, 0, INT.map(), bad, 0, 1, strided.map());
        }
        for (long offset : List.of(-1L, 249L, Long.MAX_VALUE, Long.MIN_VALUE)) {
            assertRefused(ErrorClass.BUFFER, () -> Transfer.put(address, ones, offset, 8));
            assertRefused(ErrorClass.BUFFER, () -> Transfer.put(address, 2, INT.map(), ones, offset, 1, strided.map()));
        }
        assertRefused(ErrorClass.BUFFER, () -> Transfer.get(address, ones.asReadOnly(), 0, 8));
        assertRefused(ErrorClass.BUFFER, () -> put(2, INT, 1, Datatype.vector(2, 1, -1, INT)));
        assertRefused(ErrorClass.COUNT, () -> Transfer.put(address, ones, 0, -1));
        assertThat(window.toArray(JAVA_BYTE)).containsOnly(0);
        assertThat(ones.toArray(JAVA_BYTE)).containsOnly(1);
    }

    private void put(long targetCount, Datatype targetType, long originCount, Datatype originType) {
        Transfer.put(window.address(), targetCount, targetType.map(), ones, 0, originCount, originType.map());
    }

    private ModelBuffer side(Random random, ModelElement element, int kind) {
        ModelType type = ModelType.random(random, element, random.nextInt(4));
        return new ModelBuffer(random, arena, kind, type, 1 + random.nextInt(3));
    }

    private static void move(boolean put, ModelBuffer target, ModelBuffer origin) {
        long address = target.address();
        if (put) {
            Transfer.put(address, target.count, target.map, origin.segment, origin.offset, origin.count, origin.map);
        } else {
            Transfer.get(address, target.count, target.map, origin.segment, origin.offset, origin.count, origin.map);
        }
    }
}
