package dev.oriel.internal.sync;

import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sys.Memory;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * A barrier in which each rank writes the round that it has reached, and reads everyone else's.
 *
 * <p>A central counter would need fewer reads, but could not say who is missing, and a tree would make a descheduled
 * rank hold up its subtree once more on the way out. Here nobody needs anybody once all have arrived. Whoever finds on
 * arriving that all have, rings; the fence after each arrival makes sure that at least the last one does.
 *
 * <p>A wait that throws leaves the arrival standing, and the next call resumes that round.
 */
public final class Barrier {
    private final Party party;
    private final long firstFlag;
    private final long stride;
    private final long ownFlag;
    private final long bell;
    private final int rank;
    private final int size;
    private long round;
    private boolean unfinished;

    public Barrier(Party party, long firstFlag, long stride, long bell) {
        this.party = party;
        this.firstFlag = firstFlag;
        this.stride = stride;
        this.bell = bell;
        rank = party.members().rank();
        size = party.members().size();
        ownFlag = firstFlag + rank * stride;
        round = Memory.getLong(ownFlag);
    }

    /** Returns whether a peer's counter has reached a number. A counter of another generation is nowhere near it. */
    static boolean hasReached(long counter, long number) {
        return (counter - number) >>> 24 == 0;
    }

    /** Starts counting afresh, as every rank does in a new generation. */
    public void restart(long origin) {
        round = origin;
        unfinished = false;
        Memory.putLongRelease(ownFlag, origin);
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
            Memory.putLongRelease(ownFlag, ++round); // acquired in firstMissing
            VarHandle.fullFence();
        }
        int missing = firstMissing(0);
        if (missing == size) {
            Bell.ring(bell);
        } else {
            unfinished = true;
            awaitFrom(missing, kind, interruptible);
        }
        unfinished = false;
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
        try (Wait wait = Wait.begin(party, kind, bell).interruptible(interruptible)) {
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
            if (party.willNotCome(peer) && !hasArrived(peer)) { // it may have arrived and then gone
                failed = failed == null ? new BitSet() : failed;
                failed.set(peer);
            }
        }
        if (failed != null) {
            throw party.members().failure(kind, failed, party.noun());
        }
    }
}
