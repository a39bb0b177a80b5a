package dev.oriel.internal.sync;

import dev.oriel.Group;
import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sys.Memory;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * Post, start, complete and await. Each rank counts its posts to, and its completes at, each peer, in words that only
 * it writes. So posts match per pair and in order, and what a rank waits for follows from its own counts: a start needs
 * one more post than it has made completes, and an await as many completes as it has made posts.
 */
public final class Handshakes {
    private final Attendance attendance;
    private final long stride;
    /** Offsets of the two rows of counters in a rank's block. */
    private final long posts;

    private final long completes;
    private final long ownBlock;
    /** This rank's column in rank 0's block. */
    private final long firstColumn;

    private final long firstBell;
    private final long ownBell;

    public Handshakes(Attendance attendance) {
        this.attendance = attendance;
        int rank = attendance.members().rank();
        posts = ControlLayout.postsOffset(attendance.members().size());
        completes = ControlLayout.completesOffset(attendance.members().size());
        stride = attendance.blockLength();
        ownBlock = attendance.field(rank, 0);
        firstColumn = attendance.field(0, (long) rank * Long.BYTES);
        firstBell = attendance.field(0, ControlLayout.EPOCH_BELL_OFFSET);
        ownBell = attendance.field(rank, ControlLayout.EPOCH_BELL_OFFSET);
    }

    /** Starts counting afresh, as every rank does in a new generation. */
    public void restart(long origin) {
        for (int peer = 0; peer < attendance.members().size(); peer++) {
            Memory.putLongRelease(own(peer, posts), origin);
            Memory.putLongRelease(own(peer, completes), origin);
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
            Bell.ring(firstBell + peers.get(i) * stride);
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
        int missing = firstMissing(peers, 0, kind);
        if (missing == peers.size()) {
            return;
        }
        try (Wait wait = Wait.begin(attendance, kind, ownBell)) {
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
            if (attendance.willNotCome(peer) && !hasAnswered(peer, kind)) { // it may have answered and then gone
                failed = failed == null ? new BitSet() : failed;
                failed.set(peer);
            }
        }
        if (failed != null) {
            throw attendance.members().failure(kind, failed, attendance.noun());
        }
    }
}
