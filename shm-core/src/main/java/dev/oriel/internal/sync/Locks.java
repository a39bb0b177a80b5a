package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.LockLayout.ABANDONED;
import static dev.oriel.internal.sync.LockLayout.BELL_OFFSET;
import static dev.oriel.internal.sync.LockLayout.COUNT_BITS;
import static dev.oriel.internal.sync.LockLayout.COUNT_MASK;
import static dev.oriel.internal.sync.LockLayout.HELD;
import static dev.oriel.internal.sync.LockLayout.TRYING;
import static dev.oriel.internal.sync.LockLayout.holderOf;
import static dev.oriel.internal.sync.LockLayout.stateOf;

import dev.oriel.Group;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Events;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * One rank's side of the read-write locks of a window. A lock is named by its address; see {@link LockLayout}.
 *
 * <p>A writer puts its name in the writer word and then looks for readers; a reader counts itself in and then looks at
 * the writer word. Both use atomic instructions, so at least one sees the other, and steps back out. Nobody waits while
 * holding anything, and there is no queue: whoever runs when the lock is free takes it. A ticket or MCS lock would hand
 * it to a waiter that may be descheduled, or dead. {@link FairnessLease} reduces the unfairness.
 *
 * <p>Every word names its {@link Holder}, so a waiter can repair a death at any instruction: it drops readers that are
 * gone, and a writer that was only trying. A writer that held the lock may have left the data torn; that lock is
 * refused until someone recovers it.
 */
public final class Locks {
    /** What came of a request. */
    public enum Outcome {
        TIMED_OUT,
        GRANTED,
        /** Granted, and it had been abandoned. */
        RECOVERED,
        /** Another thread has taken a shared lock that the process can hold only once. */
        HELD_ALREADY
    }

    private static final long COUNTS_OF_TWO_RANKS = (long) COUNT_MASK << 32 | COUNT_MASK;

    private final WindowScope scope;
    private final WindowOpeners openers;
    private final int maxReaders;
    private final int rank;
    private final int size;
    private final long writer;
    private final int readersTag;

    private Locks(WindowScope scope, int maxReaders) {
        this.scope = scope;
        this.maxReaders = maxReaders;
        openers = scope.openers();
        rank = scope.members().rank();
        size = scope.members().size();
        writer = scope.holder() << LockLayout.STATE_BITS;
        readersTag = scope.readerTag() << COUNT_BITS;
    }

    /** Returns locks that the process holds, as epochs do. It counts as one reader, however its threads race. */
    public static Locks ofProcess(WindowScope scope) {
        return new Locks(scope, 1);
    }

    /** Returns locks in which each reading thread counts. */
    static Locks ofThreads(WindowScope scope) {
        return new Locks(scope, COUNT_MASK);
    }

    /** Takes the lock if nobody holds it or has the lease. */
    public boolean tryExclusive(long lock) {
        return FairnessLease.read(lock) == 0 && tryToWrite(lock);
    }

    /** Takes the lock if no writer holds it and nobody has the lease. */
    public boolean tryShared(long lock) {
        return FairnessLease.read(lock) == 0 && countIn(lock);
    }

    public void unlockExclusive(long lock) {
        letGo(lock, HELD, 0);
    }

    public void unlockShared(long lock) {
        if (maxReaders == 1) { // both are acquired in hasReaders
            Memory.getAndSetInt(LockLayout.readers(lock, rank), readersTag);
        } else {
            Memory.getAndAddInt(LockLayout.readers(lock, rank), -1);
        }
        Bell.wake(lock + BELL_OFFSET);
    }

    /** Lets go of an exclusive lock, and leaves it to be recovered. */
    public void abandon(long lock) {
        letGo(lock, HELD, writer | ABANDONED);
    }

    /** Takes a shared lock without looking, for a caller that holds the exclusive one. */
    public void downgrade(long lock) {
        while (!addReader(lock)) {
            Thread.onSpinWait();
        }
    }

    /** Conditional, so that a second release, by a thread that races with the first, does no harm. */
    private void letGo(long lock, int state, long word) {
        Memory.compareAndSetLong(lock, writer | state, word); // acquired in tryToWrite, countIn and takeAbandoned
        Bell.wake(lock + BELL_OFFSET);
    }

    private boolean tryToWrite(long lock) {
        if (!Memory.compareAndSetLong(lock, 0, writer | TRYING)) {
            return false;
        }
        if (hasReaders(lock)) {
            letGo(lock, TRYING, 0);
            return false;
        }
        Memory.putLongRelease(lock, writer | HELD);
        VarHandle.storeStoreFence(); // no data is written while merely trying
        return true;
    }

    private boolean hasReaders(long lock) {
        long readers = Memory.getLongVolatile(LockLayout.readers(lock, 0));
        for (int pair = 2; pair < size; pair += 2) {
            readers |= Memory.getLongVolatile(LockLayout.readers(lock, pair));
        }
        return (readers & COUNTS_OF_TWO_RANKS) != 0;
    }

    private boolean countIn(long lock) {
        if (Memory.getLongVolatile(lock) != 0 || !addReader(lock)) {
            return false;
        }
        if (Memory.getLongVolatile(lock) != 0) {
            unlockShared(lock);
            return false;
        }
        return true;
    }

    private boolean hasMostReaders(long lock) {
        return Memory.getIntVolatile(LockLayout.readers(lock, rank)) == (readersTag | maxReaders);
    }

