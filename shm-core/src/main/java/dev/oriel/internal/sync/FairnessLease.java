package dev.oriel.internal.sync;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;

/**
 * Gives priority to a lock's longest waiter. After waiting for 1 ms, that waiter writes a <i>lease</i> into the lock,
 * and the others let it go first. It has to keep renewing the lease, so if it dies or is suspended, it delays the
 * others once, by about 50 ms.
 *
 * <p>This reduces starvation, but does not rule it out. A new reader defers for at most a second, so readers whose
 * holds overlap for longer than that can keep a writer out. A try without a timeout, and the last try of a timed wait,
 * ignore the lease. The lease never affects mutual exclusion, so clock errors and races here can only cost fairness.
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
    /** A reader defers for at most this long, because the current readers may be waiting for it. */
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
     * Returns whether a reader has deferred to the lease for long enough, which is as long as the lease's owner had
     * been waiting when the reader came, up to a second. So this time doubles with each new reader, until the current
     * readers finish within it and the owner gets the lock.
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
