package dev.oriel.internal.collective;

import static dev.oriel.internal.job.MeetingLayout.PAYLOAD_LENGTH;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.PrimitiveArrays;
import dev.oriel.internal.kernel.Reduction;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The collective calls that combine buffers. Contributions are always folded from rank 0 upwards, so floating-point
 * results are the same on all ranks, in all runs and for all lengths.
 *
 * <p>A short buffer takes one round, after which each rank folds all of it. A long one goes through the {@link
 * Pipeline}, and each step is cut into a slice for each rank. A rank stages the others' slices, folds its own, and
 * fetches the others' results. In a scan, every rank needs another result, and so folds each whole step for itself.
 */
public final class Reductions implements Pipeline.Stages {
    private static final int STAGE = 0;
    private static final int FOLD = 1;
    private static final int STAGES = 3;
    private static final long[] NO_BOUNDS = {};

    private final Meeting meeting;
    private final Pipeline pipeline;
    private final int rank;
    private final int size;
    /** Holds a short result while it is folded. */
    private final MemorySegment scratch = Arena.ofAuto().allocate(PAYLOAD_LENGTH, Memory.LINE_BYTES);

    // The call under way.
    private MemorySegment send = MemorySegment.NULL;
    private MemorySegment receive = MemorySegment.NULL;
    private TypeMap type = TypeMap.of(Element.LONG);
    private Op op = Op.SUM;
    private boolean scans;
    /** How many ranks, from 0 upwards, contribute to what this rank receives. It may be none. */
    private int contributors;

    private long slice;
    private long stepBytes;

    Reductions(Meeting meeting, Pipeline pipeline) {
        this.meeting = meeting;
        this.pipeline = pipeline;
        rank = meeting.members().rank();
        size = meeting.members().size();
    }