    /** Returns false if this rank has as many readers as it may. */
    private boolean addReader(long lock) {
        long word = LockLayout.readers(lock, rank);
        int tag = readersTag;
        int most = maxReaders;
        while (true) {
            int old = Memory.getIntVolatile(word);
            // A count under another tag was left by an earlier opening, and is dropped.
            int count = (old & ~COUNT_MASK) == tag ? old & COUNT_MASK : 0;
            if (count >= most) {
                return false;
            } else if (Memory.compareAndSetInt(word, old, tag | (count + 1))) {
                return true;
            }
        }
    }

    /**
     * Waits for a lock. With a time-out of 0 it ignores the fairness lease.
     *
     * @param kind {@code SHARED_LOCK}, {@code EXCLUSIVE_LOCK}, or {@code RECOVER}: exclusive, even if abandoned
     * @param target the rank in whose part the lock lies, or which it guards
     */
    public Outcome acquire(long lock, WaitKind kind, int target, long timeoutNanos, boolean interruptible) {
        return acquire(lock, kind, target, timeoutNanos, interruptible, 0);
    }

    /** Waits for a lock after queueing in this process. For a reader, the queueing time counts as time deferred. */
    Outcome acquire(long lock, WaitKind kind, int target, long timeoutNanos, boolean interruptible, long queuedNanos) {
        boolean shared = kind == WaitKind.SHARED_LOCK;
        boolean barging = timeoutNanos == 0;
        long lease = 0;
        try (Wait wait = Wait.begin(scope, kind, lock + BELL_OFFSET)
                .at(target)
                .within(timeoutNanos)
                .interruptible(interruptible)) {
            while (true) {
                long leased = FairnessLease.read(lock);
                if ((barging || leased == 0 || leased == lease) && (shared ? countIn(lock) : tryToWriteIfFree(lock))) {
                    return Outcome.GRANTED;
                }
                if (!wait.pause()) {
                    continue;
                }
                if (shared && maxReaders == 1 && hasMostReaders(lock)) {
                    return Outcome.HELD_ALREADY;
                }
                if (kind == WaitKind.RECOVER && takeAbandoned(lock)) {
                    Events.recovered(scope.job().folder().name(), "taken over an abandoned lock");
                    return Outcome.RECOVERED;
                }
                if (reviewWriter(lock, kind, target, wait) || (!shared && dropGoneReaders(lock, wait))) {
                    continue;
                }
                if (wait.isExpired()) {
                    if (barging) {
                        return Outcome.TIMED_OUT;
                    }
                    barging = true; // one last try, out of turn
                    continue;
                }
                lease = FairnessLease.review(lock, lease, rank, wait.waitedNanos());
                barging |= shared && FairnessLease.hasReaderWaitedEnough(lock, queuedNanos + wait.waitedNanos());
            }
        } finally {
            FairnessLease.giveUp(lock, lease);
        }
    }

    /** Reads before it tries, because withdrawing a failed try wakes all sleepers, including this thread. */
    private boolean tryToWriteIfFree(long lock) {
        return Memory.getLongVolatile(lock) == 0 && !hasReaders(lock) && tryToWrite(lock);
    }

    /** A writer that had also taken the read lock may still be reading. */
    private boolean takeAbandoned(long lock) {
        long word = Memory.getLongVolatile(lock);
        return (stateOf(word) == ABANDONED || (stateOf(word) == HELD && openers.isWhollyGone(holderOf(word))))
                && !hasReaders(lock)
                && Memory.compareAndSetLong(lock, word, writer | HELD);
    }

    /** Drops the try of a writer that is gone and returns true, or throws if the lock is abandoned. */
    private boolean reviewWriter(long lock, WaitKind kind, int target, Wait wait) {
        long word = Memory.getLongVolatile(lock);
        if (word == 0) {
            return false;
        }
        long holder = holderOf(word);
        if (stateOf(word) != ABANDONED && openers.ofHolder(holder).mayWrite()) {
            wait.blockedBy(Holder.rank(holder));
            return false;
        }
        if (stateOf(word) < HELD) {
            Memory.compareAndSetLong(lock, word, 0);
            Bell.wake(lock + BELL_OFFSET);
            return true;
        }
        if (Memory.getLongVolatile(lock) != word) { // the holder unlocked before it died or left
            return true;
        }
        if (kind != WaitKind.RECOVER) {
            Fate fate = stateOf(word) == ABANDONED ? null : openers.ofHolder(holder);
            throw scope.job().failures().lockAbandoned(Holder.rank(holder), target, fate);
        }
        return false;
    }

    private boolean dropGoneReaders(long lock, Wait wait) {
        boolean dropped = false;
        for (int peer = 0; peer < size; peer++) {
            int readers = Memory.getIntVolatile(LockLayout.readers(lock, peer));
            if (openers.isStale(peer, readers)) {
                Memory.compareAndSetInt(LockLayout.readers(lock, peer), readers, 0);
                dropped = true;
            } else if (LockLayout.countOf(readers) != 0) {
                wait.blockedBy(peer);
            }
        }
        // Only a user's stray store can have set the padding word.
        if (hasPadding() && Memory.getInt(LockLayout.readers(lock, size)) != 0) {
            Memory.putIntRelease(LockLayout.readers(lock, size), 0);
            dropped = true;
        }
        return dropped;
    }

    private boolean hasPadding() {
        return size % 2 != 0;
    }

    /** Returns the live ranks that hold the lock at this moment. */
    public Group holders(long lock) {
        BitSet holders = new BitSet();
        long word = Memory.getLongVolatile(lock);
        if (stateOf(word) == HELD && openers.ofHolder(holderOf(word)).mayWrite()) {
            holders.set(Holder.rank(holderOf(word)));
        } else {
            for (int peer = 0; peer < size; peer++) {
                holders.set(peer, openers.isReading(peer, Memory.getIntVolatile(LockLayout.readers(lock, peer))));
            }
        }
        return Membership.groupOf(holders);
    }
}
