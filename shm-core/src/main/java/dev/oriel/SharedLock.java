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
 * A re-entrant read-write lock that lies in window memory and is owned by a thread, of any rank. All its state is in
 * those bytes: this object is only a view, from {@link Window#sharedLock}, and there can be any number of both.
 *
 * <p>It waits, and survives deaths, as a window's locks do. A dead reader or waiter is dropped. When a writer's process
 * dies or closes the window, every attempt to lock throws {@link LockAbandonedException} until a thread has called
 * {@link #recover()} and {@link #markConsistent()}. As with any Java lock, a thread that ends without unlocking keeps
 * the lock, for as long as its rank has the window open.
 *
 * <p>Holding it opens no epoch: use the window's segments, or {@link Window#lockAll()} once. A writer may take the read
 * lock. A reader that would wait for the write lock with no time-out, and a thread that releases what it does not hold,
 * get an {@link IllegalMonitorStateException}. There are no conditions. An {@link RmaException} goes to the window's
 * error handler. No call is collective.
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
     * Returns the side that readers share. Its {@code lock()} blocks while another thread holds the write lock, and
     * ignores interrupts. Every way of taking it throws {@link LockAbandonedException} if the lock is abandoned.
     */
    @Override
    public Lock readLock() {
        return readLock;
    }

    /** Returns the exclusive side. It blocks while another thread holds either side, and throws as the other does. */
    @Override
    public Lock writeLock() {
        return writeLock;
    }

    /**
     * Blocks until this thread holds the write lock, even if it is abandoned. Repair the data, call {@link
     * #markConsistent()}, and unlock. Another thread may have been quicker, so the repair must do no harm to sound
     * data.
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
     * Declares the data under a recovered write lock sound. Without this, unlocking leaves the lock abandoned.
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
     * Releases the write lock as a death would, in place of {@code unlock}. For a writer that cannot finish.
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
