package dev.oriel.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ShapedArrayTest {
    private static final Shape BOX = Shape.between(new long[] {-1, 0, 5}, new long[] {2, 2, 6});

    @Test
    void elementsLieInRowMajorOrder() {
        long expected = 0;
        for (long i = BOX.lower(0); i <= BOX.upper(0); i++) {
            for (long j = 0; j <= 2; j++) {
                for (long k = 5; k <= 6; k++) {
                    assertThat(BOX.offset(i, j, k)).isEqualTo(expected++);
                }
            }
        }
        assertThat(BOX.size()).isEqualTo(expected).isEqualTo(24);
        assertThat(Shape.of(2, 3, 4, 5).offset(1, 2, 3, 4)).isEqualTo(119);
        assertThat(Shape.of(1L << 31, 4).offset(1L << 30, 1)).isEqualTo((1L << 32) + 1);
    }

    @Test
    void everyPrimitiveIsStoredWhereTheShapeSays() {
        roundTrip(
                ValueLayout.JAVA_DOUBLE,
                1.5,
                a -> a.setDouble(1, 1.5),
                a -> a.getDouble(1),
                a -> a.setDouble(1, 2, 1.5),
                a -> a.getDouble(1, 2),
                a -> a.setDouble(1, 2, 3, 1.5),
                a -> a.getDouble(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_FLOAT,
                1.5f,
                a -> a.setFloat(1, 1.5f),
                a -> a.getFloat(1),
                a -> a.setFloat(1, 2, 1.5f),
                a -> a.getFloat(1, 2),
                a -> a.setFloat(1, 2, 3, 1.5f),
                a -> a.getFloat(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_LONG,
                1L << 40,
                a -> a.setLong(1, 1L << 40),
                a -> a.getLong(1),
                a -> a.setLong(1, 2, 1L << 40),
                a -> a.getLong(1, 2),
                a -> a.setLong(1, 2, 3, 1L << 40),
                a -> a.getLong(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_INT,
                70_000,
                a -> a.setInt(1, 70_000),
                a -> a.getInt(1),
                a -> a.setInt(1, 2, 70_000),
                a -> a.getInt(1, 2),
                a -> a.setInt(1, 2, 3, 70_000),
                a -> a.getInt(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_SHORT,
                (short) -3,
                a -> a.setShort(1, (short) -3),
                a -> a.getShort(1),
                a -> a.setShort(1, 2, (short) -3),
                a -> a.getShort(1, 2),
                a -> a.setShort(1, 2, 3, (short) -3),
                a -> a.getShort(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_CHAR,
                'x',
                a -> a.setChar(1, 'x'),
                a -> a.getChar(1),
                a -> a.setChar(1, 2, 'x'),
                a -> a.getChar(1, 2),
                a -> a.setChar(1, 2, 3, 'x'),
                a -> a.getChar(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_BYTE,
                (byte) -3,
                a -> a.setByte(1, (byte) -3),
                a -> a.getByte(1),
                a -> a.setByte(1, 2, (byte) -3),
                a -> a.getByte(1, 2),
                a -> a.setByte(1, 2, 3, (byte) -3),
                a -> a.getByte(1, 2, 3));
        roundTrip(
                ValueLayout.JAVA_BOOLEAN,
                true,
                a -> a.setBoolean(1, true),
                a -> a.getBoolean(1),
                a -> a.setBoolean(1, 2, true),
                a -> a.getBoolean(1, 2),
                a -> a.setBoolean(1, 2, 3, true),
                a -> a.getBoolean(1, 2, 3));
    }

    @Test
    void everyIndexIsHeldToItsOwnDimension() {
        ShapedArray array = ShapedArray.allocate(Arena.ofAuto(), ValueLayout.JAVA_INT, BOX);
        long[][] outside = {{-2, 0, 5}, {3, 0, 5}, {0, -1, 5}, {0, 3, 5}, {0, 0, 4}, {0, 0, 7}, {Long.MAX_VALUE, 0, 5}};
        for (long[] at : outside) {
            assertThat(errorOf(() -> array.getInt(at[0], at[1], at[2]))).isEqualTo(ErrorClass.RMA_RANGE);
        }
        assertThat(errorOf(() -> array.getInt(0, 0))).isEqualTo(ErrorClass.ARG);
        assertThat(errorOf(() -> array.getFloat(0, 0, 5))).isEqualTo(ErrorClass.TYPE);
    }

    @Test
    void impossibleArraysAreRefused() {
        MemorySegment small = MemorySegment.ofArray(new int[23]);
        assertThat(errorOf(() -> ShapedArray.of(small, ValueLayout.JAVA_INT, BOX)))
                .isEqualTo(ErrorClass.BUFFER);
        assertThat(errorOf(() -> ShapedArray.of(small, ValueLayout.ADDRESS, BOX)))
                .isEqualTo(ErrorClass.TYPE);
        assertThat(errorOf(() -> Shape.of(3, -1))).isEqualTo(ErrorClass.SIZE);
        assertThat(errorOf(() -> Shape.of(1L << 32, 1L << 32))).isEqualTo(ErrorClass.SIZE);
        assertThat(errorOf(() -> Shape.between(new long[] {0}, new long[] {Long.MAX_VALUE})))
                .isEqualTo(ErrorClass.SIZE);
    }

    private static void roundTrip(
            ValueLayout element,
            Object value,
            Consumer<ShapedArray> set1,
            Function<ShapedArray, Object> get1,
            Consumer<ShapedArray> set2,
            Function<ShapedArray, Object> get2,
            Consumer<ShapedArray> set3,
            Function<ShapedArray, Object> get3) {
        roundTrip(element, value, Shape.of(4), 1, set1, get1);
        roundTrip(element, value, Shape.of(4, 5), 7, set2, get2);
        roundTrip(element, value, Shape.of(4, 5, 6), 45, set3, get3);
    }

    private static void roundTrip(
            ValueLayout element,
            Object value,
            Shape shape,
            long offset,
            Consumer<ShapedArray> set,
            Function<ShapedArray, Object> get) {
        MemorySegment misaligned = MemorySegment.ofArray(new byte[1024]).asSlice(1);
        ShapedArray array = ShapedArray.of(misaligned, element, shape);
        set.accept(array);
        Object stored = element.withByteAlignment(1).varHandle().get(misaligned, offset * element.byteSize());
        assertThat(get.apply(array)).isEqualTo(value).isEqualTo(stored);
    }

    private static ErrorClass errorOf(Runnable call) {
        return catchThrowableOfType(RmaException.class, call::run).errorClass();
    }
}
