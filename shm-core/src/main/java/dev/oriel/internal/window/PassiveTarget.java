package dev.oriel.internal.window;

import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.internal.sync.Locks;
import dev.oriel.internal.sync.Locks.Outcome;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The epochs in which the target takes no part: locks, and the flushes within them. */
public final class PassiveTarget {
    /** How long lockAll first waits for one lock while it holds others. */
    private static final long HOLD_AND_WAIT_NANOS = 20_000_000;

    private final Part[] parts;
    private final Epochs epochs;
    private final Locks locks;
    private final @Nullable PublicCopy copy;
    private final WindowTrace trace;
    private final int rank;
    private boolean locksForbidden;

    PassiveTarget(WindowScope scope, Epochs epochs, WindowMemory memory, WindowTrace trace) {
        this.epochs = epochs;
        this.trace = trace;
        parts = memory.parts();
        locks = Locks.ofProcess(scope);
        copy = memory.publicCopy();
        rank = scope.members().rank();
    }

    public void forbidLocks(boolean forbidden) {
        locksForbidden = forbidden;
    }

    public boolean lock(int target, boolean exclusive, long timeoutNanos) {
        Part part = lockable(target);
        if (!(exclusive ? locks.tryExclusive(part.lock) : locks.tryShared(part.lock))
                && acquire(part, exclusive ? WaitKind.EXCLUSIVE_LOCK : WaitKind.SHARED_LOCK, timeoutNanos)
                        == Outcome.TIMED_OUT) {
            return false;
        }
        opened(part, exclusive ? Part.EXCLUSIVE : Part.SHARED);
        return true;
    }

    public boolean recover(int target, long timeoutNanos) {
        Part part = lockable(target);
        Outcome outcome = acquire(part, WaitKind.RECOVER, timeoutNanos);
        if (outcome == Outcome.TIMED_OUT) {
            return false;
        }
        boolean wasAbandoned = outcome == Outcome.RECOVERED;
        if (wasAbandoned) { // the last holder may not have marked its update, and the owner may never hear of this
            part.markDirty(0, part.bytes);
        }
        opened(part, wasAbandoned ? Part.RECOVERING : Part.EXCLUSIVE);
        return true;
    }

    private Outcome acquire(Part part, WaitKind kind, long timeoutNanos) {
        if (Trace.ON) {
            trace.waiting(TraceEvent.Cause.LOCK);
        }
        Outcome outcome = locks.acquire(part.lock, kind, part.rank, timeoutNanos, true);
        if (Trace.ON && outcome == Outcome.TIMED_OUT) {
            trace.mark(TraceEvent.GAVE_UP);
        }
        if (outcome == Outcome.HELD_ALREADY) {
            throw heldAlready(part);
        }
        return outcome;
    }

    private static RmaException heldAlready(Part part) {
        return Epochs.misuse("Cannot lock rank " + part.rank + ": this process holds that lock already");
    }

    private Part lockable(int target) {
        Part part = Part.of(parts, target);
        epochs.checkNoActiveAccess("lock");
        if (locksForbidden) {
            throw Epochs.misuse("Cannot lock a window with the no-locks option");
        } else if (part.access != Part.NO_ACCESS) {
            throw heldAlready(part);
        }
        if (target == rank) {
            epochs.checkNotPosted("lock this process's own part");
            checkCopy();
        }
        return part;
    }

    private void opened(Part part, int access) {
        if (Trace.ON) {
            trace.locked(part, access);
        }
        epochs.lock(part, access);
        if (copy != null && part.rank == rank) {
            reconcile();
        }
    }

    /** Returns whether this process holds the target's lock by itself, and not as a part of {@code lockAll}. */
    public boolean holds(int target) {
        int access = parts[target].access;
        return (access == Part.SHARED || access == Part.EXCLUSIVE || access == Part.RECOVERING)
                && !epochs.isLockedAll();
    }

    public void unlock(int target) {
        Part part = held(target, "unlock");
        if (copy != null && target == rank) {
            reconcile();
        }
        release(part, part.access == Part.RECOVERING);
    }

    public void abandon(int target) {
        release(held(target, "abandon"), true);
    }