    /** Makes any of the calls that take segments. */
    public void reduce(Call call, int root, MemorySegment from, MemorySegment to, TypeMap element, Op operation) {
        scans = call == Call.SCAN || call == Call.EXCLUSIVE_SCAN;
        contributors = scans ? rank + (call == Call.SCAN ? 1 : 0) : call == Call.ALL_REDUCE || rank == root ? size : 0;
        try {
            Buffers.checkRoot(root, size);
            Reduction.check(element, operation);
            UserSegments.check("send buffer", from, false);
            if (contributors > 0) {
                UserSegments.check("receive buffer", to, true);
                Buffers.checkHolds(to, from.byteSize());
                Buffers.checkApart(from, to, 0);
            }
            if ((from.byteSize() & (element.extent() - 1)) != 0) { // predefined extents are powers of two
                throw new RmaException(
                        ErrorClass.COUNT,
                        from.byteSize() + " bytes are not a whole number of " + element + " elements");
            }
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        long signature = begin(call, root, element, operation);
        if (from.byteSize() > PAYLOAD_LENGTH) {
            reduceInSteps(signature, from, to);
        } else if (foldInOneRound(signature, from, from.byteSize())) {
            try {
                deliver(scratch.address(), to, 0, from.byteSize());
            } catch (RuntimeException e) {
                throw Buffers.lost(e);
            }
        }
    }

    /** Reduces a range of an array of primitives in place, on all ranks. */
    public void allReduce(Object array, int index, int count, ValueLayout layout, TypeMap element, Op operation) {
        try {
            Reduction.check(element, operation);
            PrimitiveArrays.bytesIn(array, index, count, element);
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        scans = false;
        contributors = size;
        long signature = begin(Call.ALL_REDUCE, 0, element, operation);
        long bytes = count * element.extent();
        if (bytes > PAYLOAD_LENGTH) {
            MemorySegment range = PrimitiveArrays.segmentOf(array).asSlice(index * element.extent(), bytes);
            reduceInSteps(signature, range, range);
        } else { // without making a segment
            MemorySegment.copy(array, index, scratch, layout, 0, count);
            foldInOneRound(signature, scratch, bytes);
            meeting.checkOpen(); // after a close, the result may have been computed from zeros
            MemorySegment.copy(scratch, layout, 0, array, index, count);
        }
    }

    private long begin(Call call, int root, TypeMap element, Op operation) {
        type = element;
        op = operation;
        return call.signature(root, operation, element.toString().hashCode());
    }

    /** Leaves the result in the scratch memory, and returns whether this rank has one. */
    private boolean foldInOneRound(long signature, MemorySegment from, long bytes) {
        meeting.meetWith(signature, bytes, from, bytes);
        return foldPayloads(bytes);
    }

    private boolean foldPayloads(long bytes) {
        for (int peer = 0; peer < contributors; peer++) {
            foldIn(peer, scratch.address(), Memory.ALL, meeting.payload(peer), bytes);
        }
        return contributors > 0;
    }

    private void foldIn(int peer, long result, MemorySegment contribution, long offset, long bytes) {
        if (peer == 0) {
            Transfer.put(result, contribution, offset, bytes);
        } else {
            Reduction.combine(result, contribution, offset, bytes / type.extent(), type, op);
        }
    }

    /** The padding of a value-index pair is left as it is. */
    private void deliver(long result, MemorySegment to, long offset, long bytes) {
        if (type.size() == type.extent()) {
            Transfer.get(result, to, offset, bytes);
        } else {
            Transfer.get(result, bytes / type.extent(), type, to, offset, bytes / type.extent(), type);
        }
    }

    private void reduceInSteps(long signature, MemorySegment from, MemorySegment to) {
        pipeline.offer(signature, from.byteSize(), 0, from, NO_BOUNDS, 0);
        send = from;
        receive = to;
        try {
            pipeline.run(signature, from, this);
        } finally {
            send = MemorySegment.NULL;
            receive = MemorySegment.NULL;
        }
    }

    @Override
    public long pieces() {
        return Math.ceilDiv(send.byteSize(), PAYLOAD_LENGTH);
    }

    private long pieceLength(long index) {
        return Math.min(send.byteSize() - index * PAYLOAD_LENGTH, PAYLOAD_LENGTH);
    }

    @Override
    public long pack(long index, long address) {
        Transfer.put(address, send, index * PAYLOAD_LENGTH, pieceLength(index));
        return pieceLength(index);
    }

    @Override
    public void unpack(long index) {
        if (foldPayloads(pieceLength(index))) {
            deliver(scratch.address(), receive, index * PAYLOAD_LENGTH, pieceLength(index));
        }
    }

    @Override
    public void plan() {
        long evenShare = Memory.alignUp(Math.ceilDiv(send.byteSize(), size), OutboxLayout.PIECE_ALIGNMENT);
        slice = scans ? OutboxLayout.partLength(2) : Math.min(OutboxLayout.partLength(size), evenShare);
        stepBytes = scans ? slice : slice * size;
    }

    @Override
    public int stages() {
        return STAGES;
    }

    @Override
    public long steps() {
        return Math.ceilDiv(send.byteSize(), stepBytes);
    }

    /** A result is delivered only after all ranks have folded its step, since it may overwrite an exposed buffer. */
    @Override
    public void run(int stage, long step) {
        if (scans) {
            scan(stage, step);
        } else if (stage == FOLD) {
            fold(step, rank * slice, size, pipeline.slot(rank, step) + rank * slice);
        } else {
            for (int peer = 0; peer < size; peer++) {
                long place = peer * slice;
                if (stage == STAGE && peer != rank) {
                    stage(step, place);
                } else if (stage != STAGE && contributors > 0) {
                    deliver(pipeline.slot(peer, step) + place, receive, step * stepBytes + place, length(step, place));
                }
            }
        }
    }

    /** The first half of a slot holds the contribution, and the second the result. */
    private void scan(int stage, long step) {
        long result = pipeline.slot(rank, step) + slice;
        if (stage == STAGE) {
            stage(step, 0);
        } else if (stage == FOLD) {
            fold(step, 0, contributors, result);
        } else if (contributors > 0) {
            deliver(result, receive, step * stepBytes, length(step, 0));
        }
    }

    /** Returns the length of the slice at a place in a step. The last ones may be short or empty. */
    private long length(long step, long place) {
        return Math.clamp(send.byteSize() - step * stepBytes - place, 0, slice);
    }

    private void stage(long step, long place) {
        if (!pipeline.isExposed(rank)) {
            Transfer.put(pipeline.slot(rank, step) + place, send, step * stepBytes + place, length(step, place));
        }
    }

    private void fold(long step, long place, int ranks, long result) {
        long offset = step * stepBytes + place;
        long bytes = length(step, place);
        for (int peer = 0; peer < ranks; peer++) {
            if (peer == rank) {
                foldIn(peer, result, send, offset, bytes);
            } else {
                long address =
                        pipeline.isExposed(peer) ? pipeline.buffer(peer) + offset : pipeline.slot(peer, step) + place;
                foldIn(peer, result, Memory.ALL, address, bytes);
            }
        }
    }
}
