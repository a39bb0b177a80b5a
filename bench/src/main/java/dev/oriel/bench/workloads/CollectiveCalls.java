package dev.oriel.bench.workloads;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;

/**
 * Collective calls on doubles. Before each, a sender writes to every cache line of its buffer, as a program would that
 * had just computed it. Otherwise the readers' caches would still hold it from the call before.
 */
public enum CollectiveCalls {
    ALLREDUCE,
    BROADCAST,
    ALLGATHER,
    ALLTOALL;

    private static final int LINE_BYTES = 64;

    /** Returns the work for a send buffer of that size, which is private or else the allocator's. */
    public Workload on(Rig rig, long bytes, boolean shareable) {
        Communicator comm = rig.comm();
        long receiveBytes = this == ALLGATHER ? bytes * comm.size() : bytes;
        MemorySegment send = shareable ? rig.block(bytes) : rig.buffer(bytes);
        MemorySegment receive = shareable ? rig.block(receiveBytes) : rig.buffer(receiveBytes);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                if (this != BROADCAST || rig.leads()) {
                    rewrite(send, i);
                }
                switch (this) {
                    case ALLREDUCE -> comm.allReduce(send, receive, Datatype.DOUBLE, Op.SUM);
                    case BROADCAST -> comm.broadcast(0, send);
                    case ALLGATHER -> comm.allGather(send, receive);
                    case ALLTOALL -> comm.allToAll(send, receive);
                }
            }
        };
    }

    private static void rewrite(MemorySegment buffer, double value) {
        for (long offset = 0; offset < buffer.byteSize(); offset += LINE_BYTES) {
            buffer.set(JAVA_DOUBLE, offset, value);
        }
    }
}
