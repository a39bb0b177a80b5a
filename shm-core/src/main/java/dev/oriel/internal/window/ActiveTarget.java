package dev.oriel.internal.window;

import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.spi.Trace;
import dev.oriel.internal.spi.TraceEvent;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sync.Barrier;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.Handshakes;
import dev.oriel.internal.sys.Memory;
import org.jspecify.annotations.Nullable;

/** The epochs in which the target takes part: fences, and post, start, complete and await. */
@SuppressWarnings("ReferenceEquality")
public final class ActiveTarget {
    private static final Group NOBODY = Group.of();

    private final Attendance attendance;
    private final Membership members;
    private final Epochs epochs;
    private final @Nullable PublicCopy copy;
    private final Barrier barrier;
    private final Handshakes handshakes;
    private final WindowTrace trace;
    private Group targets = NOBODY;
    private Group origins = NOBODY;

    ActiveTarget(Attendance attendance, Epochs epochs, @Nullable PublicCopy copy, WindowTrace trace) {
        this.attendance = attendance;
        this.epochs = epochs;
        this.copy = copy;
        this.trace = trace;
        members = attendance.members();
        barrier = attendance.newFenceBarrier();
        handshakes = new Handshakes(attendance);
        if (Memory.getLong(originField()) != members.origin()) { // else it goes on where its last tenure stopped
            restart();
        }
    }

    private long originField() {
        return attendance.field(members.rank(), ControlLayout.ORIGIN_OFFSET);
    }

    /** Ends all active-target epochs, and counts from the communicator's current origin. */
    void restart() {
        barrier.restart(members.origin());
        handshakes.restart(members.origin());
        Memory.putLongRelease(originField(), members.origin());
        if (epochs.started) {
            grant(targets, Part.NO_ACCESS);
        }
        epochs.started = false;
        epochs.posted = false;
        if (epochs.state != Epochs.LOCKED_ALL) {
            epochs.state = Epochs.NONE;
        }
    }

    public void fence(boolean closesNothing, boolean opensNothing) {
        checkCanMeet("fence");
        if (closesNothing) {
            epochs.checkNoFencedOperations("assert NOPRECEDE");
        }
        meet(WaitKind.FENCE);
        epochs.state = opensNothing ? Epochs.NONE : Epochs.FENCED;
    }

    void checkCanMeet(String call) {
        checkReady();
        epochs.checkNotStarted(call);
        epochs.checkNotPosted(call);
        epochs.checkNoLock(call);
    }

    /** Passes the window's barrier. If that fails no epoch is open, so survivors can take locks. */
    private void meet(WaitKind kind) {
        epochs.state = Epochs.NONE;
        publish();
        if (Trace.ON) {
            trace.round(TraceEvent.FENCE, barrier.nextRound());
        }
        barrier.await(kind, true);
        if (Trace.ON) {
            trace.round(TraceEvent.PASSED, barrier.nextRound() - 1);
        }
        refresh();
    }

    /** Passes the barrier to free the window, and returns a rank that passed it in a fence instead, or -1. */
    int meetToFree() {
        long round = barrier.nextRound();
        Memory.putLong(attendance.field(members.rank(), ControlLayout.FREE_ROUND_OFFSET), round);
        meet(WaitKind.FREE);
        for (int rank = 0; rank < members.size(); rank++) {
            if (Memory.getLong(attendance.field(rank, ControlLayout.FREE_ROUND_OFFSET)) != round) {
                return rank;
            }
        }
        return -1;
    }

    /** Passes the barrier again within one call, which all ranks are known to have made. */
    void meetAgain(WaitKind kind) {
        barrier.await(kind, false);
    }

    public void post(Group group) {
        checkReady();
        checkMembers(group);
        epochs.checkNotPosted("post");
        epochs.checkNoFencedOperations("post");
        if (epochs.parts[members.rank()].access >= Part.SHARED) {
            throw Epochs.misuse("Cannot post while this process holds the lock on its own part");
        }
        publish();
        if (Trace.ON) {
            trace.mark(TraceEvent.POST, group);
        }
        handshakes.post(group);
        if (origins != group) { // most programs pass one group again and again; spare the collector's barrier
            origins = group;
        }
        epochs.posted = true;
        if (epochs.state == Epochs.FENCED) {
            epochs.state = Epochs.NONE;
        }
    }

    public void start(Group group) {
        attendance.checkOpen();
        members.checkInStep();
        checkMembers(group);
        epochs.checkNoAccess("start");
        if (Trace.ON) {
            trace.waiting(TraceEvent.Cause.START);
        }
        handshakes.awaitPosts(group);
        if (Trace.ON) {
            trace.mark(TraceEvent.START, group);
        }
        grant(group, Part.STARTED);
        if (targets != group) {
            targets = group;
        }
        epochs.started = true;
        epochs.state = Epochs.NONE;
    }

    public void complete() {
        attendance.checkOpen();
        if (!epochs.started) {
            throw Epochs.misuse("Cannot complete: there was no start");
        }
        if (Trace.ON) {
            trace.mark(TraceEvent.COMPLETE, targets);
        }
        handshakes.complete(targets);
        grant(targets, Part.NO_ACCESS);
        epochs.started = false;
    }

    /**
     * Ends the exposure epoch if all origins have completed, waiting for them or not. An origin's failure ends it too.
     */
    public boolean endExposure(boolean waiting) {
        checkReady();
        if (!epochs.posted) {
            throw Epochs.misuse("Cannot " + (waiting ? "await" : "test") + ": no post is open");
        }
        try {
            if (waiting) {
                if (Trace.ON) {
                    trace.waiting(TraceEvent.Cause.AWAIT);
                }
                handshakes.awaitCompletes(origins);
            } else if (!handshakes.testCompletes(origins)) {
                return false;
            }
        } catch (RankFailedException e) {
            if (Trace.ON) { // the origins that have not failed may have completed
                trace.mark(TraceEvent.AWAIT, origins);
            }
            epochs.posted = false;
            throw e;
        }
        if (Trace.ON) {
            trace.mark(TraceEvent.AWAIT, origins);
        }
        epochs.posted = false;
        refresh();
        return true;
    }

    private void checkReady() {
        attendance.checkOpen();
        members.checkInStep();
        if (copy != null) {
            copy.checkUsable();
        }
    }

    private void checkMembers(Group group) {
        if (group.size() > 0 && group.get(group.size() - 1) >= members.size()) {
            throw Membership.noSuchRank(group.get(group.size() - 1), members.size());
        }
    }

    private void grant(Group group, int access) {
        for (int i = 0; i < group.size(); i++) {
            epochs.parts[group.get(i)].access = access;
        }
    }

    private void publish() {
        if (copy != null) {
            copy.publish();
        }
    }

    private void refresh() {
        if (copy != null) {
            copy.refresh();
        }
    }
}
