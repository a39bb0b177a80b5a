package dev.oriel.internal.collective;

import static dev.oriel.internal.job.MeetingLayout.PAYLOAD_LENGTH;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.memory.UserSegments;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The collective calls that only move data. In each, a rank receives a block from every rank, which may be empty. It
 * sends either one block to all, or a <i>personal</i> one to each.
 */
public final class Movement implements Pipeline.Stages {
    private static final int STAGE = 0;
    private static final long UNEVEN = -1;

    private final Meeting meeting;
    private final Pipeline pipeline;
    private final int rank;
    private final int size;

    // The call under way.
    private final Blocks sent;
    private final Blocks received;
    /** Where in each rank's send buffer the block for this rank begins. */
    private final long[] sources;

    private MemorySegment send = MemorySegment.NULL;
    private MemorySegment receive = MemorySegment.NULL;
    private boolean receives;
    private boolean personal;
    /** The longest block that any rank sends. */
    private long longest;
    /** Whether each rank sends anything. */
    private final boolean[] sends;
    /** How much of each block a step moves. */
    private long piece;

    private boolean atOnce;

    Movement(Meeting meeting, Pipeline pipeline) {
        this.meeting = meeting;
        this.pipeline = pipeline;
        rank = meeting.members().rank();
        size = meeting.members().size();
        sent = new Blocks(size);
        received = new Blocks(size);
        sources = new long[size];
        sends = new boolean[size];
    }

