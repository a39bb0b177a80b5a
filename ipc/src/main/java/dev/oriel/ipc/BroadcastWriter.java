package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.getLongAcquire;
import static dev.oriel.internal.sys.Memory.putLong;
import static dev.oriel.internal.sys.Memory.putLongRelease;
import static dev.oriel.ipc.RingLayout.BROADCAST_HEADER_BYTES;

import dev.oriel.internal.spi.Attachment;
import java.lang.invoke.VarHandle;

/**
 * Writes a ring that has any number of readers, and waits for none of them.
 *
 * <p>It works as a sequence lock does. Before it overwrites anything, the writer raises the <i>intent</i> past it; a
 * reader copies a record out and then checks that the intent had not reached it. The release store of <i>latest</i>
 * commits a record, and is all that a successor needs to go on from. Unlike Agrona's broadcast buffer, this one lets a
 * message be written in place, and numbers the messages so that a reader can tell how many it has missed.
 */
final class BroadcastWriter extends Ring.Writer {
    private long tail;
    private long sequence;
    private long intent;
    private long reserved;

    BroadcastWriter(Attachment attachment, RingLayout layout) {
        super(attachment, layout);
        intent = getLongAcquire(start + RingLayout.INTENT_OFFSET);
        long latest = getLongAcquire(start + RingLayout.LATEST_OFFSET) - 1;
        if (latest >= 0) {
            long record = recordAt(latest);
            int length = RingLayout.lengthOf(getLongAcquire(record), bytesToEnd(latest));
            tail = latest + RingLayout.span(length);
            sequence = getLongAcquire(recordAt(latest + RingLayout.SEQUENCE_OFFSET)) + 1;
        }
    }

    @Override
    long reserve(int length) {
        int span = RingLayout.span(BROADCAST_HEADER_BYTES + length);
        int padding = paddingBefore(tail, span);
        reserved = tail + padding;
        if (reserved + span > intent) { // it never falls: an aborted claim has overwritten records too
            intent = reserved + span;
            putLongRelease(start + RingLayout.INTENT_OFFSET, intent);
            VarHandle.storeStoreFence(); // pairs with the fence in BroadcastReader.isIntact
        }
        if (padding != 0) {
            putLong(recordAt(tail), RingLayout.header(RingLayout.PADDING, padding));
        }
        return recordAt(reserved) + BROADCAST_HEADER_BYTES - base;
    }

    @Override
    void commit(int type, int length) {
        long record = recordAt(reserved);
        putLong(record, RingLayout.header(type, BROADCAST_HEADER_BYTES + length));
        putLong(record + RingLayout.SEQUENCE_OFFSET, sequence++);
        putLongRelease(start + RingLayout.LATEST_OFFSET, reserved + 1); // for BroadcastReader.latest
        tail = reserved + RingLayout.span(BROADCAST_HEADER_BYTES + length);
    }
}
