package dev.oriel.internal.sync;

import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * Post, start, complete and await. Each rank counts its posts to, and its completes at, each peer, in words that only
 * it writes. So posts match per pair and in order, and what a rank waits for follows from its own counts: a start needs
 * one more post than it has made completes, and an await as many completes as it has made posts.
 */
public final class Handshakes {
    private final WindowScope scope;
    private final EpochFailures failures;
    private final long stride;
    /** Offsets of the two rows of counters in a rank's block. */
    private final long posts;

    private final long completes;
    private final long ownBlock;
    /** This rank's column in rank 0's block. */
    private final long firstColumn;

    private final long firstBell;
    private final long ownBell;

    public Handshakes(WindowScope scope, EpochFailures failures) {
        this.scope = scope;
        this.failures = failures;
        WindowOpeners openers = scope.openers();
        int rank = scope.members().rank();
        posts = ControlLayout.postsOffset(scope.members().size());
        completes = ControlLayout.completesOffset(scope.members().size());
        stride = openers.blockLength();
        ownBlock = openers.field(rank, 0);
        firstColumn = openers.field(0, (long) rank * Long.BYTES);
        firstBell = openers.field(0, ControlLayout.EPOCH_BELL_OFFSET);
        ownBell = openers.field(rank, ControlLayout.EPOCH_BELL_OFFSET);
    }

    /** Starts counting afresh, as every rank does in a new generation. */
    public void restart(long generation) {
        for (int peer = 0; peer < scope.members().size(); peer++) {
            Memory.putLongRelease(own(peer, posts), generation);
            Memory.putLongRelease(own(peer, completes), generation);
        }
    }

    public void post(Group origins) {
        advance(origins, posts);
    }

    public void awaitPosts(Group targets) {
        await(targets, WaitKind.START);
    }

    public void complete(Group targets) {
        advance(targets, completes);
    }

    public void awaitCompletes(Group origins) {
        await(origins, WaitKind.AWAIT);
    }

    /** Returns whether all have completed, and throws if one never will. */
    public boolean testCompletes(Group origins) {
        failures.checkPairs(origins, WaitKind.AWAIT);
        int missing = firstMissing(origins, 0, WaitKind.AWAIT);
        checkAllMayCome(origins, missing, WaitKind.AWAIT);
        return missing == origins.size();
    }

    private long own(int peer, long row) {
        return ownBlock + row + (long) peer * Long.BYTES;
    }

    private void advance(Group peers, long row) {
        for (int i = 0; i < peers.size(); i++) {
            long address = own(peers.get(i), row);
            Memory.putLongRelease(address, Memory.getLong(address) + 1); // acquired in hasAnswered
        }
        VarHandle.fullFence();
        for (int i = 0; i < peers.size(); i++) {
            Bell.wake(firstBell + peers.get(i) * stride);
        }
    }

    private boolean hasAnswered(int peer, WaitKind kind) {
        long column = firstColumn + peer * stride;
        return kind == WaitKind.START
                ? Barrier.hasReached(Memory.getLongVolatile(column + posts), Memory.getLong(own(peer, completes)) + 1)
                : Barrier.hasReached(Memory.getLongVolatile(column + completes), Memory.getLong(own(peer, posts)));
    }

    private int firstMissing(Group peers, int from, WaitKind kind) {
        int index = from;
        while (index < peers.size() && hasAnswered(peers.get(index), kind)) {
            index++;
        }
        return index;
    }

    private void await(Group peers, WaitKind kind) {
        failures.checkPairs(peers, kind);
        int missing = firstMissing(peers, 0, kind);
        if (missing == peers.size()) {
            return;
        }
        try (Wait wait = Wait.begin(scope, kind, ownBell)) {
            while ((missing = firstMissing(peers, missing, kind)) < peers.size()) {
                if (wait.pause()) {
                    for (int i = missing; i < peers.size(); i = firstMissing(peers, i + 1, kind)) {
                        wait.blockedBy(peers.get(i));
                    }
                    checkAllMayCome(peers, missing, kind);
                }
            }
        }
    }

    private void checkAllMayCome(Group peers, int from, WaitKind kind) {
        BitSet failed = null;
        for (int i = from; i < peers.size(); i++) {
            int peer = peers.get(i);
            if (failures.blocksPair(peer) && !hasAnswered(peer, kind)) { // it may have answered and then gone
                failed = failed == null ? new BitSet() : failed;
                failed.set(peer);
            }
        }
        if (failed != null) {
            RankFailedException failure = scope.cannotFinish(kind, failed);
            failed.stream().forEach(peer -> failures.failPair(scope.openers(), peer));
            throw failure;
        }
    }
}
