package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.LockLayout.HOLDS_OFFSET;
import static dev.oriel.internal.sync.LockLayout.THREAD_OFFSET;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sync.Locks.Outcome;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;

/**
 * Gives {@link Locks} an owning thread and re-entrancy. The writer's name and hold count lie in the lock, where only
 * the holder writes them; read holds are listed by thread, and a thread counts in the lock once however many it has. So
 * no state is kept per lock in the process, and there can be any number of them.
 */
public final class ThreadLocks {
    /** In the hold count: the lock was recovered, and has not been marked consistent. */
    private static final int TORN = Integer.MIN_VALUE;

    private final WindowScope scope;
    private final Lifetime lifetime;
    private final Locks locks;
    /** Sets this opening's thread ids apart from the same ids in other processes. */
    private final long threadBase;

    private final ReadHolds readHolds = new ReadHolds();

    private final LockQueue readQueue = new LockQueue();
    private final LockQueue writeQueue = new LockQueue();

    public ThreadLocks(WindowScope scope) {
        this.scope = scope;
        lifetime = scope.lifetime();
        locks = Locks.ofThreads(scope);
        threadBase = scope.holder() * 0x9e37_79b9_7f4a_7c15L;
    }

    private long thread() {
        return threadBase + Thread.currentThread().threadId();
    }

    private boolean isWriter(long lock) {
        return Memory.getLongAcquire(lock + THREAD_OFFSET) == thread();
    }

    public boolean lockRead(long lock, int target, long timeoutNanos, boolean interruptible) {
        long[] holds = readHolds.own();
        if (!ReadHolds.contains(holds, lock) && !countIn(holds, lock, target, timeoutNanos, interruptible)) {
            return false;
        }
        ReadHolds.add(holds, lock);
        return true;
    }

    private boolean countIn(long[] holds, long lock, int target, long timeoutNanos, boolean interruptible) {
        readHolds.count(holds, 1); // the atomic instruction that follows publishes it
        boolean counted = false;
        try {

            if (isWriter(lock)) {
                locks.downgrade(lock);
                counted = true;
            } else {
                counted = locks.tryShared(lock)
                        || acquire(lock, WaitKind.SHARED_LOCK, target, timeoutNanos, interruptible);
            }
            return counted;
        } finally {
            if (!counted) {
                countOut(holds);
            }
        }
    }

    public void unlockRead(long lock) {
        long[] holds = readHolds.own();
        if (!ReadHolds.remove(holds, lock)) {
            throw new IllegalMonitorStateException("This thread does not hold the read lock");
        }
        if (!ReadHolds.contains(holds, lock)) {
            locks.unlockShared(lock);
            countOut(holds);
            writeQueue.wakeVirtualWaiter(lock);
        }
    }

    public boolean lockWrite(long lock, int target, long timeoutNanos, boolean interruptible) {
        if (isWriter(lock)) {
            int holds = Memory.getInt(lock + HOLDS_OFFSET);
            Memory.putInt(lock + HOLDS_OFFSET, (holds & TORN) | Math.incrementExact(holds & ~TORN));
            return true;
        }
        if (!locks.tryExclusive(lock)) {
            if (timeoutNanos == Wait.FOREVER) {
                checkNotReading(lock);
            }
            if (!acquire(lock, WaitKind.EXCLUSIVE_LOCK, target, timeoutNanos, interruptible)) {
                return false;
            }
        }
        own(lock, 1);
        return true;
    }

    /** Waits in this process's queue and then for the lock, and returns false if the time passes first. */
    private boolean acquire(long lock, WaitKind kind, int target, long timeoutNanos, boolean interruptible) {
        if (timeoutNanos == 0) {
            return locks.acquire(lock, kind, target, 0, interruptible) != Outcome.TIMED_OUT;
        }
        LockQueue queue = kind == WaitKind.SHARED_LOCK ? readQueue : writeQueue;
        LockQueue.Place place = queue.join(lock);
        try {
            long queued = place.isFirst() ? 0 : awaitFirst(place, kind, timeoutNanos, interruptible);
            long remaining = timeoutNanos == Wait.FOREVER ? timeoutNanos : Math.max(0, timeoutNanos - queued);
            return locks.acquire(lock, kind, target, remaining, interruptible, queued) != Outcome.TIMED_OUT;
        } finally {
            queue.leave(place);
        }
    }

    /** Returns how long that took. */
    private long awaitFirst(LockQueue.Place place, WaitKind kind, long timeoutNanos, boolean interruptible) {
        long start = System.nanoTime();
        try (Wait wait =
                Wait.begin(scope, kind, Wait.UNPARKED).within(timeoutNanos).interruptible(interruptible)) {
            while (!place.isFirst() && !wait.isExpired()) {
                boolean _ = wait.pause();
            }
        }
        return System.nanoTime() - start;
    }

    /** After a close the release may have gone to a blank page, and so left its count in the lock. */
    private void countOut(long[] holds) {
        if (!lifetime.isClosed()) {
            readHolds.count(holds, -1);
        }
    }

    /** Returns whether this opening, which has been cut off, may have left a read hold in any lock. */
    public boolean hasReaders() {
        return readHolds.isAnyCounted();
    }

    public boolean recover(long lock, int target, long timeoutNanos) {
        if (isWriter(lock)) {
            throw new IllegalMonitorStateException("This thread holds the write lock already");
        }
        checkNotReading(lock);
        Outcome outcome = locks.acquire(lock, WaitKind.RECOVER, target, timeoutNanos, true);
        if (outcome == Outcome.TIMED_OUT) {
            return false;
        }
        own(lock, outcome == Outcome.RECOVERED ? TORN | 1 : 1);
        return true;
    }

    private void checkNotReading(long lock) {
        if (ReadHolds.contains(readHolds.own(), lock)) {
            throw new IllegalMonitorStateException("This thread holds the read lock, and would wait for itself");
        }
    }

    private void own(long lock, int holds) {
        Memory.putInt(lock + HOLDS_OFFSET, holds);
        Memory.putLong(lock + THREAD_OFFSET, thread());
    }

    private int writeHolds(long lock) {
        if (!isWriter(lock)) {
            scope.checkOpen(); // after a close the lock reads as zeros, so report the close instead
            throw new IllegalMonitorStateException("This thread does not hold the write lock");
        }
        return Memory.getInt(lock + HOLDS_OFFSET);
    }

    public void markConsistent(long lock) {
        Memory.putInt(lock + HOLDS_OFFSET, writeHolds(lock) & ~TORN);
    }

    /** Makes the release of the last hold leave the lock abandoned, and releases one. */
    public void abandon(long lock) {
        Memory.putInt(lock + HOLDS_OFFSET, writeHolds(lock) | TORN);
        unlockWrite(lock);
    }

    public void unlockWrite(long lock) {
        int holds = writeHolds(lock) - 1;
        if ((holds & ~TORN) > 0) {
            Memory.putInt(lock + HOLDS_OFFSET, holds);
            return;
        }
        Memory.putLong(lock + THREAD_OFFSET, 0);
        if (holds == TORN) {
            locks.abandon(lock);
        } else {
            locks.unlockExclusive(lock);
        }
        readQueue.wakeVirtualWaiter(lock);
        writeQueue.wakeVirtualWaiter(lock);
    }
}
