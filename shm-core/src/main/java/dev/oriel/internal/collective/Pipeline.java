package dev.oriel.internal.collective;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Staging;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.memory.Shareable;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The common structure of collective calls whose data does not fit into one round. It takes three rounds, whatever the
 * length.
 *
 * <ol>
 *   <li>Each rank <i>offers</i> its {@linkplain OutboxLayout outbox}, and its send buffer if peers can map that. If
 *       one has no room for an outbox, the call goes on {@link PieceByPiece}.
 *   <li>Each says whether it has reached those buffers. If all have, they are <i>exposed</i>, and are read in place.
 *       Other buffers are staged in their owners' outboxes.
 *   <li>The data moves, and then a last round fails the call on all ranks if it has failed on one.
 * </ol>
 *
 * <p>Data moves in steps, each of which goes through a few stages, such as staging, folding and fetching. All ranks
 * keep one schedule: in turn t, stage s works on step t - s. So one counter of <i>ticks</i> tells how far a rank is. A
 * stage waits only for what all ranks did a whole turn earlier, and a slot is used again only after the last stage.
 *
 * <p>A rank that fails by itself sets its ticks past the end, and brings its error to the last round. A rank that sees
 * a peer gone stops waiting and goes there too. Any other rank goes there only when all have finished. So if the peer
 * has arrived in that round, nothing was left undone or read too late; and if it has not, the round fails everywhere.
 */
final class Pipeline {
    /** The work of one call. */
    interface Stages extends PieceByPiece.Pieces {
        /** Comes first, once it is known which buffers are exposed. */
        void plan();

        int stages();

        long steps();

        void run(int stage, long step);
    }

    // An offer is a round's payload of longs. The blocks of the send buffer follow, as the offsets between them.
    private static final int OUTBOX = 0;
    private static final int BUFFER_FILE = 1;
    private static final int BUFFER_OFFSET = 2;
    private static final int BUFFER_BYTES = 3;
    private static final int BOUNDS = 4;

    private static final long NO_OUTBOX = -1;
    private static final long RETRY_NANOS = 1_000_000_000;
    private static final long GIVEN_UP = Long.MAX_VALUE;

    private final Meeting meeting;
    private final Heap heap;
    private final int rank;
    private final long bell;
    private final PeerMemory[] peers;
    private final boolean[] exposed;
    private final long[] offer;
    private final MemorySegment offerBytes;
    private final PieceByPiece withoutOutboxes;
    private @Nullable Staging outbox;
    private boolean foundNoRoom;
    private long lastTryNanos;
    /** The ticks that all ranks are known to have reached. */
    private long slowest;

    Pipeline(Meeting meeting, Heap heap) {
        this.meeting = meeting;
        this.heap = heap;
        rank = meeting.members().rank();
        bell = meeting.members().field(MeetingLayout.BELL_OFFSET);
        peers = new PeerMemory[meeting.members().size()];
        Arrays.setAll(peers, peer -> new PeerMemory(meeting, peer));
        exposed = new boolean[peers.length];
        offer = new long[BOUNDS + peers.length + 1];
        offerBytes = MemorySegment.ofArray(offer);
        withoutOutboxes = new PieceByPiece(meeting);
    }

    /**
     * Holds the first round.
     *
     * @param count what all ranks have to agree on beside the signature
     * @param value what {@link Meeting#value} then gives
     * @param bounds what {@link #bound} then gives
     */
    void offer(long signature, long count, long value, MemorySegment send, long[] bounds, int boundCount) {
        if (outbox == null) {
            reserveOutbox();
        }
        offer[OUTBOX] = outbox == null ? NO_OUTBOX : outbox.offsetInFile();
        offer[BUFFER_FILE] = 0;
        offer[BUFFER_OFFSET] = Shareable.ELSEWHERE;
        offer[BUFFER_BYTES] = send.byteSize();
        if (meeting.job().lifetime().ownerOfView(send) instanceof Shareable owner) {
            offer[BUFFER_FILE] = owner.fileId();
            offer[BUFFER_OFFSET] = owner.offsetInFile(send);
        }
        System.arraycopy(bounds, 0, offer, BOUNDS, boundCount);
        meeting.meet(signature, count, value, offerBytes, 0, (long) (BOUNDS + boundCount) * Long.BYTES, Round.FIRST);
    }

    /** Leaves it null if there is no room. A try is costly, and an interrupted call must repeat the same offer. */
    private void reserveOutbox() {
        if (foundNoRoom && (meeting.hasDroppedOut() || System.nanoTime() - lastTryNanos < RETRY_NANOS)) {
            return;
        }
        try {
            outbox = new Staging(heap, OutboxLayout.LENGTH, meeting.lifetime());
        } catch (RmaException e) {
            foundNoRoom = e.errorClass() == ErrorClass.NO_MEM;
            lastTryNanos = System.nanoTime();
            if (!foundNoRoom) {
                throw meeting.refuse(e, Round.ONLY);
            }
        }
    }

    /** Returns one of the bounds that a rank has offered. It can be asked until {@link #run}. */
    long bound(int peer, int index) {
        return offered(peer, BOUNDS + index);
    }

    private long offered(int peer, int index) {
        return Memory.getLong(meeting.payload(peer) + (long) index * Long.BYTES);
    }

