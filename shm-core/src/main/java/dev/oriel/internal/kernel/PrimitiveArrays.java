package dev.oriel.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;

/** Copies ranges of a {@code double[]}, {@code float[]}, {@code long[]} or {@code int[]} without making a segment. */
public final class PrimitiveArrays {
    private PrimitiveArrays() {}

    /** Returns the bytes in a range, or refuses it. */
    public static long bytesIn(Object array, int index, int count, TypeMap element) {
        int length = Array.getLength(array);
        if (count < 0) {
            throw TypeMap.negativeCount(count);
        } else if (index < 0 || index > length - count) {
            throw new RmaException(
                    ErrorClass.BUFFER, count + " elements from index " + index + " do not fit an array of " + length);
        }
        return count * element.size();
    }

    /** Copies elements to an address. */
    public static void put(long address, Object array, int index, int count) {
        if (array instanceof double[] doubles) {
            MemorySegment.copy(doubles, index, Memory.ALL, JAVA_DOUBLE_UNALIGNED, address, count);
        } else if (array instanceof float[] floats) {
            MemorySegment.copy(floats, index, Memory.ALL, JAVA_FLOAT_UNALIGNED, address, count);
        } else if (array instanceof long[] longs) {
            MemorySegment.copy(longs, index, Memory.ALL, JAVA_LONG_UNALIGNED, address, count);
        } else {
            MemorySegment.copy((int[]) array, index, Memory.ALL, JAVA_INT_UNALIGNED, address, count);
        }
    }

    /** Copies elements from an address. */
    public static void get(long address, Object array, int index, int count) {
        if (array instanceof double[] doubles) {
            MemorySegment.copy(Memory.ALL, JAVA_DOUBLE_UNALIGNED, address, doubles, index, count);
        } else if (array instanceof float[] floats) {
            MemorySegment.copy(Memory.ALL, JAVA_FLOAT_UNALIGNED, address, floats, index, count);
        } else if (array instanceof long[] longs) {
            MemorySegment.copy(Memory.ALL, JAVA_LONG_UNALIGNED, address, longs, index, count);
        } else {
            MemorySegment.copy(Memory.ALL, JAVA_INT_UNALIGNED, address, (int[]) array, index, count);
        }
    }

    /** Returns a segment over the whole array. */
    public static MemorySegment segmentOf(Object array) {
        if (array instanceof double[] doubles) {
            return MemorySegment.ofArray(doubles);
        } else if (array instanceof float[] floats) {
            return MemorySegment.ofArray(floats);
        }
        return array instanceof long[] longs ? MemorySegment.ofArray(longs) : MemorySegment.ofArray((int[]) array);
    }
}
