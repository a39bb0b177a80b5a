package dev.oriel.internal.kernel;

import dev.oriel.internal.sys.Memory;
import java.util.function.LongBinaryOperator;

/** Words of 1, 2, 4 or 8 bytes at raw addresses, held sign-extended in a {@code long}. */
final class Words {
    private Words() {}

    static boolean isAligned(long address, int width) {
        return (address & (width - 1)) == 0;
    }

    static long load(long address, int width) {
        return switch (width) {
            case Long.BYTES -> Memory.getLong(address);
            case Integer.BYTES -> Memory.getInt(address);
            case Short.BYTES -> Memory.getShort(address);
            default -> Memory.getByte(address);
        };
    }

    static void store(long address, int width, long word) {
        switch (width) {
            case Long.BYTES -> Memory.putLong(address, word);
            case Integer.BYTES -> Memory.putInt(address, (int) word);
            case Short.BYTES -> Memory.putShort(address, (short) word);
            default -> Memory.putByte(address, (byte) word);
        }
    }

    /** Loads an aligned word with volatile semantics. */
    static long loadVolatile(long address, int width) {
        if (width == Long.BYTES) {
            return Memory.getLongVolatile(address);
        }
        return extract(Memory.getIntVolatile(address & -Integer.BYTES), address, width);
    }

    /** Replaces an aligned word if it is as expected, and returns what it was. */
    static long compareAndExchange(long address, int width, long expected, long word) {
        if (width == Long.BYTES) {
            return Memory.compareAndExchangeLong(address, expected, word);
        }
        if (width == Integer.BYTES) {
            return Memory.compareAndExchangeInt(address, (int) expected, (int) word);
        }
        // There is no narrower exchange. The neighbours in the enclosing int are written back only if unchanged.
        long enclosing = address & -Integer.BYTES;
        int shift = shift(address);
        int mask = ((1 << (width * Byte.SIZE)) - 1) << shift;
        while (true) {
            int seen = Memory.getIntVolatile(enclosing);
            long prior = extract(seen, address, width);
            int next = (seen & ~mask) | (((int) word << shift) & mask);
            if (prior != expected || Memory.compareAndSetInt(enclosing, seen, next)) {
                return prior;
            }
        }
    }

    /** Atomically combines an operand into an aligned word, and returns what that was. */
    static long getAndUpdate(long address, int width, long operand, LongBinaryOperator function) {
        long prior = loadVolatile(address, width);
        while (true) {
            long seen = compareAndExchange(address, width, prior, function.applyAsLong(prior, operand));
            if (seen == prior) {
                return prior;
            }
            prior = seen;
        }
    }

    private static long extract(int enclosing, long address, int width) {
        int unused = Integer.SIZE - width * Byte.SIZE;
        int word = (enclosing << (unused - shift(address))) >> unused;
        return word;
    }

    /** Both supported platforms are little-endian. */
    private static int shift(long address) {
        return (int) (address & (Integer.BYTES - 1)) * Byte.SIZE;
    }
}
