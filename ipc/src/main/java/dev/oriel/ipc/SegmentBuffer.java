package dev.oriel.ipc;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.oriel.internal.memory.Lifetime;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An Agrona buffer over a movable range of a native segment. Every access goes through the segment, so that one after a
 * close throws, and none needs {@code Unsafe}. Bounds are checked even if Agrona's bounds checks are disabled.
 */
class SegmentBuffer extends TextBuffer {
    final MemorySegment segment;
    private final Lifetime lifetime;
    /** Keeps the memory mapped for Agrona's own buffers, once they have asked for its address to copy from. */
    private Lifetime.@Nullable Guard addressGuard;

    private long base;
    private int capacity;

    /** Creates an empty buffer. */
    SegmentBuffer(MemorySegment segment, Lifetime lifetime) {
        this.segment = segment;
        this.lifetime = lifetime;
    }

    final void moveTo(long offset, int length) {
        base = offset;
        capacity = length;
        if (addressGuard != null) {
            addressGuard = null;
        }
    }

    /** Returns where a range of this buffer lies in the segment. */
    final long offsetOf(int index, int length) {
        if ((index | length) < 0 || length > capacity - index) {
            throw outOfBounds(index, length);
        }
        return base + index;
    }

    private IndexOutOfBoundsException outOfBounds(int index, int length) {
        return new IndexOutOfBoundsException(
                length + " bytes at index " + index + " lie outside a buffer of " + capacity + " bytes");
    }

    @Override
    public int capacity() {
        return capacity;
    }

    @Override
    public void boundsCheck(int index, int length) {
        offsetOf(index, length);
    }

    @Override
    public long addressOffset() {
        Lifetime.Guard guard = lifetime.tryEnter();
        if (guard == null) {
            throw new IllegalStateException("Already closed");
        }
        addressGuard = guard;
        return segment.address() + base;
    }

    @Override
    public byte getByte(int index) {
        return segment.get(JAVA_BYTE, offsetOf(index, Byte.BYTES));
    }

    @Override
    public void putByte(int index, byte value) {
        segment.set(JAVA_BYTE, offsetOf(index, Byte.BYTES), value);
    }

    @Override
    public short getShort(int index) {
        return segment.get(JAVA_SHORT_UNALIGNED, offsetOf(index, Short.BYTES));
    }

    @Override
    public void putShort(int index, short value) {
        segment.set(JAVA_SHORT_UNALIGNED, offsetOf(index, Short.BYTES), value);
    }

    @Override
    public int getInt(int index) {
        return segment.get(JAVA_INT_UNALIGNED, offsetOf(index, Integer.BYTES));
    }

    @Override
    public void putInt(int index, int value) {
        segment.set(JAVA_INT_UNALIGNED, offsetOf(index, Integer.BYTES), value);
    }

    @Override
    public long getLong(int index) {
        return segment.get(JAVA_LONG_UNALIGNED, offsetOf(index, Long.BYTES));
    }

    @Override
    public void putLong(int index, long value) {
        segment.set(JAVA_LONG_UNALIGNED, offsetOf(index, Long.BYTES), value);
    }

    @Override
    public void setMemory(int index, int length, byte value) {
        segment.asSlice(offsetOf(index, length), length).fill(value);
    }

    @Override
    public void getBytes(int index, byte[] to, int offset, int length) {
        MemorySegment.copy(segment, JAVA_BYTE, offsetOf(index, length), to, offset, length);
    }

    @Override
    public void putBytes(int index, byte[] from, int offset, int length) {
        MemorySegment.copy(from, offset, segment, JAVA_BYTE, offsetOf(index, length), length);
    }

    @Override
    public void getBytes(int index, ByteBuffer to, int offset, int length) {
        MemorySegment.copy(segment, offsetOf(index, length), whole(to), offset, length);
    }

    @Override
    public void putBytes(int index, ByteBuffer from, int offset, int length) {
        MemorySegment.copy(whole(from), offset, segment, offsetOf(index, length), length);
    }

    /** Agrona's offsets ignore a byte buffer's position and limit. */
    private static MemorySegment whole(ByteBuffer buffer) {
        return MemorySegment.ofBuffer(buffer.duplicate().clear());
    }

    @Override
    public void getBytes(int index, MutableDirectBuffer to, int offset, int length) {
        boundsCheck(index, length);
        if (to instanceof SegmentBuffer) {
            to.putBytes(offset, this, index, length);
            return;
        }
        if (!to.isExpandable()) {
            Objects.checkFromIndexSize(offset, length, to.capacity());
        }
        copy(this, index, to, offset, length);
    }

    @Override
    public void putBytes(int index, DirectBuffer from, int offset, int length) {
        long target = offsetOf(index, length);
        if (from instanceof SegmentBuffer other) {
            MemorySegment.copy(other.segment, other.offsetOf(offset, length), segment, target, length);
        } else {
            Objects.checkFromIndexSize(offset, length, from.capacity());
            copy(from, offset, this, index, length);
        }
    }

    /** Copies through the interface, since the other buffer's address cannot be trusted. */
    private static void copy(DirectBuffer from, int fromIndex, MutableDirectBuffer to, int toIndex, int length) {
        int done = 0;
        for (; done <= length - Long.BYTES; done += Long.BYTES) {
            to.putLong(toIndex + done, from.getLong(fromIndex + done));
        }
        for (; done < length; done++) {
            to.putByte(toIndex + done, from.getByte(fromIndex + done));
        }
    }
}
