package dev.oriel.ipc;

import static dev.oriel.ipc.ChannelLayout.HEADER_BYTES;

import dev.oriel.internal.spi.ChannelWindow;
import org.agrona.concurrent.MessageHandler;

/**
 * Reads what a {@link QueueWriter} writes, in place. Its position is stored twice. The bookmark, which only a successor
 * reads, moves with every message. The head, whose cache line a waiting writer keeps taking away, moves once a batch.
 */
final class QueueReader extends Ring.Reader {
    private final SegmentBuffer message;
    private long position;

    QueueReader(ChannelWindow window, ChannelLayout layout, int index) {
        super(window, layout, index);
        message = new SegmentBuffer(window.memory(), window.lifetime());
        position = getLongAcquire(start + ChannelLayout.BOOKMARK_OFFSET);
        releaseRoom();
    }

    @Override
    boolean isDrained() {
        return getLongAcquire(offsetOf(position)) == 0;
    }

    @Override
    int read(MessageHandler handler, int limit) {
        long first = position;
        int count = 0;
        try {
            // One lap at most: the writer cannot pass the head, which stays where it is meanwhile.
            while (count < limit && position - first < capacity && !lifetime.isClosed()) {
                long record = offsetOf(position);
                long header = getLongAcquire(record); // pairs with QueueWriter.commit
                if (header == 0) {
                    break;
                }
                int length = ChannelLayout.lengthOf(header, bytesToEnd(position));
                int type = ChannelLayout.typeOf(header);
                position += ChannelLayout.span(length);
                if (type != ChannelLayout.PADDING) {
                    count++;
                    message.moveTo(record + HEADER_BYTES, length - HEADER_BYTES);
                    handle(handler, type, message);
                    if (lifetime.isClosed()) {
                        break;
                    }
                    putLongRelease(start + ChannelLayout.BOOKMARK_OFFSET, position);
                }
            }
        } finally {
            if (position != first && !lifetime.isClosed()) {
                message.moveTo(0, 0);
                releaseRoom();
            }
        }
        return count;
    }

    private void releaseRoom() {
        putLong(start + ChannelLayout.BOOKMARK_OFFSET, position); // never behind the head
        putLongRelease(start + ChannelLayout.HEAD_OFFSET, position); // for QueueWriter.readLimit
        window.wake(start + ChannelLayout.ROOM_BELL_OFFSET);
    }
}
