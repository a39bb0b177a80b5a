package dev.oriel.internal.sync;

import dev.oriel.internal.job.Bell;
import dev.oriel.internal.sys.Memory;

/**
 * Keeps a lock's waiters from starving. The one that has waited longest puts its claim in the lock's turn word, and the
 * others stand back. The claim is a lease that its owner renews, so a dead or stopped owner holds them up only once,
 * and briefly. The word decides who goes next, never who may: clocks and races here can only cost fairness.
 *
 * <pre>
 * bits 32-63  when the owner began to wait, in milliseconds of the monotonic clock, wrapping
 * bits  9-31  when it last renewed, likewise
 * bits  1-8   its rank
 * bit   0     set
 * </pre>
 */
final class Turn {
    private static final long HUNGRY_AFTER_NANOS = 1_000_000;
    private static final int LEASE_MILLIS = 50;
    /** A reader stands back for at most this long, since the readers inside may be waiting for it. */
    private static final int LONGEST_COURTESY_MILLIS = 1000;

    private static final int RENEWAL_SHIFT = 9;

    private Turn() {}

    static long read(long lock) {
        return Memory.getLongVolatile(lock + LockLayout.TURN_OFFSET);
    }

    /** Drops a lapsed claim, makes or renews the caller's if it is due, and returns the caller's claim or 0. */
    static long review(long lock, long claim, int rank, long waitedNanos) {
        long turn = read(lock);
        int now = nowMillis();
        boolean own = turn != 0 && turn == claim;
        if (!own && turn != 0 && Math.abs(((now << RENEWAL_SHIFT) - (int) turn) >> RENEWAL_SHIFT) > LEASE_MILLIS) {
            yieldClaim(lock, turn);
            turn = 0;
        }
        int since = own ? sinceOf(claim) : now - (int) (waitedNanos / 1_000_000);
        if (!own && (waitedNanos < HUNGRY_AFTER_NANOS || (turn != 0 && sinceOf(turn) - since <= 1))) {
            return 0;
        }
        long renewed = (long) since << 32 | Integer.toUnsignedLong(now << RENEWAL_SHIFT | rank << 1 | 1);
        return Memory.compareAndSetLong(lock + LockLayout.TURN_OFFSET, turn, renewed) ? renewed : 0;
    }

    /**
     * Returns whether a reader has stood back long enough: as long as the turn's owner had waited before it came. The
     * courtesy thus doubles until it outlasts the readers inside, and the owner gets in.
     */
    static boolean hasReaderWaitedEnough(long lock, long waitedNanos) {
        long waited = waitedNanos / 1_000_000;
        long headStart = nowMillis() - sinceOf(read(lock)) - waited;
        return waited > Math.clamp(headStart, 2, LONGEST_COURTESY_MILLIS);
    }

    static void yieldClaim(long lock, long claim) {
        if (claim != 0 && Memory.compareAndSetLong(lock + LockLayout.TURN_OFFSET, claim, 0)) {
            Bell.ring(lock + LockLayout.BELL_OFFSET);
        }
    }

    private static int sinceOf(long turn) {
        return (int) (turn >>> 32);
    }

    private static int nowMillis() {
        return (int) (System.nanoTime() / 1_000_000);
    }
}
