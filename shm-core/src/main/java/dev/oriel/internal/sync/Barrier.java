package dev.oriel.internal.sync;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.invoke.VarHandle;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * A barrier in which each rank writes the round that it has reached, and reads everyone else's.
 *
 * <p>A central counter would need fewer reads, but could not say who is missing, and a tree would make a descheduled
 * rank hold up its subtree once more on the way out. Here, once all ranks have arrived, each can leave without help
 * from the others. A rank that arrives and finds all others there wakes them. The memory fence after each arrival makes
 * sure that at least the last rank sees this.
 *
 * <p>A wait that throws leaves the arrival standing, and the next call resumes that round.
 */
public final class Barrier {
    private final BarrierScope scope;
    private final IntPredicate neverComes;
    private final long firstFlag;
    private final long stride;
    private final long ownFlag;
    private final long bell;
    private final int rank;
    private final int size;
    private long round;
    private boolean unfinished;

    /** Takes the test for a peer that it is in vain to wait for, and where the ranks' counters and their bell lie. */
    public Barrier(BarrierScope scope, IntPredicate neverComes, long firstFlag, long stride, long bell) {
        this.scope = scope;
        this.neverComes = neverComes;
        this.firstFlag = firstFlag;
        this.stride = stride;
        this.bell = bell;
        rank = scope.members().rank();
        size = scope.members().size();
        ownFlag = firstFlag + rank * stride;
        round = Memory.getLong(ownFlag);
    }

    /** Returns whether a peer's counter has reached a number. A counter of another generation is nowhere near it. */
    static boolean hasReached(long counter, long number) {
        return (counter - number) >>> 24 == 0;
    }

    /** Starts counting afresh, as every rank does in a new generation. */
    public void restart(long generation) {
        round = generation;
        unfinished = false;
        Memory.putLongRelease(ownFlag, generation);
    }

    /** Returns the round that the next {@link #await} finishes. */
    public long nextRound() {
        return unfinished ? round : round + 1;
    }

    public boolean isUnfinished() {
        return unfinished;
    }

    public void await(WaitKind kind, boolean interruptible) {
        if (!unfinished) {
            unfinished = true; // first: a thread that closes the window must see it if peers see the arrival
            Memory.putLongRelease(ownFlag, ++round); // acquired in firstMissing
            VarHandle.fullFence();
        }
        int missing = firstMissing(0);
        if (missing == size) {
            Bell.wake(bell);
        } else {
            awaitFrom(missing, kind, interruptible);
        }
        unfinished = false;
    }

    /** Has the next {@link #await} finish the last round again, for a call that is to be repeated. */
    public void repeatRound() {
        unfinished = true;
    }

    private int firstMissing(int from) {
        int peer = from;
        while (peer < size && (peer == rank || hasArrived(peer))) {
            peer++;
        }
        return peer;
    }

    private boolean hasArrived(int peer) {
        return hasReached(Memory.getLongVolatile(firstFlag + peer * stride), round);
    }

    private void awaitFrom(int first, WaitKind kind, boolean interruptible) {
        try (Wait wait = Wait.begin(scope, kind, bell).interruptible(interruptible)) {
            for (int missing = firstMissing(first); missing < size; missing = firstMissing(missing)) {
                if (wait.pause()) {
                    review(wait, missing, kind);
                }
            }
        }
    }

    private void review(Wait wait, int first, WaitKind kind) {
        BitSet failed = null;
        for (int peer = firstMissing(first); peer < size; peer = firstMissing(peer + 1)) {
            wait.blockedBy(peer);
            if (neverComes.test(peer) && !hasArrived(peer)) { // it may have arrived and then gone
                failed = failed == null ? new BitSet() : failed;
                failed.set(peer);
            }
        }
        if (failed != null) {
            throw scope.cannotFinish(kind, failed);
        }
    }
}