    public void markConsistent(int target) {
        Part part = held(target, "markConsistent");
        if (part.access == Part.SHARED) {
            throw Epochs.misuse("markConsistent follows recover, but the lock on rank " + target + " is held shared");
        }
        epochs.lock(part, Part.EXCLUSIVE);
    }

    private Part held(int target, String call) {
        Part part = Part.of(parts, target);
        part.checkLocked(call);
        if (epochs.isLockedAll()) {
            throw Epochs.misuse("Cannot " + call + " a single rank after lockAll: only unlockAll ends that epoch");
        }
        return part;
    }

    private void release(Part part, boolean torn) {
        if (Trace.ON) {
            trace.mark(TraceEvent.UNLOCK, part.rank);
        }
        int access = part.access;
        epochs.unlock(part);
        if (access == Part.SHARED) {
            locks.unlockShared(part.lock);
        } else if (torn) {
            locks.abandon(part.lock);
        } else {
            locks.unlockExclusive(part.lock);
        }
    }

    public boolean lockAll(long timeoutNanos) {
        Part own = lockable(rank);
        epochs.checkNoLock("lockAll");
        try {
            if (!shareAll(timeoutNanos)) {
                return false;
            }
        } catch (RuntimeException | Error e) {
            releaseAll();
            throw e;
        }
        opened(own, Part.SHARED);
        epochs.lockAll();
        return true;
    }

    /**
     * Takes all the shared locks without deadlock. The holder of one lock may be waiting for another that this call has
     * taken. So if a lock takes too long, this releases the others and waits for that one alone. It waits longer before
     * each such retreat, which makes starvation less likely.
     */
    private boolean shareAll(long timeoutNanos) {
        long start = timeoutNanos == Wait.FOREVER ? 0 : System.nanoTime();
        long patience = HOLD_AND_WAIT_NANOS;
        int target = 0;
        while (target < parts.length) {
            Part part = parts[target++];
            boolean held = part.access != Part.NO_ACCESS;
            if (!held
                    && !locks.tryShared(part.lock)
                    && acquire(part, WaitKind.SHARED_LOCK, Math.min(patience, Deadline.remaining(start, timeoutNanos)))
                            == Outcome.TIMED_OUT) {
                releaseAll();
                long remaining = Deadline.remaining(start, timeoutNanos);
                if (remaining == 0 || acquire(part, WaitKind.SHARED_LOCK, remaining) == Outcome.TIMED_OUT) {
                    return false;
                }
                patience += patience / 2;
                target = 0;
            }
            if (Trace.ON && part.rank != rank && !held) { // lockAll records this rank's own last
                trace.locked(part, Part.SHARED);
            }
            epochs.lockOneOfAll(part);
        }
        return true;
    }

    public void unlockAll() {
        if (epochs.isLockedAll()) {
            reconcile();
        }
        epochs.unlockAll();
        releaseAll();
    }

    private void releaseAll() {
        for (Part part : parts) {
            if (part.access == Part.SHARED) {
                release(part, false);
            }
        }
    }

    public Group holders(int target) {
        return locks.holders(Part.of(parts, target).lock);
    }

    /** Throws unless this process holds a lock on the target. */
    public void checkLocked(int target, String call) {
        Part.of(parts, target).checkLocked(call);
    }

    /** Throws unless this process holds some lock. */
    public void checkAnyLocked(String call) {
        if (!epochs.holdsAnyLock()) {
            throw Epochs.misuse(call + " needs a lock on the window, and this process holds none");
        }
    }

    public void flush(int target) {
        Part part = Part.of(parts, target);
        part.checkLocked("flush");
        if (Trace.ON) {
            trace.mark(TraceEvent.FLUSH, target);
        }
        part.flush();
    }

    public void flushAll() {
        checkAnyLocked("flushAll");
        if (Trace.ON) {
            trace.mark(TraceEvent.FLUSH);
        }
        VarHandle.fullFence();
    }

    public void sync() {
        if (Trace.ON) {
            trace.mark(TraceEvent.SYNC);
        }
        VarHandle.fullFence();
        if (copy != null) {
            reconcile();
            VarHandle.fullFence();
        }
    }

    private void checkCopy() {
        if (copy != null) {
            copy.checkUsable();
        }
    }

    private void reconcile() {
        if (copy != null) {
            copy.checkUsable();
            copy.publish();
            copy.refresh();
        }
    }
}
