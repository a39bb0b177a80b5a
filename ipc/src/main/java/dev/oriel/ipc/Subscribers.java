package dev.oriel.ipc;

import static dev.oriel.ipc.RingLayout.TO_EXPRESS;

import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.ChannelWindow;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;

/**
 * The readers for whom the sender of a fan-out waits.
 *
 * <p>A subscriber cannot pick its own starting point while the sender runs, since that might be overwritten before the
 * sender has seen it. So it only opens the window and increments the arrival count. Before its next message, the sender
 * sets the new subscriber's read position to the tail, and then admits it by storing the number of its {@code Opening}.
 * Until then the subscriber reads nothing. If the sender dies half way, its successor repeats both steps.
 */
final class Subscribers implements Attachment.Awaited {
    private final ChannelWindow window;
    private final ChannelLayout layout;
    private final long base;
    private final int sender;
    private final int[] ranks;
    private final long[] openings;
    private int count;
    private long arrivalsSeen = -1;

    Subscribers(ChannelWindow window, ChannelLayout layout, int sender) {
        this.window = window;
        this.layout = layout;
        this.sender = sender;
        base = window.attachment().memory().address();
        ranks = new int[layout.subscribers()];
        openings = new long[ranks.length];
    }

    /** Returns whether the sender has given this rank's present opening a place to start from. */
    static boolean isAdmitted(ChannelWindow window, ChannelLayout layout, int rank) {
        long heads = window.attachment().memory().address() + layout.subscriberOffset(rank);
        return Memory.getLongAcquire(heads + ChannelLayout.ADMITTED_OFFSET) == window.latestOpening(rank);
    }

    /** Has those who have come since the last call start at the tail. */
    void admit(long tail, long expressTail) {
        long arrivals = Memory.getLongVolatile(base + ChannelLayout.ARRIVALS_OFFSET);
        if (arrivals != arrivalsSeen) {
            arrivalsSeen = arrivals;
            enrol(tail, expressTail);
        }
    }

    private void enrol(long tail, long expressTail) {
        count = 0;
        for (int rank = 0; rank < ranks.length; rank++) {
            long opening = rank == sender ? 0 : window.liveOpening(rank);
            if (opening == 0) {
                continue;
            }
            long heads = base + layout.subscriberOffset(rank);
            if (Memory.getLong(heads + ChannelLayout.ADMITTED_OFFSET) != opening) {
                for (long line = heads; line <= heads + Memory.LINE_BYTES; line += Memory.LINE_BYTES) {
                    Memory.putLong(line, tail);
                    Memory.putLong(line + TO_EXPRESS, expressTail);
                }
                Memory.putLongRelease(heads + ChannelLayout.ADMITTED_OFFSET, opening); // for isAdmitted
            }
            ranks[count] = rank;
            openings[count++] = opening;
        }
    }

    /** Makes the ring's own heads those of the slowest subscriber, or the tail if there is none. */
    void storeSlowest(long ringHeads, long tail, long expressTail) {
        long head = tail;
        long expressHead = expressTail;
        for (int i = count - 1; i >= 0; i--) {
            if (window.liveOpening(ranks[i]) == openings[i]) {
                long heads = base + layout.subscriberOffset(ranks[i]);
                head = Math.min(head, Memory.getLongAcquire(heads));
                expressHead = Math.min(expressHead, Memory.getLongAcquire(heads + TO_EXPRESS));
            } else {
                ranks[i] = ranks[--count];
                openings[i] = openings[count];
            }
        }
        Memory.putLongRelease(ringHeads, head);
        Memory.putLongRelease(ringHeads + TO_EXPRESS, expressHead);
    }

    /** Names those who hold the sender up. */
    @Override
    public void showIn(Wait wait) {
        long slowest = Memory.getLong(base + layout.ringOffset(0) + RingLayout.HEAD_OFFSET);
        for (int i = 0; i < count; i++) {
            if (Memory.getLong(base + layout.subscriberOffset(ranks[i])) == slowest) {
                wait.blockedBy(ranks[i]);
            }
        }
    }
}
