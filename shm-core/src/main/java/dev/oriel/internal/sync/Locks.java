package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.LockLayout.ABANDONED;
import static dev.oriel.internal.sync.LockLayout.BELL_OFFSET;
import static dev.oriel.internal.sync.LockLayout.CLAIMED;
import static dev.oriel.internal.sync.LockLayout.COUNT_BITS;
import static dev.oriel.internal.sync.LockLayout.COUNT_MASK;
import static dev.oriel.internal.sync.LockLayout.HELD;
import static dev.oriel.internal.sync.LockLayout.holderOf;
import static dev.oriel.internal.sync.LockLayout.stateOf;

import dev.oriel.Group;
import dev.oriel.LockAbandonedException;
import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sys.Memory;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * One rank's side of the read-write locks of a window. A lock is named by its address; see {@link LockLayout}.
 *
 * <p>A writer claims the writer word and then looks for readers; a reader counts itself in and then looks at the writer
 * word. Both use atomic instructions, so at least one sees the other, and steps back out. Nobody waits while holding
 * anything, and there is no queue: whoever runs when the lock is free takes it. A ticket or MCS lock would hand it to a
 * waiter that may be descheduled, or dead. {@link Turn} bounds the unfairness.
 *
 * <p>Every word names its holder's tenure, so a waiter can repair a death at any instruction: it drops readers that are
 * gone, and a writer that had only claimed. A writer that held the lock may have left the data torn; that lock is
 * refused until someone recovers it.
 */
public final class Locks {
    /** What came of a request. */
    public enum Outcome {
        TIMED_OUT,
        GRANTED,
        /** Granted, and it had been abandoned. */
        RECOVERED
    }

    private static final long COUNTS_OF_TWO_RANKS = (long) COUNT_MASK << 32 | COUNT_MASK;

    private final Attendance attendance;
    private final int rank;
    private final int size;
    private final long writer;
    private final int readersTag;

    public Locks(Attendance attendance) {
        this.attendance = attendance;
        rank = attendance.members().rank();
        size = attendance.members().size();
        writer = attendance.holder() << LockLayout.STATE_BITS;
        readersTag = Attendance.tenureOfHolder(attendance.holder()) << COUNT_BITS;
    }

    /** Takes the lock if nobody holds it or has the turn. */
    public boolean tryExclusive(long lock) {
        return Turn.read(lock) == 0 && claim(lock);
    }

    /** Takes the lock if no writer holds it and nobody has the turn. */
    public boolean tryShared(long lock) {
        return Turn.read(lock) == 0 && countIn(lock);
    }

    public void unlockExclusive(long lock) {
        letGo(lock, HELD, 0);
    }

