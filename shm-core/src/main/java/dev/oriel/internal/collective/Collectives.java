package dev.oriel.internal.collective;

import static dev.oriel.internal.job.MeetingLayout.PAYLOAD_LENGTH;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.Reduction;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Broadcasts, reductions and gathers. Segments travel through the seats a payload at a time. Every rank folds the
 * contributions itself, from rank 0 upwards, so floating-point results are the same on all ranks and in all runs.
 */
public final class Collectives {
    private final Meeting meeting;
    private final int rank;
    private final int size;
    private final MemorySegment partialResult = Arena.ofAuto().allocate(PAYLOAD_LENGTH, Memory.LINE_BYTES);

    public Collectives(Meeting meeting) {
        this.meeting = meeting;
        rank = meeting.members().rank();
        size = meeting.members().size();
    }

    public void barrier() {
        meeting.meet(Call.BARRIER.signature(), 0, Round.ONLY);
    }

    /** Broadcasts the bits of a {@code long} or a {@code double}. */
    public long broadcast(Call call, int root, long bits) {
        try {
            checkRoot(root);
        } catch (RmaException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        meeting.meet(call.signature(root, Op.NO_OP, 0), bits, Round.ONLY);
        return meeting.value(root);
    }

    public long allReduceLong(long value, TypeMap type, Op op) {
        meetToReduce(Call.ALL_REDUCE_LONG, value, type, op);
        long result = meeting.value(0);
        for (int peer = 1; peer < size; peer++) {
            result = Reduction.combineLong(result, meeting.value(peer), op);
        }
        return result;
    }

    public double allReduceDouble(double value, TypeMap type, Op op) {
        meetToReduce(Call.ALL_REDUCE_DOUBLE, Double.doubleToRawLongBits(value), type, op);
        double result = Double.longBitsToDouble(meeting.value(0));
        for (int peer = 1; peer < size; peer++) {
            result = Reduction.combineDouble(result, Double.longBitsToDouble(meeting.value(peer)), op);
        }
        return result;
    }

    private void meetToReduce(Call call, long bits, TypeMap type, Op op) {
        try {
            Reduction.check(type, op);
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        meeting.meet(call.signature(0, op, 0), bits, Round.ONLY);
    }

    /** Gathers the bits of a {@code long} or a {@code double}. */
    public long[] allGather(Call call, long bits) {
        meeting.meet(call.signature(), bits, Round.ONLY);
        long[] all = new long[size];
        for (int peer = 0; peer < size; peer++) {
            all[peer] = meeting.value(peer);
        }
        return all;
    }

    public void broadcast(int root, MemorySegment buffer) {
        try {
            checkRoot(root);
            UserSegments.check("buffer", buffer, rank != root);
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        long signature = Call.BROADCAST.signature(root, Op.NO_OP, 0);
        long done = 0;
        do {
            long bytes = send(signature, buffer, done, rank == root);
            try {
                if (rank != root) {
                    Transfer.get(meeting.payload(root), buffer, done, bytes);
                }
            } catch (RuntimeException e) {
                throw lostBuffer(e, done + bytes < buffer.byteSize());
            }
            done += bytes;
        } while (done < buffer.byteSize());
    }

    /** Reduces at the root, or at all ranks if the call is {@code ALL_REDUCE}. */
    public void reduce(Call call, int root, MemorySegment send, MemorySegment receive, TypeMap type, Op op) {
        boolean receives = call == Call.ALL_REDUCE || rank == root;
        try {
            checkRoot(root);
            Reduction.check(type, op);
            checkBuffers(send, receive, receives, 1, 0);
            if (send.byteSize() % type.extent() != 0) {
                throw new RmaException(
                        ErrorClass.COUNT, send.byteSize() + " bytes are not a whole number of " + type + " elements");
            }
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        long signature = call.signature(root, op, type.toString().hashCode());
        long done = 0;
        do {
            long bytes = send(signature, send, done, true);
            if (receives) {
                long count = bytes / type.extent();
                Transfer.get(meeting.payload(0), partialResult, 0, bytes);
                for (int peer = 1; peer < size; peer++) {
                    Reduction.combine(partialResult.address(), Memory.ALL, meeting.payload(peer), count, type, op);
                }
                try {
                    Transfer.get(partialResult.address(), count, type, receive, done, count, type);
                } catch (RuntimeException e) {
                    throw lostBuffer(e, done + bytes < send.byteSize());
                }
            }
            done += bytes;
        } while (done < send.byteSize());
    }

    /** Gathers at the root, or at all ranks if the call is {@code ALL_GATHER}. */
    public void gather(Call call, int root, MemorySegment send, MemorySegment receive) {
        boolean receives = call == Call.ALL_GATHER || rank == root;
        try {
            checkRoot(root);
            checkBuffers(send, receive, receives, size, rank * send.byteSize());
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        long signature = call.signature(root, Op.NO_OP, 0);
        long done = 0;
        do {
            long bytes = send(signature, send, done, true);
            try {
                for (int peer = 0; receives && peer < size; peer++) {
                    Transfer.get(meeting.payload(peer), receive, peer * send.byteSize() + done, bytes);
                }
            } catch (RuntimeException e) {
                throw lostBuffer(e, done + bytes < send.byteSize());
            }
            done += bytes;
        } while (done < send.byteSize());
    }

    /** Holds the round for the next piece of a buffer, and returns the piece's length. */
    private long send(long signature, MemorySegment buffer, long done, boolean contributes) {
        long bytes = Math.min(PAYLOAD_LENGTH, buffer.byteSize() - done);
        Round round = done > 0 ? Round.LATER : bytes < buffer.byteSize() ? Round.FIRST : Round.ONLY;
        try {
            meeting.meet(signature, buffer.byteSize(), 0, buffer, done, contributes ? bytes : 0, round);
        } catch (IllegalStateException e) { // from the copy, which comes before this rank's arrival
            throw lostBuffer(e, true);
        }
        return bytes;
    }

    /**
     * Reports a buffer that another thread has closed during the call. If the peers expect another round they are told
     * in it: else they would wait, and then take this rank's next call for the rest of this one.
     */
    private RmaException lostBuffer(RuntimeException cause, boolean roundsRemain) {
        RmaException error = new RmaException(ErrorClass.BUFFER, "A buffer was closed during the call", cause);
        return roundsRemain ? meeting.refuse(error, Round.LATER) : error;
    }

    private void checkRoot(int root) {
        if (root < 0 || root >= size) {
            throw new RmaException(ErrorClass.ROOT, "There is no root " + root + ": the ranks are 0 to " + (size - 1));
        }
    }

    private static void checkBuffers(
            MemorySegment send, MemorySegment receive, boolean receives, int copies, long inPlaceOffset) {
        UserSegments.check("send buffer", send, false);
        if (!receives) {
            return;
        }
        UserSegments.check("receive buffer", receive, true);
        if (receive.byteSize() / copies < send.byteSize()) {
            throw new RmaException(
                    ErrorClass.TRUNCATE,
                    "The receive buffer has " + receive.byteSize() + " bytes, but must hold " + copies + " times "
                            + send.byteSize());
        }
        if (send.address() != receive.address() + inPlaceOffset
                && send.asOverlappingSlice(receive).isPresent()) {
            throw new RmaException(
                    ErrorClass.BUFFER,
                    "The send buffer overlaps the receive buffer, and is not this rank's place in it");
        }
    }
}
