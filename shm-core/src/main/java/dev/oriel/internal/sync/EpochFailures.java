package dev.oriel.internal.sync;

import dev.oriel.Group;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.WaitKind;
import java.util.BitSet;

/**
 * Records which of a window's epochs have failed and need a repair. Fences and PSCW match calls by counting them. When
 * a call fails, or is cut short by a close, one side has counted it and the other may not have, so every later call
 * would match the wrong one. Rather than guess, they all fail until a repair starts the counts afresh: every fence, or
 * PSCW with that peer.
 *
 * <p>Each rank marks its own block, where the marks outlast a close and tell peers not to wait for it. A rank that
 * opens the window takes over the marks that concern it.
 */
public final class EpochFailures {
    /** The mark of a rank whose own fence failed. */
    private static final int FAILED = 1;
    /** The mark of a rank that took over a peer's. */
    private static final int FOLLOWED = 2;

    private final WindowScope scope;
    private final WindowOpeners openers;
    private final int rank;
    /** Whether this rank has any mark, so that a healthy epoch reads none. */
    private boolean any;

    private final long fenceFailures;
    private long fenceFailuresSeen;

    public EpochFailures(WindowScope scope) {
        this.scope = scope;
        openers = scope.openers();
        rank = scope.members().rank();
        fenceFailures = openers.field(ControlLayout.FENCE_FAILURES_OFFSET);
    }

    /** Takes over the marks of this rank's earlier openings, and those that peers have made against them. */
    public void inherit() {
        for (int peer = 0; peer < openers.size(); peer++) {
            if (hasFailedFence(peer) && !(any && hasFailedFence(rank))) {
                markFence(openers, hasFailedFence(rank) ? fenceMark(rank) : FOLLOWED);
            }
            if (isOutOfStepWith(peer)) {
                failPair(openers, peer);
            }
        }
    }

    public void clear() {
        any = false;
        Memory.putInt(openers.field(rank, ControlLayout.FENCE_FAILED_OFFSET), 0);
        Memory.clear(openers.field(rank, ControlLayout.FAILED_PAIRS_OFFSET), ControlLayout.FAILED_PAIRS_LENGTH);
    }

    /** Marks this rank's fences, in the given mapping of the control words. */
    public void failFence(WindowOpeners through) {
        markFence(through, FAILED);
    }

    private void markFence(WindowOpeners through, int mark) {
        any = true;
        Memory.getAndSetInt(through.field(rank, ControlLayout.FENCE_FAILED_OFFSET), mark); // acquired in fenceMark
        Memory.getAndAddLong(through.field(ControlLayout.FENCE_FAILURES_OFFSET), 1); // acquired in checkFence
        Bell.wake(through.field(ControlLayout.FENCE_BELL_OFFSET));
    }

    /** Marks this rank's PSCW with a peer, likewise. */
    public void failPair(WindowOpeners through, int peer) {
        any = true;
        long word = pairsWord(through, rank, peer);
        Memory.getAndSetLong(word, Memory.getLong(word) | 1L << peer); // acquired in hasFailedPair
        Bell.wake(through.field(peer, ControlLayout.EPOCH_BELL_OFFSET));
    }

    private static long pairsWord(WindowOpeners through, int owner, int peer) {
        return through.field(owner, ControlLayout.FAILED_PAIRS_OFFSET + (long) (peer / Long.SIZE) * Long.BYTES);
    }

    /** Throws if this rank's fences are out of step. Before a new round, that includes any peer's being so. */
    public void checkFence(WaitKind kind, boolean newRound) {
        long failures = Memory.getLongVolatile(fenceFailures);
        if (failures != fenceFailuresSeen && newRound) {
            fenceFailuresSeen = failures;
            inherit();
        }
        if (any && hasFailedFence(rank)) {
            throw scope.cannotFinish(kind, causesOfFailedFence());
        }
    }

    private BitSet causesOfFailedFence() {
        BitSet causes = new BitSet();
        for (int peer = 0; fenceMark(rank) == FOLLOWED && peer < openers.size(); peer++) {
            causes.set(peer, fenceMark(peer) == FAILED);
        }
        if (causes.isEmpty()) {
            causes.set(rank);
        }
        return causes;
    }

    /** Throws if this rank is out of step with one of the peers. */
    void checkPairs(Group peers, WaitKind kind) {
        for (int i = 0; any && i < peers.size(); i++) {
            if (hasFailedPair(rank, peers.get(i))) {
                BitSet failed = new BitSet();
                failed.set(peers.get(i));
                throw scope.cannotFinish(kind, failed);
            }
        }
    }

    /** Returns whether a peer will never arrive in a fence. */
    public boolean blocksFence(int peer) {
        return !scope.fate(peer).mayCall() || hasFailedFence(peer);
    }

    /** Returns whether a peer will never post to this rank, or complete at it. */
    boolean blocksPair(int peer) {
        return !scope.fate(peer).mayCall() || hasFailedPair(peer, rank);
    }

    private boolean isOutOfStepWith(int peer) {
        return hasFailedPair(rank, peer) || hasFailedPair(peer, rank);
    }

    private boolean hasFailedFence(int owner) {
        return fenceMark(owner) != 0;
    }

    private int fenceMark(int owner) {
        return scope.isInThisGeneration(owner)
                ? Memory.getIntVolatile(openers.field(owner, ControlLayout.FENCE_FAILED_OFFSET))
                : 0;
    }

    private boolean hasFailedPair(int owner, int peer) {
        return scope.isInThisGeneration(owner)
                && (Memory.getLongVolatile(pairsWord(openers, owner, peer)) & 1L << peer) != 0;
    }
}
