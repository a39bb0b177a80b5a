package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.ChannelWindow;
import org.agrona.concurrent.ringbuffer.RecordDescriptor;

/**
 * Where things lie in a channel's window. Each row of the diagram but the last is 128 bytes and has one writer, bells
 * aside. A <i>position</i> counts the bytes that have gone through a ring; its low bits are the place in the ring.
 *
 * <pre>
 * message bell                                   receivers sleep on it
 * one to many only, for each rank of the job:
 *     bookmark: position, sequence number        what that subscriber reads next
 * for each sender, a ring:
 *     to one receiver     to many
 *     room bell           -                      the sender sleeps on it
 *     head                intent                 the sender may write up to head + capacity; has written below intent
 *     bookmark            latest + 1             what the receiver reads next; the last committed record, 0 if none
 *     capacity bytes of records
 *
 * record     header word: bits 32-63 type, -1 for padding; bits 0-31 length, with the header
 *            one to many only: sequence number, from 0
 *            payload, and a gap up to a multiple of 8 bytes
 * </pre>
 *
 * <p>Records are those of Agrona's rings. One never wraps: padding fills the end of the ring instead. {@link
 * QueueWriter} and {@link BroadcastWriter} name the stores that commit one.
 */
record ChannelLayout(int capacity, int rings, int subscribers) {
    /** Part of the window's schema number, so that ranks with another layout are refused. */
    static final int VERSION = 1;

    static final int HEADER_BYTES = RecordDescriptor.HEADER_LENGTH;
    static final int SEQUENCE_OFFSET = HEADER_BYTES;
    static final int BROADCAST_HEADER_BYTES = SEQUENCE_OFFSET + Long.BYTES;
    static final int PADDING = -1;

    static final long MESSAGE_BELL_OFFSET = 0;

    static final int ROOM_BELL_OFFSET = 0;
    static final int HEAD_OFFSET = ROOM_BELL_OFFSET + ChannelWindow.LINE_BYTES;
    static final int BOOKMARK_OFFSET = HEAD_OFFSET + ChannelWindow.LINE_BYTES;
    static final int INTENT_OFFSET = HEAD_OFFSET;
    static final int LATEST_OFFSET = BOOKMARK_OFFSET;
    static final int RECORDS_OFFSET = BOOKMARK_OFFSET + ChannelWindow.LINE_BYTES;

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

    /** Returns the length in a header that was found with {@code room} bytes up to the end of its ring. */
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

    /** As in Agrona's rings, an eighth: padding then wastes little, and a subscriber finds the latest record whole. */
    static int maxMessageLength(int capacity) {
        return capacity / 8;
    }

    long subscriberOffset(int rank) {
        return MESSAGE_BELL_OFFSET + (1L + rank) * ChannelWindow.LINE_BYTES;
    }

    long ringOffset(int ring) {
        return subscriberOffset(subscribers) + (long) ring * (RECORDS_OFFSET + capacity);
    }

    long bytes() {
        return ringOffset(rings);
    }
}
