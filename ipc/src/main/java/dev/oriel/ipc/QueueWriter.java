package dev.oriel.ipc;

import static dev.oriel.ipc.ChannelLayout.HEADER_BYTES;

import dev.oriel.internal.spi.ChannelWindow;

/**
 * Writes a ring that has one reader, and never overwrites what that has not read.
 *
 * <p>The header word at the tail is always zero. A commit zeroes the next record's header word, and then stores its own
 * with release: that store commits the record. So the reader polls the very cache line that brings it the message, it
 * never writes to the records, and the two share no tail counter.
 *
 * <p>A claim leaves no mark. A writer that dies before its commit has therefore sent nothing, and its successor finds
 * the tail by walking from the head to the first zero. Nobody ever takes a claim away, so a writer may pause for any
 * time.
 */
final class QueueWriter extends Ring.Writer {
    private long tail;
    /** How far this may write, by the head as last read. */
    private long limit;

    QueueWriter(ChannelWindow window, ChannelLayout layout, int index) {
        super(window, layout, index);
        limit = readLimit();
        tail = limit - capacity;
        for (long header; (header = getLongAcquire(offsetOf(tail))) != 0; ) {
            tail += ChannelLayout.span(ChannelLayout.lengthOf(header, bytesToEnd(tail)));
            if (tail >= limit) {
                throw ChannelLayout.damaged(header);
            }
        }
    }

    /** Pairs with the release of the head in {@link QueueReader}, which has then finished with all before it. */
    private long readLimit() {
        return getLongAcquire(start + ChannelLayout.HEAD_OFFSET) + capacity;
    }

    @Override
    long reserve(int length) {
        int span = ChannelLayout.span(HEADER_BYTES + length);
        int padding = paddingBefore(tail, span);
        long end = tail + padding + span + HEADER_BYTES;
        if (end > limit) {
            limit = readLimit();
            if (end > limit) {
                return FULL;
            }
        }
        if (padding != 0) {
            commit(ChannelLayout.PADDING, padding - HEADER_BYTES);
        }
        return offsetOf(tail) + HEADER_BYTES;
    }

    @Override
    void commit(int type, int length) {
        long record = offsetOf(tail);
        tail += ChannelLayout.span(HEADER_BYTES + length);
        putLong(offsetOf(tail), 0);
        putLongRelease(record, ChannelLayout.header(type, HEADER_BYTES + length)); // for QueueReader.read
    }
}
