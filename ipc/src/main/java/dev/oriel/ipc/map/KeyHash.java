package dev.oriel.ipc.map;

import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.MemorySegment;

/**
 * The hash of a key. Stored maps depend on every bit of it, which is why it comes from no library. It folds 16 bytes at
 * a time with one wide multiplication. Both factors are masked by the map's seed, so no key makes one zero in all maps.
 */
final class KeyHash {
    /** The first bits of the fractions of the golden section and of pi. */
    private static final long GOLDEN = 0x9e37_79b9_7f4a_7c15L;

    private static final long PI = 0x243f_6a88_85a3_08d3L;

    private KeyHash() {}

    static long of(MemorySegment key, long seed) {
        long length = key.byteSize();
        long state = seed * GOLDEN;
        long first;
        long last;
        if (length >= Long.BYTES) {
            long at = 0;
            for (; length - at > 2 * Long.BYTES; at += 2 * Long.BYTES) {
                state += fold(word(key, at) ^ seed, word(key, at + Long.BYTES) ^ state);
            }
            first = word(key, Math.min(at, length - Long.BYTES));
            last = word(key, length - Long.BYTES);
        } else {
            first = 0;
            for (int at = 0; at < length; at++) {
                first = first << Byte.SIZE | Byte.toUnsignedLong((byte) Transfer.load(key, at, Byte.BYTES));
            }
            last = first;
        }
        return fold(fold(first ^ seed, last ^ state) + length * PI, GOLDEN);
    }

    private static long word(MemorySegment key, long offset) {
        return Transfer.load(key, offset, Long.BYTES);
    }

    private static long fold(long a, long b) {
        return (a * b) ^ Math.unsignedMultiplyHigh(a, b);
    }
}
