package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.getLongAcquire;
import static dev.oriel.internal.sys.Memory.putLongRelease;
import static dev.oriel.ipc.RingLayout.HEADER_BYTES;
import static dev.oriel.ipc.RingLayout.TO_EXPRESS;

import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import java.lang.foreign.MemorySegment;
import org.agrona.concurrent.MessageHandler;

/**
 * Reads what a {@link QueueWriter} writes, in place. It stores its position twice. The <i>bookmarks</i> are updated
 * after every message, and let a restarted reader resume. The <i>heads</i> tell the writer how much room it has. They
 * are updated only once per batch, because a waiting writer contends for their cache line.
 */
final class QueueReader extends Ring.Reader {
    private final SegmentBuffer message;
    private final long heads;
    private final boolean hasExpressLane;
    private long position;
    private long cursor;

    private QueueReader(Attachment attachment, RingLayout layout, long headsOffset, MemorySegment payloads) {
        super(attachment, layout, attachment.memory().address() + headsOffset + Memory.LINE_BYTES);
        heads = base + headsOffset;
        hasExpressLane = layout.hasExpressLane();
        message = new SegmentBuffer(payloads, lifetime);
    }

    /** Returns the ring's only reader. */
    static QueueReader sole(Attachment attachment, RingLayout layout) {
        return new QueueReader(attachment, layout, layout.offset() + RingLayout.HEAD_OFFSET, attachment.memory());
    }

    /** Returns one of several readers. They read the same bytes, so none may change them. */
    static QueueReader subscriber(Attachment attachment, RingLayout layout, long headsOffset) {
        return new QueueReader(
                attachment, layout, headsOffset, attachment.memory().asReadOnly());
    }

    @Override
    void resume() {
        super.resume();
        position = getLongAcquire(bookmark);
        cursor = getLongAcquire(bookmark + TO_EXPRESS);
        releaseRoom();
    }

    @Override
    boolean isDrained() {
        return getLongAcquire(recordAt(position)) == 0 && !isExpressDue();
    }

    /** Pairs with {@code QueueWriter.commitExpress}. */
    private boolean isExpressDue() {
        return hasExpressLane && getLongAcquire(slotAt(cursor)) == ExpressLane.stamp(cursor, position);
    }

    private long bytesRead() {
        return position + ExpressLane.bytes(cursor);
    }

    @Override
    int read(MessageHandler handler, int limit) {
        long first = bytesRead();
        int count = 0;
        try {
            // One lap at most: the writer cannot pass the heads, which stay where they are meanwhile.
            for (long at = first; count < limit && at - first < capacity && !lifetime.isClosed(); at = bytesRead()) {
                long record = recordAt(position);
                long header = getLongAcquire(record); // first: an express record that precedes it is then seen too
                long place = bookmark;
                long next;
                if (isExpressDue()) {
                    record = slotAt(cursor) + ExpressLane.RECORD_OFFSET;
                    header = Memory.getLong(record);
                    int span = RingLayout.span(RingLayout.lengthOf(header, ExpressLane.RECORD_BYTES));
                    cursor = ExpressLane.after(cursor, span);
                    next = cursor;
                    place += TO_EXPRESS;
                } else if (header != 0) {
                    position += RingLayout.span(RingLayout.lengthOf(header, bytesToEnd(position)));
                    next = position;
                } else {
                    break;
                }
                if (RingLayout.typeOf(header) != RingLayout.PADDING) {
                    count++;
                    message.moveTo(record + HEADER_BYTES - base, (int) header - HEADER_BYTES);
                    handle(handler, RingLayout.typeOf(header), message, at);
                }
                if (!lifetime.isClosed()) {
                    putLongRelease(place, next);
                }
            }
        } finally {
            if (bytesRead() != first && !lifetime.isClosed()) {
                message.moveTo(0, 0);
                releaseRoom();
            }
        }
        return count;
    }

    private void releaseRoom() {
        Memory.putLong(bookmark, position); // never behind the heads, even if a handler has thrown
        Memory.putLong(bookmark + TO_EXPRESS, cursor);
        putLongRelease(heads, position); // for QueueWriter.readHeads
        putLongRelease(heads + TO_EXPRESS, cursor);
        Bell.wake(start + RingLayout.ROOM_BELL_OFFSET);
    }
}
