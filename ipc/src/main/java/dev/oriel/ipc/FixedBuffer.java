package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An Agrona buffer over native memory that users cannot re-wrap around other memory. It derives the accessors for other
 * types and byte orders from those for native integers. Agrona's own base class does the same, but through
 * {@code Unsafe}.
 */
abstract class FixedBuffer implements MutableDirectBuffer {
    @Override
    public short getShort(int index, ByteOrder order) {
        short value = getShort(index);
        return isNative(order) ? value : Short.reverseBytes(value);
    }

    @Override
    public void putShort(int index, short value, ByteOrder order) {
        putShort(index, isNative(order) ? value : Short.reverseBytes(value));
    }

    @Override
    public int getInt(int index, ByteOrder order) {
        int value = getInt(index);
        return isNative(order) ? value : Integer.reverseBytes(value);
    }

    @Override
    public void putInt(int index, int value, ByteOrder order) {
        putInt(index, isNative(order) ? value : Integer.reverseBytes(value));
    }

    @Override
    public long getLong(int index, ByteOrder order) {
        long value = getLong(index);
        return isNative(order) ? value : Long.reverseBytes(value);
    }

    @Override
    public void putLong(int index, long value, ByteOrder order) {
        putLong(index, isNative(order) ? value : Long.reverseBytes(value));
    }

    private static boolean isNative(ByteOrder order) {
        return order.equals(ByteOrder.nativeOrder());
    }

    @Override
    public char getChar(int index) {
        return (char) getShort(index);
    }

    @Override
    public void putChar(int index, char value) {
        putShort(index, (short) value);
    }

    @Override
    public char getChar(int index, ByteOrder order) {
        return (char) getShort(index, order);
    }

    @Override
    public void putChar(int index, char value, ByteOrder order) {
        putShort(index, (short) value, order);
    }

    @Override
    public float getFloat(int index) {
        return Float.intBitsToFloat(getInt(index));
    }

    @Override
    public void putFloat(int index, float value) {
        putInt(index, Float.floatToRawIntBits(value));
    }

    @Override
    public float getFloat(int index, ByteOrder order) {
        return Float.intBitsToFloat(getInt(index, order));
    }

    @Override
    public void putFloat(int index, float value, ByteOrder order) {
        putInt(index, Float.floatToRawIntBits(value), order);
    }

    @Override
    public double getDouble(int index) {
        return Double.longBitsToDouble(getLong(index));
    }

    @Override
    public void putDouble(int index, double value) {
        putLong(index, Double.doubleToRawLongBits(value));
    }

    @Override
    public double getDouble(int index, ByteOrder order) {
        return Double.longBitsToDouble(getLong(index, order));
    }

    @Override
    public void putDouble(int index, double value, ByteOrder order) {
        putLong(index, Double.doubleToRawLongBits(value), order);
    }

    @Override
    public void getBytes(int index, byte[] to) {
        getBytes(index, to, 0, to.length);
    }

    @Override
    public void getBytes(int index, ByteBuffer to, int length) {
        getBytes(index, to, to.position(), length);
        to.position(to.position() + length);
    }

    @Override
    public void putBytes(int index, byte[] from) {
        putBytes(index, from, 0, from.length);
    }

    @Override
    public void putBytes(int index, ByteBuffer from, int length) {
        putBytes(index, from, from.position(), length);
        from.position(from.position() + length);
    }

    @Override
    public void checkLimit(int limit) {
        boundsCheck(0, Math.max(0, limit));
    }

    @Override
    public boolean isExpandable() {
        return false;
    }

    @Override
    public byte @Nullable [] byteArray() {
        return null;
    }

    @Override
    public @Nullable ByteBuffer byteBuffer() {
        return null;
    }

    @Override
    public int wrapAdjustment() {
        return 0;
    }

    @Override
    public int compareTo(DirectBuffer other) {
        int common = Math.min(capacity(), other.capacity());
        for (int index = 0; index < common; index++) {
            int order = Byte.compare(getByte(index), other.getByte(index));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(capacity(), other.capacity());
    }

    @Override
    public void wrap(byte[] array) {
        throw cannotWrap();
    }

    @Override
    public void wrap(byte[] array, int offset, int length) {
        throw cannotWrap();
    }

    @Override
    public void wrap(ByteBuffer buffer) {
        throw cannotWrap();
    }

    @Override
    public void wrap(ByteBuffer buffer, int offset, int length) {
        throw cannotWrap();
    }

    @Override
    public void wrap(DirectBuffer buffer) {
        throw cannotWrap();
    }

    @Override
    public void wrap(DirectBuffer buffer, int offset, int length) {
        throw cannotWrap();
    }

    @Override
    public void wrap(long address, int length) {
        throw cannotWrap();
    }

    private static RmaException cannotWrap() {
        return new RmaException(ErrorClass.UNSUPPORTED_OPERATION, "A view of shared memory cannot wrap other memory");
    }
}
