package dev.oriel.ipc;

import dev.oriel.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.agrona.concurrent.AtomicBuffer;

/** Adds ordered and atomic accesses to a {@link SegmentBuffer}. Unlike Agrona's, they all refuse a misaligned index. */
final class AtomicSegmentBuffer extends SegmentBuffer implements AtomicBuffer {
    private static final VarHandle BYTE = ValueLayout.JAVA_BYTE.varHandle();
    private static final VarHandle SHORT = ValueLayout.JAVA_SHORT.varHandle();
    private static final VarHandle INT = ValueLayout.JAVA_INT.varHandle();
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

    AtomicSegmentBuffer(MemorySegment segment, Lifetime lifetime) {
        super(segment, lifetime);
        moveTo(0, Math.toIntExact(segment.byteSize()));
    }

    @Override
    public void verifyAlignment() {
        if (segment.address() % ALIGNMENT != 0) {
            throw new IllegalStateException("The buffer does not begin at a multiple of " + ALIGNMENT + " bytes");
        }
    }

    @Override
    public long getLongVolatile(int index) {
        return (long) LONG.getVolatile(segment, offsetOf(index, Long.BYTES));
    }

    @Override
    public void putLongVolatile(int index, long value) {
        LONG.setVolatile(segment, offsetOf(index, Long.BYTES), value);
    }

    @Override
    public long getLongAcquire(int index) {
        return (long) LONG.getAcquire(segment, offsetOf(index, Long.BYTES));
    }

    @Override
    public void putLongRelease(int index, long value) {
        LONG.setRelease(segment, offsetOf(index, Long.BYTES), value);
    }

    @Override
    public long getLongOpaque(int index) {
        return (long) LONG.getOpaque(segment, offsetOf(index, Long.BYTES));
    }

    @Override
    public void putLongOpaque(int index, long value) {
        LONG.setOpaque(segment, offsetOf(index, Long.BYTES), value);
    }

    @Override
    public void putLongOrdered(int index, long value) {
        putLongRelease(index, value);
    }

    @Override
    public long addLongOrdered(int index, long delta) {
        return addLongRelease(index, delta);
    }

    @Override
    public long addLongRelease(int index, long delta) {
        long old = getLong(index);
        putLongRelease(index, old + delta);
        return old;
    }

    @Override
    public long addLongOpaque(int index, long delta) {
        long old = getLong(index);
        putLongOpaque(index, old + delta);
        return old;
    }

    @Override
    public boolean compareAndSetLong(int index, long expected, long value) {
        return (boolean) LONG.compareAndSet(segment, offsetOf(index, Long.BYTES), expected, value);
    }

    @Override
    public long compareAndExchangeLong(int index, long expected, long value) {
        return (long) LONG.compareAndExchange(segment, offsetOf(index, Long.BYTES), expected, value);
    }

    @Override
    public long getAndSetLong(int index, long value) {
        return (long) LONG.getAndSet(segment, offsetOf(index, Long.BYTES), value);
    }

    @Override
    public long getAndAddLong(int index, long delta) {
        return (long) LONG.getAndAdd(segment, offsetOf(index, Long.BYTES), delta);
    }

    @Override
    public int getIntVolatile(int index) {
        return (int) INT.getVolatile(segment, offsetOf(index, Integer.BYTES));
    }

    @Override
    public void putIntVolatile(int index, int value) {
        INT.setVolatile(segment, offsetOf(index, Integer.BYTES), value);
    }

    @Override
    public int getIntAcquire(int index) {
        return (int) INT.getAcquire(segment, offsetOf(index, Integer.BYTES));
    }

    @Override
    public void putIntRelease(int index, int value) {
        INT.setRelease(segment, offsetOf(index, Integer.BYTES), value);
    }

    @Override
    public int getIntOpaque(int index) {
        return (int) INT.getOpaque(segment, offsetOf(index, Integer.BYTES));
    }

    @Override
    public void putIntOpaque(int index, int value) {
        INT.setOpaque(segment, offsetOf(index, Integer.BYTES), value);
    }

    @Override
    public void putIntOrdered(int index, int value) {
        putIntRelease(index, value);
    }

    @Override
    public int addIntOrdered(int index, int delta) {
        return addIntRelease(index, delta);
    }

    @Override
    public int addIntRelease(int index, int delta) {
        int old = getInt(index);
        putIntRelease(index, old + delta);
        return old;
    }

    @Override
    public int addIntOpaque(int index, int delta) {
        int old = getInt(index);
        putIntOpaque(index, old + delta);
        return old;
    }

    @Override
    public boolean compareAndSetInt(int index, int expected, int value) {
        return (boolean) INT.compareAndSet(segment, offsetOf(index, Integer.BYTES), expected, value);
    }

    @Override
    public int compareAndExchangeInt(int index, int expected, int value) {
        return (int) INT.compareAndExchange(segment, offsetOf(index, Integer.BYTES), expected, value);
    }

    @Override
    public int getAndSetInt(int index, int value) {
        return (int) INT.getAndSet(segment, offsetOf(index, Integer.BYTES), value);
    }

    @Override
    public int getAndAddInt(int index, int delta) {
        return (int) INT.getAndAdd(segment, offsetOf(index, Integer.BYTES), delta);
    }

    @Override
    public short getShortVolatile(int index) {
        return (short) SHORT.getVolatile(segment, offsetOf(index, Short.BYTES));
    }

    @Override
    public void putShortVolatile(int index, short value) {
        SHORT.setVolatile(segment, offsetOf(index, Short.BYTES), value);
    }

    @Override
    public byte getByteVolatile(int index) {
        return (byte) BYTE.getVolatile(segment, offsetOf(index, Byte.BYTES));
    }

    @Override
    public void putByteVolatile(int index, byte value) {
        BYTE.setVolatile(segment, offsetOf(index, Byte.BYTES), value);
    }

    @Override
    public char getCharVolatile(int index) {
        return (char) getShortVolatile(index);
    }

    @Override
    public void putCharVolatile(int index, char value) {
        putShortVolatile(index, (short) value);
    }
}