    /** Does the rest of the call that {@link #offer} began. */
    void run(long signature, MemorySegment send, Stages work) {
        for (int peer = 0; peer < peers.length; peer++) {
            if (offered(peer, OUTBOX) == NO_OUTBOX) {
                withoutOutboxes.run(signature, work);
                return;
            }
        }
        try {
            connect(signature);
            try {
                runSchedule(work);
                checkBuffers(send); // even if a peer is gone, since it may have arrived in the last round
            } catch (RuntimeException e) {
                publish(GIVEN_UP);
                throw meeting.refuse(e instanceof IllegalStateException ? Buffers.lost(e) : e, Round.LATER);
            } catch (Error e) {
                publish(GIVEN_UP);
                throw meeting.giveUp(e);
            }
            meeting.meet(signature, 0, Round.LATER);
        } finally {
            for (PeerMemory peer : peers) {
                peer.release();
            }
        }
    }

    private void connect(long signature) {
        boolean reached = true;
        try {
            for (int peer = 0; peer < peers.length; peer++) {
                reached &= reach(peer);
            }
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.LATER);
        } catch (Error e) {
            throw meeting.giveUp(e);
        }
        // No sooner: until all have come to this call, one may still be waiting for the ticks of the last.
        Memory.putLong(outbox(rank) + OutboxLayout.TICKS_OFFSET, 0);
        meeting.meet(signature, reached ? 1 : 0, Round.LATER);
        for (int peer = 0; peer < peers.length; peer++) {
            if (meeting.value(peer) == 0) {
                Arrays.fill(exposed, false);
            }
        }
    }

    private boolean reach(int peer) {
        long outboxOffset = offered(peer, OUTBOX);
        long file = offered(peer, BUFFER_FILE);
        long offset = offered(peer, BUFFER_OFFSET);
        long bytes = offered(peer, BUFFER_BYTES);
        meeting.checkOpen(); // after a close, the values above may have been read as zeros
        exposed[peer] = offset != Shareable.ELSEWHERE;
        if (peer == rank && outbox != null) {
            peers[rank].useOutbox(outbox.lifetime(), outbox.address());
            return true;
        }
        peers[peer].reachOutbox(outboxOffset);
        return !exposed[peer] || peers[peer].reachBuffer(file, offset, bytes);
    }

    /** Stops early if a peer is gone. */
    private void runSchedule(Stages work) {
        work.plan();
        int stages = work.stages();
        long steps = work.steps();
        long ticks = 0;
        slowest = 0;
        for (long turn = 0; turn < steps + stages - 1; turn++) {
            for (int stage = 0; stage < stages; stage++) {
                long step = turn - stage;
                ticks++;
                if (step >= 0 && step < steps) {
                    long needed = stage > 0
                            ? ticksAfter(stage - 1, step, stages)
                            : step < OutboxLayout.SLOTS ? 0 : ticksAfter(stages - 1, step - OutboxLayout.SLOTS, stages);
                    if (!awaitAll(needed)) {
                        return;
                    }
                    work.run(stage, step);
                    publish(ticks);
                }
            }
        }
        awaitAll(steps == 0 ? 0 : ticks);
    }

    private static long ticksAfter(int stage, long step, int stages) {
        return (step + stage) * stages + stage + 1;
    }

    private void publish(long ticks) {
        Memory.putLongRelease(outbox(rank) + OutboxLayout.TICKS_OFFSET, ticks); // acquired in haveAllReached
        VarHandle.fullFence();
        Bell.wake(bell);
    }

    private long ticksOf(int peer) {
        return Memory.getLongVolatile(outbox(peer) + OutboxLayout.TICKS_OFFSET);
    }

    private boolean haveAllReached(long ticks) {
        long least = GIVEN_UP;
        for (int peer = 0; peer < peers.length && least >= ticks; peer++) {
            least = Math.min(least, ticksOf(peer));
        }
        slowest = least >= ticks ? least : slowest;
        return least >= ticks;
    }

    /** Returns false if a peer is gone. */
    private boolean awaitAll(long ticks) {
        if (slowest >= ticks || haveAllReached(ticks)) {
            return true;
        }
        try (Wait wait = Wait.begin(meeting, WaitKind.COLLECTIVE, bell).interruptible(false)) {
            while (!haveAllReached(ticks)) {
                if (wait.pause() && isAnyGone(wait, ticks)) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean isAnyGone(Wait wait, long ticks) {
        boolean gone = false;
        for (int peer = 0; peer < peers.length; peer++) {
            if (ticksOf(peer) < ticks) {
                wait.blockedBy(peer);
            }
            gone |= !meeting.fate(peer).mayCall();
        }
        return gone;
    }

    /** A buffer that was closed while it was read in place has given no error so far. */
    private void checkBuffers(MemorySegment send) {
        if (exposed[rank]) {
            UserSegments.check("send buffer", send, false);
        }
        try {
            for (PeerMemory peer : peers) {
                peer.checkBuffer();
            }
        } catch (RmaException e) {
            throw new RmaException(ErrorClass.BUFFER, "The window of a peer's buffer was closed during the call", e);
        }
    }

    /** Returns whether a rank's send buffer is read in place. */
    boolean isExposed(int peer) {
        return exposed[peer];
    }

    /** Returns the address of another rank's exposed send buffer. */
    long buffer(int peer) {
        return peers[peer].buffer();
    }

    /** Returns the address of the slot that a rank uses for a step. */
    long slot(int peer, long step) {
        return outbox(peer) + OutboxLayout.slotOffset(step);
    }

    private long outbox(int peer) {
        return peers[peer].outbox();
    }

    /** Lets go of the peers' memory. The next call maps what it needs. */
    void forgetPeers() {
        for (PeerMemory peer : peers) {
            peer.forget();
        }
    }
}
