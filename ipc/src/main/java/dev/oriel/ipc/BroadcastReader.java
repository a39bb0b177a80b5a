package dev.oriel.ipc;

import static dev.oriel.ipc.ChannelLayout.BROADCAST_HEADER_BYTES;

import dev.oriel.internal.spi.ChannelWindow;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.agrona.concurrent.MessageHandler;

/** Reads what a {@link BroadcastWriter} writes. Once overtaken, it goes on from the latest message. */
final class BroadcastReader extends Ring.Reader {
    private final long bookmark;
    private final MemorySegment copy;
    private final SegmentBuffer message;
    private long position;
    private long expected;
    private long missed;

    BroadcastReader(ChannelWindow window, ChannelLayout layout, int rank) {
        super(window, layout, 0);
        bookmark = layout.subscriberOffset(rank);
        copy = Arena.ofAuto().allocate(ChannelLayout.maxMessageLength(capacity), Long.BYTES);
        message = new SegmentBuffer(copy, window.lifetime());
        position = getLongAcquire(bookmark);
        expected = getLongAcquire(bookmark + Long.BYTES);
    }

    /** Pairs with {@link BroadcastWriter#commit}. */
    private long latest() {
        return getLongAcquire(start + ChannelLayout.LATEST_OFFSET) - 1;
    }

    @Override
    boolean isDrained() {
        return position > latest();
    }

    @Override
    long missed() {
        return missed;
    }

    @Override
    int read(MessageHandler handler, int limit) {
        long latest = latest();
        int count = 0;
        while (count < limit && position <= latest && !lifetime.isClosed()) {
            long record = offsetOf(position);
            long header = getLongAcquire(record);
            long sequence = getLongAcquire(offsetOf(position + ChannelLayout.SEQUENCE_OFFSET));
            int length = (int) header - BROADCAST_HEADER_BYTES;
            boolean padding = ChannelLayout.typeOf(header) == ChannelLayout.PADDING;
            boolean plausible = length >= 0 && length <= copy.byteSize() && (int) header <= bytesToEnd(position);
            if (plausible && !padding) {
                copyOut(record + BROADCAST_HEADER_BYTES, length);
            }
            if (!isIntact()) {
                latest = catchUp(header);
            } else if (padding) {
                position += bytesToEnd(position);
            } else if (plausible) {
                position += ChannelLayout.span((int) header);
                if (sequence >= expected) { // else a predecessor died between the two stores of its bookmark
                    count++;
                    deliver(handler, ChannelLayout.typeOf(header), length, sequence);
                }
            } else {
                throw ChannelLayout.damaged(header);
            }
        }
        return count;
    }

    private void copyOut(long payload, int length) {
        try {
            MemorySegment.copy(window.memory(), payload, copy, 0, length);
        } catch (IllegalStateException e) {
            lifetime.checkOpen();
            throw e;
        }
    }

    /** Returns whether all that was just read at the position is what had been committed there. */
    private boolean isIntact() {
        VarHandle.loadLoadFence(); // pairs with the fence in BroadcastWriter.reserve
        long intent = getLongAcquire(start + ChannelLayout.INTENT_OFFSET);
        lifetime.checkOpen();
        return intent <= position + capacity;
    }

    private long catchUp(long header) {
        long latest = latest();
        lifetime.checkOpen();
        if (latest <= position) { // no claim reaches round to the latest record
            throw ChannelLayout.damaged(header);
        }
        position = latest;
        return latest;
    }

    private void deliver(MessageHandler handler, int type, int length, long sequence) {
        missed += sequence - expected;
        expected = sequence + 1;
        message.moveTo(0, length);
        try {
            handle(handler, type, message);
        } finally {
            message.moveTo(0, 0);
            if (!lifetime.isClosed()) {
                putLong(bookmark + Long.BYTES, expected);
                putLongRelease(bookmark, position);
            }
        }
    }
}
