package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/**
 * Which epochs this process has open on a window, and so what it may do. {@link ActiveTarget} and {@link PassiveTarget}
 * make the transitions. The fields are plain: the program orders the calls that change them against its operations.
 */
final class Epochs {
    /** The state that covers all targets. Locks on single targets and PSCW are recorded in each {@link Part}. */
    static final int NONE = 0;
    /** After a fence. It opens an epoch only if an operation follows. */
    static final int FENCED = 1;

    static final int FENCE_ACTIVE = 2;
    static final int LOCKED_ALL = 3;

    final Part[] parts;
    int state;
    boolean started;
    boolean posted;
    /** The target locked last, or -1 if it is known that none is. A count would cost every lock an atomic update. */
    int lockHint = -1;

    Epochs(Part[] parts) {
        this.parts = parts;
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
