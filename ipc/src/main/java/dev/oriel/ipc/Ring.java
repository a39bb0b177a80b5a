package dev.oriel.ipc;

import dev.oriel.internal.spi.ChannelWindow;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.agrona.concurrent.MessageHandler;

/**
 * One sender's ring, as either end sees it. See {@link ChannelLayout}.
 *
 * <p>Its words are reached through the window's segment, and never by address. Another thread may close this end in the
 * middle of a call and open it again at the same address, where a late store would wreck the successor's records.
 */
abstract class Ring {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    final MemorySegment memory;
    final ChannelWindow window;
    final long start;
    final int capacity;

    Ring(ChannelWindow window, ChannelLayout layout, int index) {
        this.window = window;
        memory = window.memory();
        start = layout.ringOffset(index);
        capacity = layout.capacity();
    }

    final long getLongAcquire(long offset) {
        try {
            return (long) WORD.getAcquire(memory, offset);
        } catch (IllegalStateException e) {
            throw closed(e);
        }
    }

    final void putLong(long offset, long value) {
        try {
            WORD.set(memory, offset, value);
        } catch (IllegalStateException e) {
            throw closed(e);
        }
    }

    final void putLongRelease(long offset, long value) {
        try {
            WORD.setRelease(memory, offset, value);
        } catch (IllegalStateException e) {
            throw closed(e);
        }
    }

    /** Prefers the window's own words for a close to the segment's. */
    final IllegalStateException closed(IllegalStateException fromSegment) {
        window.checkOpen();
        return fromSegment;
    }

    /** Returns the offset in the window of the record at a position. Whatever the position, it lies in the ring. */
    final long offsetOf(long position) {
        return start + ChannelLayout.RECORDS_OFFSET + (position & (capacity - Long.BYTES));
    }

    final int bytesToEnd(long position) {
        return capacity - (int) (position & (capacity - Long.BYTES));
    }

    /** Returns the bytes of padding that must come before a record of that span. */
    final int paddingBefore(long position, int span) {
        int toEnd = bytesToEnd(position);
        return span > toEnd ? toEnd : 0;
    }

    /** The sender's end. */
    abstract static class Writer extends Ring {
        static final long FULL = -1;

        Writer(ChannelWindow window, ChannelLayout layout, int index) {
            super(window, layout, index);
        }

        /** Returns the offset of room for a payload, or {@link #FULL}. Until a commit, nothing has to be undone. */
        abstract long reserve(int length);

        /** Publishes the payload last reserved, or the start of it. */
        abstract void commit(int type, int length);
    }

    /** A receiver's end. */
    abstract static class Reader extends Ring {
        Reader(ChannelWindow window, ChannelLayout layout, int index) {
            super(window, layout, index);
        }

        /** Returns whether every committed record has been read. */
        abstract boolean isDrained();

        /** Delivers up to {@code limit} messages, and returns how many. */
        abstract int read(MessageHandler handler, int limit);

        /** Returns how many messages were overwritten before they could be read. */
        long missed() {
            return 0;
        }
    }
}
