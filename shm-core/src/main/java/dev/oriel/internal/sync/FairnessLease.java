package dev.oriel.internal.sync;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;

/**
 * Keeps a lock's waiters from starving. The one that has waited longest puts a lease in the lock, and the others stand
 * back. Its owner has to renew it, so a dead or stopped owner holds them up only once, and briefly. The word decides
 * who goes next, never who may: clocks and races here can only cost fairness.
 *
 * <pre>
 * bits 32-63  when the owner began to wait, in milliseconds of the monotonic clock, wrapping
 * bits  9-31  when it last renewed, likewise
 * bits  1-8   its rank
 * bit   0     set
 * </pre>
 */
final class FairnessLease {
    private static final long HUNGRY_AFTER_NANOS = 1_000_000;
    private static final int LEASE_MILLIS = 50;
    /** A reader stands back for at most this long, since the readers inside may be waiting for it. */
    private static final int LONGEST_COURTESY_MILLIS = 1000;

    private static final int RENEWAL_SHIFT = 9;

    private FairnessLease() {}

    static long read(long lock) {
        return Memory.getLongVolatile(lock + LockLayout.LEASE_OFFSET);
    }

    /** Drops a lapsed lease, makes or renews the caller's if it is due, and returns the caller's lease or 0. */
    static long review(long lock, long lease, int rank, long waitedNanos) {
        long current = read(lock);
        int now = nowMillis();
        boolean own = current != 0 && current == lease;
        if (!own
                && current != 0
                && Math.abs(((now << RENEWAL_SHIFT) - (int) current) >> RENEWAL_SHIFT) > LEASE_MILLIS) {
            giveUp(lock, current);
            current = 0;
        }
        int since = own ? sinceOf(lease) : now - (int) (waitedNanos / 1_000_000);
        if (!own && (waitedNanos < HUNGRY_AFTER_NANOS || (current != 0 && sinceOf(current) - since <= 1))) {
            return 0;
        }
        long renewed = (long) since << 32 | Integer.toUnsignedLong(now << RENEWAL_SHIFT | rank << 1 | 1);
        return Memory.compareAndSetLong(lock + LockLayout.LEASE_OFFSET, current, renewed) ? renewed : 0;
    }

    /**
     * Returns whether a reader has stood back long enough: as long as the lease's owner had waited before it came. The
     * courtesy thus doubles until it outlasts the readers inside, and the owner gets in.
     */
    static boolean hasReaderWaitedEnough(long lock, long waitedNanos) {
        long waited = waitedNanos / 1_000_000;
        long headStart = nowMillis() - sinceOf(read(lock)) - waited;
        return waited > Math.clamp(headStart, 2, LONGEST_COURTESY_MILLIS);
    }

    static void giveUp(long lock, long lease) {
        if (lease != 0 && Memory.compareAndSetLong(lock + LockLayout.LEASE_OFFSET, lease, 0)) {
            Bell.wake(lock + LockLayout.BELL_OFFSET);
        }
    }

    private static int sinceOf(long current) {
        return (int) (current >>> 32);
    }

    private static int nowMillis() {
        return (int) (System.nanoTime() / 1_000_000);
    }
}
