package dev.oriel.ipc;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.sys.Memory;
import org.agrona.concurrent.MessageHandler;

/**
 * One sender's ring, as either end sees it. See {@link RingLayout}.
 *
 * <p>Its control words are accessed by raw address, inside the calling method's lifetime guard. Payloads, which users
 * see, are accessed through a segment.
 */
abstract class Ring {
    final Attachment attachment;
    final Lifetime lifetime;
    /** The address of the attachment's memory, from which a payload's offset counts. */
    final long base;

    final long start;
    final int capacity;

    Ring(Attachment attachment, RingLayout layout) {
        this.attachment = attachment;
        lifetime = attachment.lifetime();
        base = attachment.memory().address();
        start = base + layout.offset();
        capacity = layout.capacity();
    }

    /** Returns the address of the record at a position. Whatever the position, it lies in the ring. */
    final long recordAt(long position) {
        return start + RingLayout.RECORDS_OFFSET + (position & (capacity - Long.BYTES));
    }

    /** Returns the address of the express lane's slot at a cursor. */
    final long slotAt(long cursor) {
        return start + RingLayout.RECORDS_OFFSET + capacity + ExpressLane.slotOffset(cursor);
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

        Writer(Attachment attachment, RingLayout layout) {
            super(attachment, layout);
        }

        /** Returns the offset of room for a payload, or {@link #FULL}. Until a commit, nothing has to be undone. */
        abstract long reserve(int length);

        /** Publishes the payload last reserved, or the start of it. */
        abstract void commit(int type, int length);
    }

    /** A receiver's end. It touches no shared memory before {@link #resume}. */
    abstract static class Reader extends Ring {
        /** The address of the words in which it keeps its place for a successor. */
        final long bookmark;

        private boolean resumed;
        private boolean inHandler;
        private long messagePosition;
        private long begunByPredecessor;

        Reader(Attachment attachment, RingLayout layout, long bookmark) {
            super(attachment, layout);
            this.bookmark = bookmark;
        }

        /** Goes to where the bookmark lies. */
        void resume() {
            begunByPredecessor = Memory.getLongAcquire(bookmark + RingLayout.TO_BEGUN);
            resumed = true;
        }

        final boolean hasResumed() {
            return resumed;
        }

        /** Runs the handler on the message that the buffer covers. */
        final void handle(MessageHandler handler, int type, SegmentBuffer message, long position) {
            attachment.traceMessage();
            messagePosition = position;
            Memory.putLongRelease(bookmark + RingLayout.TO_BEGUN, position + 1); // for a successor's resume
            inHandler = true;
            handler.onMessage(type, message, 0, message.capacity());
            inHandler = false;
        }

        /** Returns the position of the message that is being handled. */
        final long messagePosition() {
            return messagePosition;
        }

        /** Returns whether a predecessor had begun to handle that message. */
        final boolean isRedelivery() {
            return messagePosition + 1 == begunByPredecessor;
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
