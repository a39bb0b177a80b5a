package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.getLongAcquire;
import static dev.oriel.internal.sys.Memory.putLong;
import static dev.oriel.internal.sys.Memory.putLongRelease;
import static dev.oriel.ipc.RingLayout.HEADER_BYTES;

import dev.oriel.internal.spi.Attachment;
import org.jspecify.annotations.Nullable;

/**
 * Writes a ring, and never overwrites what a reader has yet to read.
 *
 * <p>The header word at the tail is always zero. A commit zeroes the next record's header word, and then stores its own
 * with release: that store commits the record. So the reader polls the very cache line that brings it the message, it
 * never writes to the records, and the two share no tail counter. Short messages take the {@link ExpressLane} while
 * that has room.
 *
 * <p>A claim leaves no mark. A writer that dies before its commit has therefore sent nothing, and its successor finds
 * the tail by walking from the head to the first zero. Nobody ever takes a claim away, so a writer may pause for any
 * time.
 */
final class QueueWriter extends Ring.Writer {
    /** A full express lane means a stream, for which the packed ring is faster. It is left alone for this long. */
    private static final int EXPRESS_PAUSE_BYTES = 64 << 10;

    private final @Nullable Subscribers subscribers;
    private long tail;
    private long expressTail;
    /** The tail from which on the express lane is tried again. */
    private long expressResumesAt;

    private boolean reservedExpress;

    // By the heads as last read.
    private long expressHead;
    private long limit;

    /** Takes the subscribers of a fan-out, or null if the ring has one reader. */
    QueueWriter(Attachment attachment, RingLayout layout, @Nullable Subscribers subscribers) {
        super(attachment, layout);
        this.subscribers = subscribers;
        findTail();
        if (layout.hasExpressLane()) {
            findExpressTail();
        } else {
            expressResumesAt = Long.MAX_VALUE;
        }
        admitSubscribers();
        readHeads();
    }

    private void findTail() {
        long head = getLongAcquire(start + RingLayout.HEAD_OFFSET);
        tail = head;
        for (long header; (header = getLongAcquire(recordAt(tail))) != 0; ) {
            tail += RingLayout.span(RingLayout.lengthOf(header, bytesToEnd(tail)));
            if (tail - head >= capacity) {
                throw RingLayout.damaged(header);
            }
        }
    }

    private void findExpressTail() {
        expressTail = getLongAcquire(start + RingLayout.HEAD_OFFSET + RingLayout.TO_EXPRESS);
        while (ExpressLane.isStampOf(getLongAcquire(slotAt(expressTail)), expressTail)) {
            long header = getLongAcquire(slotAt(expressTail) + ExpressLane.RECORD_OFFSET);
            int length = RingLayout.lengthOf(header, ExpressLane.RECORD_BYTES);
            expressTail = ExpressLane.after(expressTail, RingLayout.span(length));
        }
    }

    private void admitSubscribers() {
        if (subscribers != null) {
            subscribers.admit(tail, expressTail);
        }
    }

    /** Pairs with the release of the heads in {@link QueueReader}, which has then finished with all before them. */
    private void readHeads() {
        long heads = start + RingLayout.HEAD_OFFSET;
        if (subscribers != null) {
            subscribers.storeSlowest(heads, tail, expressTail);
        }
        expressHead = getLongAcquire(heads + RingLayout.TO_EXPRESS);
        limit = getLongAcquire(heads) + ExpressLane.bytes(expressHead) + capacity;
    }

    /** Makes all of the ring free. Its reader has gone for good. */
    void discardUnread() {
        putLong(start + RingLayout.HEAD_OFFSET, tail);
        putLong(start + RingLayout.HEAD_OFFSET + RingLayout.TO_EXPRESS, expressTail);
    }

    private boolean fits(int bytes) {
        return tail + ExpressLane.bytes(expressTail) + bytes + HEADER_BYTES <= limit;
    }

    private boolean hasExpressSlot() {
        return ExpressLane.slotsBetween(expressHead, expressTail) < ExpressLane.SLOTS;
    }

    @Override
    long reserve(int length) {
        admitSubscribers();
        int span = RingLayout.span(HEADER_BYTES + length);
        reservedExpress = span <= ExpressLane.RECORD_BYTES
                && tail >= expressResumesAt
                && ((hasExpressSlot() && fits(span)) || fitsExpressLaneNow(span));
        return reservedExpress
                ? slotAt(expressTail) + ExpressLane.RECORD_OFFSET + HEADER_BYTES - base
                : reserveRecord(span);
    }

    private boolean fitsExpressLaneNow(int span) {
        readHeads();
        if (!hasExpressSlot()) {
            expressResumesAt = tail + EXPRESS_PAUSE_BYTES;
            return false;
        }
        return fits(span);
    }

    private long reserveRecord(int span) {
        int padding = paddingBefore(tail, span);
        if (!fits(padding + span)) {
            readHeads();
            if (!fits(padding + span)) {
                return FULL;
            }
        }
        if (padding != 0) {
            commitRecord(RingLayout.PADDING, padding);
        }
        return recordAt(tail) + HEADER_BYTES - base;
    }

    @Override
    void commit(int type, int length) {
        if (reservedExpress) {
            commitExpress(type, HEADER_BYTES + length);
        } else {
            commitRecord(type, HEADER_BYTES + length);
        }
    }

    private void commitExpress(int type, int length) {
        long slot = slotAt(expressTail);
        putLong(slot + ExpressLane.RECORD_OFFSET, RingLayout.header(type, length));
        putLongRelease(slot, ExpressLane.stamp(expressTail, tail)); // for QueueReader.read
        expressTail = ExpressLane.after(expressTail, RingLayout.span(length));
        if (!hasExpressSlot()) {
            readHeads(); // now, while this message is on its way, and not in front of the next
        }
    }

    private void commitRecord(int type, int length) {
        long record = recordAt(tail);
        tail += RingLayout.span(length);
        putLong(recordAt(tail), 0);
        putLongRelease(record, RingLayout.header(type, length)); // for QueueReader.read
    }
}
