package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.LINE_BYTES;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;

/**
 * Where one sender's ring lies, and what is in it. A <i>position</i> counts the bytes that have gone through the
 * records; its low bits are the place among them. Each of the first three rows is 128 bytes.
 *
 * <pre>
 * to one receiver, or fan-out      one to many
 * room bell                        -              the sender sleeps on it
 * head, express head               intent         it may write a capacity past the heads; has written below intent
 * bookmark, express bookmark,      latest + 1     what the receiver reads next, and the last message whose handler it
 *     begun                                       has begun, plus 1; the last committed record, 0 if none
 * capacity bytes of records
 * the express lane                                see ExpressLane
 *
 * record     header word: bits 32-63 type, -1 for padding; bits 0-31 length, with the header
 *            one to many only: sequence number, from 0
 *            payload, and a gap up to a multiple of 8 bytes
 * </pre>
 *
 * <p>Records are those of Agrona's rings. One never wraps: padding fills the end of the ring instead. {@link
 * QueueWriter} and {@link BroadcastWriter} name the stores that commit one.
 *
 * @param offset from the start of the memory that holds it
 */
record RingLayout(long offset, int capacity, boolean hasExpressLane) {
    static final int MIN_CAPACITY = 1 << 10;

    static final int HEADER_BYTES = RecordDescriptor.HEADER_LENGTH;
    static final int SEQUENCE_OFFSET = HEADER_BYTES;
    static final int BROADCAST_HEADER_BYTES = SEQUENCE_OFFSET + Long.BYTES;
    static final int PADDING = -1;

    static final int ROOM_BELL_OFFSET = 0;
    static final int HEAD_OFFSET = ROOM_BELL_OFFSET + LINE_BYTES;
    static final int BOOKMARK_OFFSET = HEAD_OFFSET + LINE_BYTES;
    static final int INTENT_OFFSET = HEAD_OFFSET;
    static final int LATEST_OFFSET = BOOKMARK_OFFSET;
    static final int RECORDS_OFFSET = BOOKMARK_OFFSET + LINE_BYTES;

    /** From a head or a bookmark to that of the express lane. */
    static final int TO_EXPRESS = Long.BYTES;
    /** From a bookmark to the word that says which message was last begun. */
    static final int TO_BEGUN = 2 * Long.BYTES;

    static long length(int capacity, boolean hasExpressLane) {
        return RECORDS_OFFSET + (long) capacity + (hasExpressLane ? ExpressLane.LENGTH : 0);
    }

    RingLayout movedBy(long bytes) {
        return new RingLayout(offset + bytes, capacity, hasExpressLane);
    }

    static boolean isCapacity(long bytes, int most) {
        return bytes >= MIN_CAPACITY && bytes <= most && Long.bitCount(bytes) == 1;
    }

    static int checkCapacity(long bytes, int most) {
        if (!isCapacity(bytes, most)) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "A ring's capacity must be a power of two from " + MIN_CAPACITY + " to " + most + " bytes, not "
                            + bytes);
        }
        return (int) bytes;
    }

    /** As in Agrona's rings, an eighth: padding then wastes little, and a subscriber finds the latest record whole. */
    static int maxMessageLength(int capacity) {
        return capacity / 8;
    }

    static long header(int type, int length) {
        return (long) type << Integer.SIZE | length;
    }

    static int typeOf(long header) {
        return (int) (header >> Integer.SIZE);
    }

    /** Returns the bytes that a record of that length takes up. */
    static int span(int length) {
        return (length + RecordDescriptor.ALIGNMENT - 1) & -RecordDescriptor.ALIGNMENT;
    }

    /** Returns the length in a header whose record has {@code room} bytes at most. */
    static int lengthOf(long header, int room) {
        int length = (int) header;
        if (length < HEADER_BYTES || length > room) {
            throw damaged(header);
        }
        return length;
    }

    static RmaException damaged(long header) {
        return new RmaException(
                ErrorClass.IO, "The channel's memory is damaged: a record begins with 0x" + Long.toHexString(header));
    }
}
