package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.getLongAcquire;
import static dev.oriel.internal.sys.Memory.putLong;
import static dev.oriel.internal.sys.Memory.putLongRelease;
import static dev.oriel.ipc.RingLayout.BROADCAST_HEADER_BYTES;

import dev.oriel.internal.spi.Attachment;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.agrona.concurrent.MessageHandler;

/** Reads what a {@link BroadcastWriter} writes. If the writer laps it, it skips to the latest message. */
final class BroadcastReader extends Ring.Reader {

    private final MemorySegment copy;
    private final SegmentBuffer message;
    private long position;
    private long expected;
    private long missed;

    BroadcastReader(Attachment attachment, RingLayout layout, long bookmarkOffset) {
        super(attachment, layout, attachment.memory().address() + bookmarkOffset);
        copy = Arena.ofAuto().allocate(RingLayout.maxMessageLength(capacity), Long.BYTES);
        message = new SegmentBuffer(copy, lifetime);
    }

    @Override
    void resume() {
        super.resume();
        position = getLongAcquire(bookmark);
        expected = getLongAcquire(bookmark + Long.BYTES);
    }

    /** Pairs with {@link BroadcastWriter#commit}. */
    private long latest() {
        return getLongAcquire(start + RingLayout.LATEST_OFFSET) - 1;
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
            long record = recordAt(position);
            long header = getLongAcquire(record);
            long sequence = getLongAcquire(recordAt(position + RingLayout.SEQUENCE_OFFSET));
            int length = (int) header - BROADCAST_HEADER_BYTES;
            boolean padding = RingLayout.typeOf(header) == RingLayout.PADDING;
            boolean plausible = length >= 0 && length <= copy.byteSize() && (int) header <= bytesToEnd(position);
            if (plausible && !padding) {
                copyOut(record + BROADCAST_HEADER_BYTES - base, length);
            }
            if (!isIntact()) {
                latest = catchUp(header);
            } else if (padding) {
                position += bytesToEnd(position);
            } else if (plausible) {
                long at = position;
                position += RingLayout.span((int) header);
                if (sequence >= expected) { // else a predecessor died between the two stores of its bookmark
                    count++;
                    deliver(handler, RingLayout.typeOf(header), length, sequence, at);
                }
            } else {
                throw RingLayout.damaged(header);
            }
        }
        return count;
    }

    private void copyOut(long payload, int length) {
        try {
            MemorySegment.copy(attachment.memory(), payload, copy, 0, length);
        } catch (IllegalStateException e) {
            lifetime.checkOpen();
            throw e;
        }
    }

    /** Returns whether all that was just read at the position is what had been committed there. */
    private boolean isIntact() {
        VarHandle.loadLoadFence(); // pairs with the fence in BroadcastWriter.reserve
        long intent = getLongAcquire(start + RingLayout.INTENT_OFFSET);
        lifetime.checkOpen();
        return intent <= position + capacity;
    }

    private long catchUp(long header) {
        long latest = latest();
        lifetime.checkOpen();
        if (latest <= position) { // no claim reaches round to the latest record
            throw RingLayout.damaged(header);
        }
        position = latest;
        return latest;
    }

    private void deliver(MessageHandler handler, int type, int length, long sequence, long at) {
        missed += sequence - expected;
        expected = sequence + 1;
        message.moveTo(0, length);
        try {
            handle(handler, type, message, at);
        } finally {
            message.moveTo(0, 0);
            if (!lifetime.isClosed()) {
                putLong(bookmark + Long.BYTES, expected);
                putLongRelease(bookmark, position);
            }
        }
    }
}