    public void broadcast(int root, MemorySegment buffer) {
        try {
            Buffers.checkRoot(root, size);
            UserSegments.check("buffer", buffer, rank != root);
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        personal = false;
        receives = rank != root;
        sent.setOnly(0, receives ? 0 : buffer.byteSize());
        received.setOnly(root, buffer.byteSize());
        move(Call.BROADCAST, root, buffer.byteSize(), receives ? MemorySegment.NULL : buffer, buffer);
    }

    /** Gathers at the root, or at all ranks. Only calls with counts use {@code bytes}, and only where they receive. */
    public void gather(Call call, int root, MemorySegment from, MemorySegment to, long[] bytes) {
        boolean counted = call == Call.GATHER_COUNTED || call == Call.ALL_GATHER_COUNTED;
        personal = false;
        receives = call == Call.ALL_GATHER || call == Call.ALL_GATHER_COUNTED || rank == root;
        try {
            Buffers.checkRoot(root, size);
            UserSegments.check("send buffer", from, false);
            sent.setOnly(0, from.byteSize());
            if (receives) {
                divide(received, counted, bytes, from.byteSize());
                checkReceive(from, to, received.start(rank));
            }
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        move(call, root, counted ? UNEVEN : from.byteSize(), from, receives ? to : MemorySegment.NULL);
    }

    /** Only the root's {@code from} is used, and its {@code bytes} if the call has counts. */
    public void scatter(Call call, int root, MemorySegment from, long[] bytes, MemorySegment to) {
        boolean counted = call == Call.SCATTER_COUNTED;
        MemorySegment source = rank == root ? from : MemorySegment.NULL;
        personal = true;
        receives = true;
        try {
            Buffers.checkRoot(root, size);
            divide(sent, counted && rank == root, bytes, rank == root ? to.byteSize() : 0);
            received.setOnly(root, to.byteSize());
            checkSend(source);
            checkReceive(source, to, -sent.start(rank));
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        move(call, root, counted ? UNEVEN : to.byteSize(), source, to);
    }

    /** Only a call with counts uses them. */
    public void allToAll(Call call, MemorySegment from, long[] fromBytes, MemorySegment to, long[] toBytes) {
        boolean counted = call == Call.ALL_TO_ALL_COUNTED;
        personal = true;
        receives = true;
        try {
            if (!counted && from.byteSize() % size != 0) {
                throw new RmaException(
                        ErrorClass.COUNT,
                        "The send buffer has " + from.byteSize() + " bytes, which are not " + size + " equal blocks");
            }
            divide(sent, counted, fromBytes, from.byteSize() / size);
            divide(received, counted, toBytes, from.byteSize() / size);
            checkSend(from);
            checkReceive(from, to, Buffers.NOT_IN_PLACE);
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        move(call, 0, counted ? UNEVEN : from.byteSize() / size, from, to);
    }

    private static void divide(Blocks blocks, boolean counted, long[] bytes, long each) {
        if (counted) {
            blocks.set(bytes);
        } else {
            blocks.setEqual(each);
        }
    }

    private void checkSend(MemorySegment from) {
        UserSegments.check("send buffer", from, false);
        if (from.byteSize() < sent.total()) {
            throw new RmaException(
                    ErrorClass.COUNT,
                    "The send buffer has " + from.byteSize() + " bytes, but " + sent.total() + " are to be sent");
        }
    }

    private void checkReceive(MemorySegment from, MemorySegment to, long inPlaceDistance) {
        UserSegments.check("receive buffer", to, true);
        Buffers.checkHolds(to, received.total());
        Buffers.checkApart(from, to, inPlaceDistance);
    }

    /** {@code block} is the length of every block that is not empty, or {@link #UNEVEN}. */
    private void move(Call call, int root, long block, MemorySegment from, MemorySegment to) {
        long signature = call.signature(root, Op.NO_OP, 0);
        if (block != UNEVEN && block <= pieceInSeat()) {
            moveInOneRound(signature, block, from, to);
            return;
        }
        pipeline.offer(signature, block, sent.longest(), from, sent.bounds, personal ? size + 1 : 2);
        RmaException mismatch = readOffers(call);
        if (mismatch != null) {
            throw meeting.refuse(mismatch, Round.LATER);
        }
        send = from;
        receive = to;
        try {
            pipeline.run(signature, from, this);
        } finally {
            send = MemorySegment.NULL;
            receive = MemorySegment.NULL;
        }
    }

    private void moveInOneRound(long signature, long block, MemorySegment from, MemorySegment to) {
        meeting.meetWith(signature, block, from, sent.total());
        try {
            for (int peer = 0; receives && peer < size; peer++) {
                long source = meeting.payload(peer) + (personal ? rank * block : 0);
                Transfer.get(source, to, received.start(peer), received.bytes(peer));
            }
        } catch (RuntimeException e) {
            throw Buffers.lost(e);
        }
    }

    /** Returns the error if a rank sends this one another length than it expects. */
    private @Nullable RmaException readOffers(Call call) {
        int index = personal ? rank : 0;
        longest = 0;
        for (int peer = 0; peer < size; peer++) {
            longest = Math.max(longest, meeting.value(peer));
            sends[peer] = meeting.value(peer) > 0;
            sources[peer] = pipeline.bound(peer, index);
            long bytes = pipeline.bound(peer, index + 1) - sources[peer];
            if (receives && bytes != received.bytes(peer)) {
                return new RmaException(
                        ErrorClass.COUNT,
                        "In " + Call.method(call.signature()) + ", rank " + peer + " sends " + bytes + " bytes to rank "
                                + rank + ", which expects " + received.bytes(peer));
            }
        }
        return null;
    }

    /** If nothing is staged, all is fetched at once. */
    @Override
    public void plan() {
        atOnce = true;
        for (int peer = 0; size > 1 && peer < size; peer++) {
            atOnce &= !sends[peer] || pipeline.isExposed(peer);
        }
        piece = atOnce ? Math.max(longest, 1) : OutboxLayout.partLength(personal ? size - 1 : 1);
    }

    @Override
    public int stages() {
        return atOnce ? 1 : 2;
    }

    @Override
    public long steps() {
        return Math.ceilDiv(longest, piece);
    }

    @Override
    public void run(int stage, long step) {
        long done = step * piece;

        if (stage == STAGE) {
            if (!atOnce && !pipeline.isExposed(rank)) {
                stage(step, done);
            }
            copyOwnBlock(done); // now, while it is in the cache
        }
        if (receives && (stage != STAGE || atOnce)) {
            fetch(step, done);
        }
    }

    private long rest(long blockBytes, long done) {
        return Math.clamp(blockBytes - done, 0, piece);
    }

    /** Returns where in a sender's slot the piece for a receiver lies. */
    private long place(int sender, int receiver) {
        return personal ? (receiver - (receiver > sender ? 1 : 0)) * piece : 0;
    }

    private void stage(long step, long done) {
        for (int peer = 0; peer < (personal ? size : 1); peer++) {
            if (!personal || peer != rank) {
                long address = pipeline.slot(rank, step) + place(rank, peer);
                Transfer.put(address, send, sent.start(peer) + done, rest(sent.bytes(peer), done));
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void copyOwnBlock(long done) {
        long bytes = receives ? rest(received.bytes(rank), done) : 0;
        long from = sources[rank] + done;
        long to = received.start(rank) + done;
        boolean inPlace = send.address() + from == receive.address() + to
                && send.heapBase().orElse(null) == receive.heapBase().orElse(null);
        if (bytes > 0 && !inPlace) {
            MemorySegment.copy(send, from, receive, to, bytes);
        }
    }

    @Override
    public long pieces() {
        return Math.ceilDiv(longest, pieceInSeat());
    }

    private long pieceInSeat() {
        return personal ? PAYLOAD_LENGTH / size : PAYLOAD_LENGTH;
    }

    @Override
    public long pack(long index, long address) {
        piece = pieceInSeat();
        long done = index * piece;
        int blocks = personal ? size : 1;
        for (int peer = 0; peer < blocks; peer++) {
            Transfer.put(address + peer * piece, send, sent.start(peer) + done, rest(sent.bytes(peer), done));
        }
        return blocks * piece;
    }

    @Override
    public void unpack(long index) {
        long done = index * piece;
        for (int peer = 0; receives && peer < size; peer++) {
            long source = meeting.payload(peer) + (personal ? rank * piece : 0);
            Transfer.get(source, receive, received.start(peer) + done, rest(received.bytes(peer), done));
        }
    }

    /** Each rank begins with its next neighbour, so that they do not all read from one. */
    private void fetch(long step, long done) {
        for (int turn = 1; turn < size; turn++) {
            int peer = (rank + turn) % size;
            long address = pipeline.isExposed(peer)
                    ? pipeline.buffer(peer) + sources[peer] + done
                    : pipeline.slot(peer, step) + place(peer, rank);
            Transfer.get(address, receive, received.start(peer) + done, rest(received.bytes(peer), done));
        }
    }
}
