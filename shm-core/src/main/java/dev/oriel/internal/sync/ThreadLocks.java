package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.LockLayout.HOLDS_OFFSET;
import static dev.oriel.internal.sync.LockLayout.THREAD_OFFSET;

import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sync.Locks.Outcome;
import dev.oriel.internal.sys.Memory;

/**
 * Gives {@link Locks} an owning thread and re-entrancy. The writer's name and hold count lie in the lock, where only
 * the holder writes them; read holds are listed by thread, and a thread counts in the lock once however many it has. So
 * no state is kept per lock in the process, and there can be any number of them.
 */
public final class ThreadLocks {
    /** In the hold count: the lock was recovered, and has not been marked consistent. */
    private static final int TORN = Integer.MIN_VALUE;

    private final Attendance attendance;
    private final Locks locks;
    /** Sets this tenure's thread ids apart from the same ids in other processes. */
    private final long threadBase;

    private final ThreadLocal<ReadHolds> readHolds = ThreadLocal.withInitial(ReadHolds::new);

    public ThreadLocks(Attendance attendance, Locks locks) {
        this.attendance = attendance;
        this.locks = locks;
        threadBase = attendance.holder() * 0x9e37_79b9_7f4a_7c15L;
    }

    private long thread() {
        return threadBase + Thread.currentThread().threadId();
    }

    private boolean isWriter(long lock) {
        attendance.checkOpen();
        return Memory.getLongAcquire(lock + THREAD_OFFSET) == thread();
    }

    public boolean lockRead(long lock, int target, long timeoutNanos, boolean interruptible) {
        ReadHolds holds = readHolds.get();
        boolean writing = isWriter(lock);
        if (!holds.contains(lock)) {
            if (writing) {
                locks.downgrade(lock);
            } else if (!locks.tryShared(lock)
                    && locks.acquire(lock, WaitKind.SHARED_LOCK, target, timeoutNanos, interruptible)
                            == Outcome.TIMED_OUT) {
                return false;
            }
        }
        holds.add(lock);
        return true;
    }

    public void unlockRead(long lock) {
        attendance.checkOpen();
        ReadHolds holds = readHolds.get();
        if (!holds.remove(lock)) {
            throw new IllegalMonitorStateException("This thread does not hold the read lock");
        }
        if (!holds.contains(lock)) {
            locks.unlockShared(lock);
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
            if (locks.acquire(lock, WaitKind.EXCLUSIVE_LOCK, target, timeoutNanos, interruptible)
                    == Outcome.TIMED_OUT) {
                return false;
            }
        }
        own(lock, 1);
        return true;
    }

    public void recover(long lock, int target) {
        if (isWriter(lock)) {
            throw new IllegalMonitorStateException("This thread holds the write lock already");
        }
        checkNotReading(lock);
        Outcome outcome = locks.acquire(lock, WaitKind.RECOVER, target, Wait.FOREVER, true);
        own(lock, outcome == Outcome.RECOVERED ? TORN | 1 : 1);
    }

    private void checkNotReading(long lock) {
        if (readHolds.get().contains(lock)) {
            throw new IllegalMonitorStateException("This thread holds the read lock, and would wait for itself");
        }
    }

    private void own(long lock, int holds) {
        Memory.putInt(lock + HOLDS_OFFSET, holds);
        Memory.putLong(lock + THREAD_OFFSET, thread());
    }

    private int writeHolds(long lock) {
        if (!isWriter(lock)) {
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
    }
}
