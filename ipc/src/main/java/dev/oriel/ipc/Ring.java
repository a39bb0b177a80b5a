package dev.oriel.ipc;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.spi.ChannelWindow;
import org.agrona.concurrent.MessageHandler;

/**
 * One sender's ring, as either end sees it. See {@link ChannelLayout}.
 *
 * <p>Its words are reached by address, inside the guard of the call. Payloads, which users see, go through a segment.
 */
abstract class Ring {

    final ChannelWindow window;
    final Lifetime lifetime;
    final long start;
    final int capacity;

    Ring(ChannelWindow window, ChannelLayout layout, int index) {
        this.window = window;
        lifetime = window.lifetime();

        start = layout.ringOffset(index);
        capacity = layout.capacity();
    }

    final long getLongAcquire(long offset) {
        return window.getLongAcquire(offset);
    }

    final void putLong(long offset, long value) {
        window.putLong(offset, value);
    }

    final void putLongRelease(long offset, long value) {
        window.putLongRelease(offset, value);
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
        private boolean inHandler;

        Reader(ChannelWindow window, ChannelLayout layout, int index) {
            super(window, layout, index);
        }

        /** Runs the handler on the message that the buffer covers. */
        final void handle(MessageHandler handler, int type, SegmentBuffer message) {
            window.traceMessage();
            inHandler = true;
            handler.onMessage(type, message, 0, message.capacity());
            inHandler = false;
        }

        /** Returns, once, whether the exception that has ended a read came from the handler. */
        final boolean hasHandlerThrown() {
            boolean thrown = inHandler;
            inHandler = false;
            return thrown;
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
