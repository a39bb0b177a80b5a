package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;

/**
 * Which epochs this process has open on a window, and so what it may do. {@link ActiveTarget} and {@link PassiveTarget}
 * synchronise with the peers, and report here what has come of it. The fields are plain: the program orders the calls
 * that change them against its operations.
 */
@SuppressWarnings("ReferenceEquality")
final class Epochs {
    /** The state that covers all targets. Locks on single targets and PSCW are recorded in each {@link Part}. */
    private static final int NONE = 0;
    /** After a fence. It opens an epoch only if an operation follows. */
    private static final int FENCED = 1;

    private static final int FENCE_ACTIVE = 2;
    private static final int LOCKED_ALL = 3;

    private static final Group NOBODY = Group.of();

    private final Part[] parts;
    private int state;
    private boolean started;
    private boolean posted;
    private Group targets = NOBODY;
    private Group origins = NOBODY;
    /** The target locked last, or -1 if it is known that none is. A count would cost every lock an atomic update. */
    private int lockHint = -1;

    Epochs(Part[] parts) {
        this.parts = parts;
    }

    /** Ends the fenced epoch. If the fence then fails none is open, so survivors can take locks. */
    void arriveInFence() {
        state = NONE;
    }

    void passFence(boolean opensEpoch) {
        state = opensEpoch ? FENCED : NONE;
    }

    void post(Group group) {
        if (origins != group) { // most programs pass one group again and again; spare the collector's barrier
            origins = group;
        }
        posted = true;
        if (state == FENCED) {
            state = NONE;
        }
    }

    void endExposure() {
        posted = false;
    }

    void start(Group group) {
        if (targets != group) {
            targets = group;
        }
        for (int i = 0; i < group.size(); i++) {
            parts[group.get(i)].access = Part.STARTED;
        }
        started = true;
        state = NONE;
    }

    void complete() {
        for (int i = 0; i < targets.size(); i++) {
            parts[targets.get(i)].revokeAccess();
        }
        started = false;
    }

    /** Ends the fence and PSCW epochs, as a repair does. Locks stay. */
    void endActiveEpochs() {
        if (started) {
            complete();
        }
        posted = false;
        if (state != LOCKED_ALL) {
            state = NONE;
        }
    }

    /** Notes a lock, or that a recovered one has been marked consistent. */
    void lock(Part part, int access) {
        part.access = access;
        lockHint = part.rank;
        state = NONE;
    }

    /** Notes one of the locks that {@link #lockAll} will cover. Until then the fence before them is still in force. */
    void lockOneOfAll(Part part) {
        part.access = Part.SHARED;
    }

    void lockAll() {
        lockHint = 0;
        state = LOCKED_ALL;
    }

    void unlock(Part part) {
        part.revokeAccess();
    }

    /** Ends the epoch of {@link #lockAll}. Its locks are then released one by one. */
    void unlockAll() {
        if (state != LOCKED_ALL) {
            throw misuse("Cannot unlockAll: there was no lockAll");
        }
        state = NONE;
    }

    boolean isLockedAll() {
        return state == LOCKED_ALL;
    }

    /** Returns the targets of the open access epoch; nobody if there is none. */
    Group targets() {
        return started ? targets : NOBODY;
    }

    /** Returns the origins of the open exposure epoch; nobody if there is none. */
    Group origins() {
        return posted ? origins : NOBODY;
    }

    void checkStarted() {
        if (!started) {
            throw misuse("Cannot complete: there was no start");
        }
    }

    void checkPosted(String call) {
        if (!posted) {
            throw misuse("Cannot " + call + ": no post is open");
        }
    }

    void checkAccess(Part part) {
        if (part.access == Part.NO_ACCESS && state == NONE) {
            throw noAccess(part);
        }
    }

    /** Checks for a fenced epoch and notes the operation in one step, for one that nothing else can refuse. */
    boolean admitsFenced() {
        noteOperation();
        return state != NONE;
    }

    private static RmaException noAccess(Part part) {
        return misuse("No epoch gives access to rank " + part.rank + ": call fence, lock it, or start with it");
    }

    /** Notes an operation that was not refused. After a fence it opens an epoch, which only a fence can close. */
    void noteOperation() {
        if (state == FENCED) {
            state = FENCE_ACTIVE;
        }
    }

    boolean holdsAnyLock() {
        int hint = lockHint;
        if (hint >= 0 && parts[hint].access >= Part.SHARED) {
            return true;
        }
        for (int target = 0; hint >= 0 && target < parts.length; target++) {
            if (parts[target].access >= Part.SHARED) {
                return true;
            }
        }
        return false;
    }

    /** Throws if an access epoch is open. No other thread may be locking meanwhile. */
    void checkNoAccess(String call) {
        checkNoActiveAccess(call);
        checkNoLock(call);
    }

    void checkNoLock(String call) {
        if (lockHint >= 0) {
            if (holdsAnyLock()) {
                throw misuse("Cannot " + call + " while this process holds a lock on the window");
            }
            lockHint = -1;
        }
    }

    void checkNoActiveAccess(String call) {
        checkNoFencedOperations(call);
        checkNotStarted(call);
    }

    void checkNoFencedOperations(String call) {
        if (state == FENCE_ACTIVE) {
            throw misuse("Cannot " + call + ": operations since the last fence need another fence first");
        }
    }

    void checkNotStarted(String call) {
        if (started) {
            throw misuse("Cannot " + call + " between start and complete");
        }
    }

    void checkNotPosted(String call) {
        if (posted) {
            throw misuse("Cannot " + call + " between post and await");
        }
    }

    static RmaException misuse(String message) {
        return new RmaException(ErrorClass.RMA_SYNC, message);
    }
}