    public void unlockShared(long lock) {
        Memory.getAndAddInt(LockLayout.readers(lock, rank), -1); // acquired in hasReaders
        Bell.ring(lock + BELL_OFFSET);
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

    /** Conditional, since another thread may have closed the window, and a peer taken the lock over. */
    private void letGo(long lock, int state, long word) {
        Memory.compareAndSetLong(lock, writer | state, word); // acquired in claim, countIn and takeAbandoned
        Bell.ring(lock + BELL_OFFSET);
    }

    private boolean claim(long lock) {
        if (!Memory.compareAndSetLong(lock, 0, writer | CLAIMED)) {
            return false;
        }
        if (hasReaders(lock)) {
            letGo(lock, CLAIMED, 0);
            return false;
        }
        Memory.putLongRelease(lock, writer | HELD);
        VarHandle.storeStoreFence(); // no data is written under a mere claim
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
        do {
            if (Memory.getLongVolatile(lock) != 0 || ownReaders(lock) == (readersTag | COUNT_MASK)) {
                return false;
            }
        } while (!addReader(lock));
        if (Memory.getLongVolatile(lock) != 0) {
            unlockShared(lock);
            return false;
        }
        return true;
    }

    private int ownReaders(long lock) {
        return Memory.getIntVolatile(LockLayout.readers(lock, rank));
    }

    private boolean addReader(long lock) {
        int old = ownReaders(lock);
        int count = (old & ~COUNT_MASK) == readersTag ? old & COUNT_MASK : 0; // else an earlier tenure's
        return count < COUNT_MASK
                && Memory.compareAndSetInt(LockLayout.readers(lock, rank), old, readersTag | (count + 1));
    }

    /**
     * Waits for a lock. With a time-out of 0 it does not stand back for other waiters.
     *
     * @param kind {@code SHARED_LOCK}, {@code EXCLUSIVE_LOCK}, or {@code RECOVER}: exclusive, even if abandoned
     * @param target the rank in whose part the lock lies, or which it guards
     */
    public Outcome acquire(long lock, WaitKind kind, int target, long timeoutNanos, boolean interruptible) {
        boolean shared = kind == WaitKind.SHARED_LOCK;
        boolean barging = timeoutNanos == 0;
        long claim = 0;
        try (Wait wait = Wait.begin(attendance, kind, lock + BELL_OFFSET)
                .at(target)
                .within(timeoutNanos)
                .interruptible(interruptible)) {
            while (true) {
                long turn = Turn.read(lock);
                if ((barging || turn == 0 || turn == claim) && (shared ? countIn(lock) : claimIfFree(lock))) {
                    return Outcome.GRANTED;
                }
                if (!wait.pause()) {
                    continue;
                }
                if (kind == WaitKind.RECOVER && takeAbandoned(lock)) {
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
                claim = Turn.review(lock, claim, rank, wait.waitedNanos());
                barging |= shared && Turn.hasReaderWaitedEnough(lock, wait.waitedNanos());
            }
        } finally {
            Turn.yieldClaim(lock, claim);
        }
    }

    /** Looks first: a claim that has to be withdrawn rings the bell, and would keep its own maker awake. */
    private boolean claimIfFree(long lock) {
        return Memory.getLongVolatile(lock) == 0 && !hasReaders(lock) && claim(lock);
    }

    /** A writer that had also taken the read lock may still be reading. */
    private boolean takeAbandoned(long lock) {
        long word = Memory.getLongVolatile(lock);
        return (stateOf(word) == ABANDONED || (stateOf(word) == HELD && attendance.isWhollyGone(holderOf(word))))
                && !hasReaders(lock)
                && Memory.compareAndSetLong(lock, word, writer | HELD);
    }

    /** Drops a claim whose maker is gone and returns true, or throws if the lock is abandoned. */
    private boolean reviewWriter(long lock, WaitKind kind, int target, Wait wait) {
        long word = Memory.getLongVolatile(lock);
        if (word == 0) {
            return false;
        }
        long holder = holderOf(word);
        if (stateOf(word) != ABANDONED && !attendance.isGone(holder)) {
            wait.blockedBy(Attendance.rankOf(holder));
            return false;
        }
        if (stateOf(word) < HELD) {
            Memory.compareAndSetLong(lock, word, 0);
            Bell.ring(lock + BELL_OFFSET);
            return true;
        }
        if (Memory.getLongVolatile(lock) != word) { // it unlocked before it went
            return true;
        }
        if (kind != WaitKind.RECOVER) {
            throw abandoned(word, target);
        }
        return false;
    }

    private LockAbandonedException abandoned(long word, int target) {
        int holder = Attendance.rankOf(holderOf(word));
        String fate = stateOf(word) == ABANDONED
                ? "has abandoned it"
                : attendance.fate(holder, Attendance.tenureOfHolder(holderOf(word)));
        return new LockAbandonedException(
                holder,
                "Rank " + holder + " held the lock at rank " + target + " exclusively and " + fate
                        + ", so the data may be half written. Call recover, repair the data, and call markConsistent");
    }

    private boolean dropGoneReaders(long lock, Wait wait) {
        boolean dropped = false;
        for (int peer = 0; peer < size; peer++) {
            int readers = Memory.getIntVolatile(LockLayout.readers(lock, peer));
            if (isLive(peer, readers)) {
                wait.blockedBy(peer);
            } else if ((readers & COUNT_MASK) != 0) {
                Memory.compareAndSetInt(LockLayout.readers(lock, peer), readers, 0);
                dropped = true;
            }
        }
        if (hasPadding() && Memory.getInt(LockLayout.readers(lock, size)) != 0) { // a user's stray store
            Memory.putIntRelease(LockLayout.readers(lock, size), 0);
            dropped = true;
        }
        return dropped;
    }

    private boolean hasPadding() {
        return size % 2 != 0;
    }

    private boolean isLive(int peer, int readers) {
        long tenure = attendance.word(peer);
        return LockLayout.hasReadersOf(readers, Attendance.tenureOf(tenure)) && attendance.isLive(peer, tenure);
    }

    /** Returns the live ranks that hold the lock at this moment. */
    public Group holders(long lock) {
        BitSet holders = new BitSet();
        long word = Memory.getLongVolatile(lock);
        if (stateOf(word) == HELD && !attendance.isGone(holderOf(word))) {
            holders.set(Attendance.rankOf(holderOf(word)));
        } else {
            for (int peer = 0; peer < size; peer++) {
                holders.set(peer, isLive(peer, Memory.getIntVolatile(LockLayout.readers(lock, peer))));
            }
        }
        return Membership.groupOf(holders);
    }
}
