package dev.oriel.ipc.map;

import dev.oriel.internal.spi.GrowingWindow;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;

/**
 * The locks of a map's shards and of its heap. Each is one word, which is 0 or names its holder. A waiter that finds
 * the holder dead or closed takes the lock over, and repairs what it guards. The locks are held briefly, so waiters
 * poll and an unlock wakes nobody.
 */
final class WriterLocks {
    /** In a lock: its holder has met an exception, and left the repair to the next. */
    private static final long ABANDONED = -1;

    private static final int SPINS_BEFORE_NAP = 256;
    private static final int NAPS_ON_CARRIER = 25;
    private static final long NAP = Futex.constantTimeout(200_000);

    private final MapMemory memory;
    private final GrowingWindow window;
    private final long holder;

    WriterLocks(MapMemory memory, GrowingWindow window) {
        this.memory = memory;
        this.window = window;
        holder = window.holder();
    }

    /**
     * Returns whether the last holder left its work unfinished.
     *
     * @param nested whether the caller holds another lock. Its wait then ignores interrupts
     */
    boolean lock(long lock, boolean nested) {
        long address = memory.address(lock);
        if (Memory.compareAndSetLong(address, 0, holder)) { // acquires the store in unlock()
            return false;
        }
        return (nested && Thread.currentThread().isVirtual() ? awaitOnCarrier(address) : await(address, nested)) != 0;
    }

    void unlock(long lock, boolean finished) {
        memory.set(lock, finished ? 0 : ABANDONED);
    }

    /** Returns the word that it has replaced. */
    private long await(long address, boolean nested) {
        try (Wait wait = Wait.begin(window.attachment().scope(), WaitKind.EXCLUSIVE_LOCK, Wait.NO_BELL)) {
            wait.interruptible(!nested);
            for (boolean reviews = false; ; reviews = wait.pause()) {
                long word = Memory.getLongVolatile(address);
                if (tryTake(address, word, reviews)) {
                    return word;
                } else if (reviews && word > 0 && !window.isWhollyGone(word)) {
                    wait.blockedBy(window.rankOf(word));
                }
            }
        }
    }

    /**
     * A virtual thread that parked here might not be mounted again for long, while other processes wait for it. In the
     * end it has to park all the same: the holder may be stopped, or be a virtual thread that needs this carrier.
     */
    private long awaitOnCarrier(long address) {
        for (int spins = 0; spins < SPINS_BEFORE_NAP + NAPS_ON_CARRIER; spins++) {
            long word = Memory.getLongVolatile(address);
            if (tryTake(address, word, spins >= SPINS_BEFORE_NAP)) {
                return word;
            } else if (spins < SPINS_BEFORE_NAP) {
                Thread.onSpinWait();
            } else if (word != 0) {
                Futex.await(address, (int) word, NAP);
            }
        }
        return await(address, true);
    }

    private boolean tryTake(long address, long word, boolean reviews) {
        return (word <= 0 || (reviews && window.isWhollyGone(word))) && Memory.compareAndSetLong(address, word, holder);
    }
}
