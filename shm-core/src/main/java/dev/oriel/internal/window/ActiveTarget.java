package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.sync.Barrier;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.EpochFailures;
import dev.oriel.internal.sync.Handshakes;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.WaitKind;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The epochs in which the target takes part: fences, and post, start, complete and await. */
public final class ActiveTarget {
    private final WindowScope scope;
    private final WindowOpeners openers;
    private final Membership members;
    private final Epochs epochs;
    private final Part own;
    private final @Nullable PublicCopy copy;
    private final EpochFailures failures;
    private final Barrier barrier;
    private final Handshakes handshakes;
    private final WindowTrace trace;

    ActiveTarget(WindowScope scope, Epochs epochs, WindowMemory memory, WindowTrace trace) {
        this.scope = scope;
        this.epochs = epochs;
        this.trace = trace;
        openers = scope.openers();
        members = scope.members();
        own = memory.parts()[members.rank()];
        copy = memory.publicCopy();
        failures = new EpochFailures(scope);
        barrier = scope.newFenceBarrier(failures);
        handshakes = new Handshakes(scope, failures);
    }

    /** Joins the communicator's current generation. Within one, a rank goes on where its last opening stopped. */
    void catchUp() {
        long generation = members.generation();
        long word = openers.field(members.rank(), ControlLayout.GENERATION_OFFSET);
        if (Memory.getLong(word) != generation) {
            barrier.restart(generation);
            handshakes.restart(generation);
            failures.clear();
            epochs.endActiveEpochs();
            if (copy != null) {
                copy.markAllDirty();
            }
            Memory.putLongRelease(word, generation); // acquired in EpochFailures
        }
        failures.inherit();
    }

    /** Marks the epochs that a close has cut short, so that the next opening does not go on from the middle of one. */
    void failOpenEpochs(WindowOpeners through) {
        long freeRound = Memory.getLong(through.field(members.rank(), ControlLayout.FREE_ROUND_OFFSET));
        if (barrier.isUnfinished() || freeRound == barrier.nextRound() - 1) { // or between the rounds of a free
            failures.failFence(through);
        }
        for (Group peers : List.of(epochs.origins(), epochs.targets())) {
            for (int i = 0; i < peers.size(); i++) {
                failures.failPair(through, peers.get(i));
            }
        }
    }

    public void fence(boolean storedNothing, boolean closesNothing, boolean opensNothing) {
        checkCanMeet("fence");
        if (closesNothing) {
            epochs.checkNoFencedOperations("assert NOPRECEDE");
        }
        meet(WaitKind.FENCE, storedNothing);
        epochs.passFence(!opensNothing);
    }

    void checkCanMeet(String call) {
        checkReady();
        epochs.checkNotStarted(call);
        epochs.checkNotPosted(call);
        epochs.checkNoLock(call);
    }

    private void meet(WaitKind kind, boolean storedNothing) {
        epochs.arriveInFence();
        failures.checkFence(kind, !barrier.isUnfinished());
        publish(storedNothing);
        if (Trace.ON) {
            trace.round(TraceEvent.FENCE, barrier.nextRound());
        }
        pass(kind);
        if (Trace.ON) {
            trace.round(TraceEvent.PASSED, barrier.nextRound() - 1);
        }
        refresh();
    }

    /** Passes the window's barrier. */
    void pass(WaitKind kind) {
        try {
            barrier.await(kind, true);
        } catch (RankFailedException e) {
            failures.failFence(openers);
            throw e;
        }
    }

    /** Returns whether this rank has arrived in a round that it has not passed. */
    boolean isInFence() {
        return barrier.isUnfinished();
    }

    /** Passes the barrier in order to free the window. */
    void meetToFree() {
        Memory.putLong(openers.field(members.rank(), ControlLayout.FREE_ROUND_OFFSET), barrier.nextRound());
        meet(WaitKind.FREE, false);
    }

    /** Throws unless each rank passed the last round in a free, and has not opened the window anew since. */
    void checkAllFree() {
        for (int rank = 0; rank < members.size(); rank++) {
            if (Memory.getLongVolatile(openers.field(rank, ControlLayout.FREE_ROUND_OFFSET))
                    != barrier.nextRound() - 1) {
                BitSet dissenter = new BitSet();
                dissenter.set(rank);
                throw failures.blocksFence(rank) && scope.fate(rank) != Fate.CLOSED
                        ? scope.cannotFinish(WaitKind.FREE, dissenter)
                        : new RmaException(ErrorClass.NOT_SAME, "This rank called free, but rank " + rank + " fence");
            }
        }
    }

    public void post(Group group, boolean storedNothing) {
        checkReady();
        checkMembers(group);
        epochs.checkNotPosted("post");
        epochs.checkNoFencedOperations("post");
        if (own.access >= Part.SHARED) {
            throw Epochs.misuse("Cannot post while this process holds the lock on its own part");
        }
        publish(storedNothing);
        if (Trace.ON) {
            trace.mark(TraceEvent.POST, group);
        }
        epochs.post(group); // first: a thread that closes the window must see it if peers see the post
        handshakes.post(group);
    }

    public void start(Group group) {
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
        epochs.start(group);
    }

    public void complete() {
        epochs.checkStarted();
        if (Trace.ON) {
            trace.mark(TraceEvent.COMPLETE, epochs.targets());
        }
        handshakes.complete(epochs.targets());
        scope.checkOpen(); // else the epoch is left open, for the closer to mark
        epochs.complete();
    }

    /**
     * Ends the exposure epoch if all origins have completed, waiting for them or not. An origin's failure ends it too.
     */
    public boolean endExposure(boolean waiting) {
        checkReady();
        epochs.checkPosted(waiting ? "await" : "test");
        try {
            if (waiting) {
                if (Trace.ON) {
                    trace.waiting(TraceEvent.Cause.AWAIT);
                }
                handshakes.awaitCompletes(epochs.origins());
            } else if (!handshakes.testCompletes(epochs.origins())) {
                return false;
            }
        } catch (RankFailedException e) {
            noteEndOfExposure(); // the origins that have not failed may have completed
            throw e;
        }
        noteEndOfExposure();
        refresh();
        return true;
    }

    private void noteEndOfExposure() {
        scope.checkOpen(); // on blank pages every origin seems to have completed
        if (Trace.ON) {
            trace.mark(TraceEvent.AWAIT, epochs.origins());
        }
        epochs.endExposure();
    }

    private void checkReady() {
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

    private void publish(boolean storedNothing) {
        if (copy != null && storedNothing) {
            copy.publishInitialStores();
        } else if (copy != null) {
            copy.publish();
        }
    }

    private void refresh() {
        if (copy != null) {
            copy.refresh();
        }
    }
}
