package dev.oriel.ipc;

import static dev.oriel.ipc.ChannelLayout.BROADCAST_HEADER_BYTES;

import dev.oriel.internal.spi.ChannelWindow;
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

    BroadcastWriter(ChannelWindow window, ChannelLayout layout) {
        super(window, layout, 0);
        intent = getLongAcquire(start + ChannelLayout.INTENT_OFFSET);
        long latest = getLongAcquire(start + ChannelLayout.LATEST_OFFSET) - 1;
        if (latest >= 0) {
            long record = offsetOf(latest);
            int length = ChannelLayout.lengthOf(getLongAcquire(record), bytesToEnd(latest));
            tail = latest + ChannelLayout.span(length);
            sequence = getLongAcquire(offsetOf(latest + ChannelLayout.SEQUENCE_OFFSET)) + 1;
        }
    }

    @Override
    long reserve(int length) {
        int span = ChannelLayout.span(BROADCAST_HEADER_BYTES + length);
        int padding = paddingBefore(tail, span);
        reserved = tail + padding;
        if (reserved + span > intent) { // it never falls: an aborted claim has overwritten records too
            intent = reserved + span;
            putLongRelease(start + ChannelLayout.INTENT_OFFSET, intent);
            VarHandle.storeStoreFence(); // pairs with the fence in BroadcastReader.isIntact
        }
        if (padding != 0) {
            putLong(offsetOf(tail), ChannelLayout.header(ChannelLayout.PADDING, padding));
        }
        return offsetOf(reserved) + BROADCAST_HEADER_BYTES;
    }

    @Override
    void commit(int type, int length) {
        long record = offsetOf(reserved);
        putLong(record, ChannelLayout.header(type, BROADCAST_HEADER_BYTES + length));
        putLong(record + ChannelLayout.SEQUENCE_OFFSET, sequence++);
        putLongRelease(start + ChannelLayout.LATEST_OFFSET, reserved + 1); // for BroadcastReader.latest
        tail = reserved + ChannelLayout.span(BROADCAST_HEADER_BYTES + length);
    }
}
