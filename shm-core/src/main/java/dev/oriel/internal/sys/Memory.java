package dev.oriel.internal.sys;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Loads and stores at raw addresses. They go through one constant segment that spans the address space, so the JIT
 * folds its checks away. The caller must make sure that the range is mapped. Plain accesses may be misaligned; ordered
 * ones may not.
 */
public final class Memory {
    /** The whole address space: an offset in it is an address. */
    @SuppressWarnings("restricted")
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** A multiple of the page size: AArch64 kernels use 4, 16 or 64 KiB. */
    public static final long PAGE_BYTES = Platform.IS_AARCH64 ? 65536 : 4096;

    /** Words of different writers lie this far apart, since CPUs prefetch cache lines in pairs. */
    public static final int LINE_BYTES = 128;

    /** These masks change no valid address, but prove to the JIT that it is in range and aligned. */
    public static final long ADDRESS = (1L << 57) - 1;

    private static final long INT_ADDRESS = ADDRESS & -Integer.BYTES;
    private static final long LONG_ADDRESS = ADDRESS & -Long.BYTES;

    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle PLAIN_SHORT = ValueLayout.JAVA_SHORT_UNALIGNED.varHandle();
    private static final VarHandle PLAIN_INT = ValueLayout.JAVA_INT_UNALIGNED.varHandle();
    private static final VarHandle PLAIN_LONG = ValueLayout.JAVA_LONG_UNALIGNED.varHandle();
    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

    private Memory() {}

    /** Rounds up to a multiple of a power of two. */
    public static long alignUp(long value, long alignment) {
        return (value + alignment - 1) & -alignment;
    }

    public static void clear(long address, long bytes) {
        ALL.asSlice(address, bytes).fill((byte) 0);
    }

    public static byte getByte(long address) {
        return (byte) BYTE.get(ALL, address & ADDRESS);
    }

    public static void putByte(long address, byte value) {
        BYTE.set(ALL, address & ADDRESS, value);
    }

    public static short getShort(long address) {
        return (short) PLAIN_SHORT.get(ALL, address & ADDRESS);
    }

    public static void putShort(long address, short value) {
        PLAIN_SHORT.set(ALL, address & ADDRESS, value);
    }

    public static int getInt(long address) {
        return (int) PLAIN_INT.get(ALL, address & ADDRESS);
    }

    public static void putInt(long address, int value) {
        PLAIN_INT.set(ALL, address & ADDRESS, value);
    }

    public static long getLong(long address) {
        return (long) PLAIN_LONG.get(ALL, address & ADDRESS);
    }

    public static void putLong(long address, long value) {
        PLAIN_LONG.set(ALL, address & ADDRESS, value);
    }

    public static int getIntAcquire(long address) {
        return (int) INT.getAcquire(ALL, address & INT_ADDRESS);
    }

    public static int getIntVolatile(long address) {
        return (int) INT.getVolatile(ALL, address & INT_ADDRESS);
    }

    public static void putIntRelease(long address, int value) {
        INT.setRelease(ALL, address & INT_ADDRESS, value);
    }

    public static int getAndSetInt(long address, int value) {
        return (int) INT.getAndSet(ALL, address & INT_ADDRESS, value);
    }

    public static int getAndAddInt(long address, int delta) {
        return (int) INT.getAndAdd(ALL, address & INT_ADDRESS, delta);
    }

    public static boolean compareAndSetInt(long address, int expected, int value) {
        return (boolean) INT.compareAndSet(ALL, address & INT_ADDRESS, expected, value);
    }

    public static int compareAndExchangeInt(long address, int expected, int value) {
        return (int) INT.compareAndExchange(ALL, address & INT_ADDRESS, expected, value);
    }

    public static long getLongAcquire(long address) {
        return (long) LONG.getAcquire(ALL, address & LONG_ADDRESS);
    }

    public static long getLongVolatile(long address) {
        return (long) LONG.getVolatile(ALL, address & LONG_ADDRESS);
    }

    public static void putLongRelease(long address, long value) {
        LONG.setRelease(ALL, address & LONG_ADDRESS, value);
    }

    public static long getAndSetLong(long address, long value) {
        return (long) LONG.getAndSet(ALL, address & LONG_ADDRESS, value);
    }

    public static long getAndAddLong(long address, long delta) {
        return (long) LONG.getAndAdd(ALL, address & LONG_ADDRESS, delta);
    }

    public static boolean compareAndSetLong(long address, long expected, long value) {
        return (boolean) LONG.compareAndSet(ALL, address & LONG_ADDRESS, expected, value);
    }

    public static long compareAndExchangeLong(long address, long expected, long value) {
        return (long) LONG.compareAndExchange(ALL, address & LONG_ADDRESS, expected, value);
    }
}
