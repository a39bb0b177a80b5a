package dev.oriel.internal.collective;

import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.Reduction;
import org.jspecify.annotations.Nullable;

/** The collective calls of one communicator. Those on single values are here, and take one round. */
public final class Collectives {
    private final Meeting meeting;

    private final int size;
    private final Heap heap;
    // Made on first use, since most programs start sooner without them.
    private @Nullable Pipeline pipeline;
    private @Nullable Movement movement;
    private @Nullable Reductions reductions;

    public Collectives(Meeting meeting, Heap heap) {
        this.meeting = meeting;
        this.heap = heap;
        size = meeting.members().size();
    }

    public Movement movement() {
        if (movement == null) {
            movement = new Movement(meeting, pipeline());
        }
        return movement;
    }

    public Reductions reductions() {
        if (reductions == null) {
            reductions = new Reductions(meeting, pipeline());
        }
        return reductions;
    }

    private Pipeline pipeline() {
        if (pipeline == null) {
            pipeline = new Pipeline(meeting, heap);
        }
        return pipeline;
    }

    /** Unmaps the peers' memory before a repair, so that that of the dead is given back. */
    public void forgetPeers() {
        if (pipeline != null) {
            pipeline.forgetPeers();
        }
    }

    public void barrier() {
        meeting.meet(Call.BARRIER.signature(), 0, Round.ONLY);
    }

    /** Broadcasts the bits of a {@code long} or a {@code double}. */
    public long broadcast(Call call, int root, long bits) {
        try {
            Buffers.checkRoot(root, size);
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
}
