package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.LINE_BYTES;

import dev.oriel.internal.sys.Memory;

/**
 * Where things lie in a channel's window. Each row of the diagram but the last is 128 bytes and has one writer, bells
 * and the count aside.
 *
 * <pre>
 * message bell, at 8 the count of arrivals       receivers sleep on it; each end that opens adds 1
 *     at 16, for those who inspect it            see ChannelDescription
 * one to many, for each rank of the job:
 *     position, sequence number, begun           what that subscriber reads next; see BroadcastReader
 * fan-out, for each rank of the job:
 *     heads, at 16 the opening that is admitted  as in a ring, for that subscriber; see Subscribers
 *     bookmarks
 * for each sender, from the next page on, a ring see RingLayout
 * </pre>
 *
 * <p>A ring takes memory once its sender has come. Version 1, which stored channels may still have, leaves no gap
 * before a ring, and its rings have no express lane.
 */
record ChannelLayout(int version, int capacity, int rings, int subscribers, int linesPerSubscriber) {
    /** Part of the window's schema number, so that ranks with another layout are refused. */
    static final int VERSION = 2;

    static final int MESSAGE_BELL_OFFSET = 0;
    static final int ARRIVALS_OFFSET = Long.BYTES;
    static final int DESCRIPTION_OFFSET = 2 * Long.BYTES;
    static final int ADMITTED_OFFSET = 2 * Long.BYTES;

    long subscriberOffset(int rank) {
        return (1L + (long) rank * linesPerSubscriber) * LINE_BYTES;
    }

    long fanOutBookmarkOffset(int rank) {
        return subscriberOffset(rank) + LINE_BYTES;
    }

    RingLayout ring(int index) {
        return new RingLayout(ringOffset(index), capacity, version > 1);
    }

    long ringOffset(int index) {
        long alignment = version > 1 ? Memory.PAGE_BYTES : 1;
        long stride = Memory.alignUp(RingLayout.length(capacity, version > 1), alignment);
        return Memory.alignUp(subscriberOffset(subscribers), alignment) + index * stride;
    }

    long bytes() {
        return ringOffset(rings);
    }
}
