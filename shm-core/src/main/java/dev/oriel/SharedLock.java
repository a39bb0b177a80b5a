package dev.oriel;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.sync.LockLayout;
import dev.oriel.internal.sync.ThreadLocks;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/**
 * A re-entrant read-write lock that is stored in window memory and is owned by a thread of any rank. All its state is
 * in the window. This object, which {@link Window#sharedLock} returns, is only a view: a window can hold any number of
 * locks, and a lock can have any number of views.
 *
 * <p>It is as fair as {@linkplain Window#lock(int, LockType) a window's locks}. The waiting threads of one process
 * queue up, readers and writers separately, and only the first of each queue competes with other processes.
 *
 * <p>A reader or waiter whose process dies is dropped. If a writer's process dies or closes the window, every attempt
 * to lock throws {@link LockAbandonedException} until a thread has called {@link #recover()} and
 * {@link #markConsistent()}. As with any Java lock, a thread that ends without unlocking keeps the lock, for as long as
 * its rank has the window open. A dead rank's read lock is recognised by a 16-bit count. If no writer has tried the
 * lock since, it counts as held again after that rank has died, or left with the window open, exactly 65,536 more
 * times.
 *
 * <p>Holding the lock opens no epoch, so access the data through the window's segments, or call
 * {@link Window#lockAll()} once. A writer may also take the read lock. An {@link IllegalMonitorStateException} is
 * thrown if a reader asks for the write lock without a time-out, or if a thread releases a lock that it does not hold.
 * Conditions are not supported. An {@link RmaException} goes to the window's error handler. No call is collective.
 */
public final class SharedLock implements ReadWriteLock {
    private final Window window;
    private final Lifetime lifetime;

    private final ThreadLocks locks;
    private final int target;
    private final long disp;
    private final long address;
    private final Lock readLock = new Side(false);
    private final Lock writeLock = new Side(true);

    SharedLock(Window window, int target, long disp, long address) {
        this.window = window;
        this.target = target;
        this.disp = disp;
        this.address = address;
        lifetime = window.engine().lifetime();
        locks = window.engine().threadLocks();
    }

    /** Returns how many bytes a lock takes in a window of so many ranks: 32, and 4 for each rank, rounded up to 8. */
    public static long byteSize(int ranks) {
        return LockLayout.length(ranks);
    }

    /**
     * Returns the read lock. Its {@code lock()} blocks while another thread holds the write lock, and ignores
     * interrupts. Every way of taking it throws {@link LockAbandonedException} if the lock is abandoned.
     */
    @Override
    public Lock readLock() {
        return readLock;
    }

    /**
     * Returns the write lock. It blocks while another thread holds the read or the write lock, and throws as the read
     * lock does.
     */
    @Override
    public Lock writeLock() {
        return writeLock;
    }

    /**
     * Blocks until this thread holds the write lock, even if it is abandoned. Repair the data, call
     * {@link #markConsistent()}, and unlock. Another thread may have repaired the data already, so the repair must be
     * safe to run on consistent data.
     *
     * @throws RmaException of class {@code INTERRUPTED} if the thread is interrupted
     */
    public void recover() {
        recover(Wait.FOREVER);
    }

    /** As {@link #recover()}, but returns false if the time passes first. */
    public boolean tryRecover(Duration timeout) {
        return recover(Deadline.nanos(timeout));
    }

    private boolean recover(long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            boolean held = locks.recover(address, target, timeoutNanos);
            if (Trace.ON && held) {
                trace(TraceEvent.LOCK_EXCLUSIVE);
            }
            return held;
        } catch (RmaException e) {
            throw window.handled(e);
        }
    }

    /**
     * Declares that the data under a recovered write lock is consistent again. Without this, unlocking leaves the lock
     * abandoned.
     *
     * @throws IllegalMonitorStateException unless this thread holds the write lock
     */
    public void markConsistent() {
        try (Guard _ = lifetime.enter()) {
            locks.markConsistent(address);
        } catch (RmaException e) {
            throw window.handled(e);
        }
    }

    /**
     * Releases the write lock and marks it abandoned, as if this process had died. Call it instead of {@code unlock} if
     * an update cannot be finished.
     *
     * @throws IllegalMonitorStateException unless this thread holds the write lock
     */
    public void abandon() {
        try (Guard _ = lifetime.enter()) {
            if (Trace.ON) {
                trace(TraceEvent.UNLOCK);
            }
            locks.abandon(address);
        } catch (RmaException e) {
            throw window.handled(e);
        }
    }

    private void trace(TraceEvent event) {
        window.engine().trace().mark(event, target, disp);
    }

    private final class Side implements Lock {
        private final boolean writes;

        Side(boolean writes) {
            this.writes = writes;
        }

        private boolean acquire(long timeoutNanos, boolean interruptible) {
            try (Guard _ = lifetime.enter()) {
                if (Trace.ON) {
                    window.engine().trace().waiting(TraceEvent.Cause.LOCK);
                }
                boolean locked = writes
                        ? locks.lockWrite(address, target, timeoutNanos, interruptible)
                        : locks.lockRead(address, target, timeoutNanos, interruptible);
                if (Trace.ON) {
                    TraceEvent taken = writes ? TraceEvent.LOCK_EXCLUSIVE : TraceEvent.LOCK_SHARED;
                    trace(locked ? taken : TraceEvent.GAVE_UP);
                }
                return locked;
            } catch (RmaException e) {
                throw e.errorClass() == ErrorClass.INTERRUPTED ? e : window.handled(e); // see tryLock
            }
        }

        @Override
        public void lock() {
            acquire(Wait.FOREVER, false);
        }

        @Override
        public boolean tryLock() {
            return acquire(0, false);
        }

        @Override
        public void lockInterruptibly() throws InterruptedException {
            boolean _ = tryLock(Wait.FOREVER, TimeUnit.NANOSECONDS);
        }

        @Override
        public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            try {
                return acquire(Math.max(0, unit.toNanos(time)), true);
            } catch (RmaException e) {
                if (e.errorClass() == ErrorClass.INTERRUPTED && Thread.interrupted()) {
                    throw new InterruptedException(e.getMessage());
                }
                throw e;
            }
        }

        @Override
        public void unlock() {
            try (Guard _ = lifetime.enter()) {
                if (Trace.ON) {
                    trace(TraceEvent.UNLOCK);
                }
                if (writes) {
                    locks.unlockWrite(address);
                } else {
                    locks.unlockRead(address);
                }
            } catch (RmaException e) {
                throw window.handled(e);
            }
        }

        @Override
        public Condition newCondition() {
            throw new UnsupportedOperationException("A SharedLock has no conditions; see Window.awaitSignal");
        }
    }
}
