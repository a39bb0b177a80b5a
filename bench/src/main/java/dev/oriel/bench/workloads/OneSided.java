package dev.oriel.bench.workloads;

import dev.oriel.Datatype;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Work in which the target takes no part. Each has a loop of its own, as it would in a program. */
public final class OneSided {
    public static final int INDICES = 10_000;

    /** Each index lies somewhere in a stretch of its own, of this many elements. */
    private static final int INDEX_SPREAD = 5;

    private static final int BURST = 64;
    private static final int COLUMN = 256;
    private static final int STRIDE = COLUMN + 2;

    /** Takes what a loop has read, so that the compiler cannot drop the reads. */
    public static volatile long sink;

    private OneSided() {}

    public static Workload putLong(Rig rig) {
        Window window = rig.lockedWindow(Long.BYTES);
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.putLong(target, 0, i);
                window.flush(target);
            }
        };
    }

    public static Workload getLong(Rig rig) {
        Window window = rig.lockedWindow(Long.BYTES);
        int target = rig.next();
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                sum += window.getLong(target, 0);
                window.flush(target);
            }
            sink = sum;
        };
    }

    public static Workload burst(Rig rig) {
        Window window = rig.lockedWindow(BURST * Long.BYTES);
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                for (long slot = 0; slot < BURST; slot++) {
                    window.putLong(target, slot * Long.BYTES, i);
                }
                window.flush(target);
            }
        };
    }

    public static Workload put(Rig rig, MemorySegment origin) {
        Window window = rig.lockedWindow(origin.byteSize());
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.put(target, 0, origin);
                window.flush(target);
            }
        };
    }

    public static Workload get(Rig rig, long bytes) {
        Window window = rig.lockedWindow(bytes);
        MemorySegment origin = rig.buffer(bytes);
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.get(target, 0, origin);
                window.flush(target);
            }
        };
    }

    public static Workload indexedGet(Rig rig) {
        Datatype indexed = indexed();
        Window window = rig.lockedWindow((long) INDICES * INDEX_SPREAD * Double.BYTES);
        MemorySegment origin = rig.buffer(indexed.size());
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.get(target, 0, 1, indexed, origin, 0, INDICES, Datatype.DOUBLE);
                window.flush(target);
            }
        };
    }

    public static Workload indexedSum(Rig rig) {
        Datatype indexed = indexed();
        Window window = rig.lockedWindow((long) INDICES * INDEX_SPREAD * Double.BYTES);
        MemorySegment origin = rig.buffer(indexed.size());
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.accumulate(target, 0, 1, indexed, origin, 0, INDICES, Datatype.DOUBLE, Op.SUM);
                window.flush(target);
            }
        };
    }

    /** The top two bits of a multiplicative hash scatter the indices, as in the C program. */
    private static Datatype indexed() {
        int[] indices = new int[INDICES];
        Arrays.setAll(indices, i -> i * INDEX_SPREAD + ((i * 0x9e37_79b1) >>> 30));
        return Datatype.indexedBlock(1, indices, Datatype.DOUBLE);
    }

    /** Copies a column of a local matrix into a column of the target's. */
    public static Workload column(Rig rig) {
        long bytes = (long) COLUMN * STRIDE * Double.BYTES;
        Window window = rig.lockedWindow(bytes);
        MemorySegment origin = rig.buffer(bytes);
        Datatype column = Datatype.vector(COLUMN, 1, STRIDE, Datatype.DOUBLE);
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.put(target, 0, 1, column, origin, 0, 1, column);
                window.flush(target);
            }
        };
    }

    public static Workload fetchAndAdd(Rig rig) {
        Window window = rig.lockedWindow(Long.BYTES);
        int target = rig.next();
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                sum += window.fetchAndOpLong(target, 0, 1, Op.SUM);
                window.flush(target);
            }
            sink = sum;
        };
    }

    /** Every swap succeeds. */
    public static Workload compareAndSwap(Rig rig) {
        Window window = rig.lockedWindow(Long.BYTES);
        int target = rig.next();
        return steps -> {
            long first = window.getLong(target, 0);
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                sum += window.compareAndSwapLong(target, 0, first + i, first + i + 1);
                window.flush(target);
            }
            sink = sum;
        };
    }

    public static Workload sum(Rig rig, long bytes) {
        Window window = rig.lockedWindow(bytes);
        MemorySegment origin = rig.buffer(bytes);
        int target = rig.next();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.accumulate(target, 0, origin, Datatype.DOUBLE, Op.SUM);
                window.flush(target);
            }
        };
    }

    /** All ranks that run this go for the last rank's lock. */
    public static Workload lock(Rig rig, LockType type) {
        Window window = rig.window(Long.BYTES);
        int target = rig.comm().size() - 1;
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.lock(target, type);
                window.putLong(target, 0, i);
                window.unlock(target);
            }
        };
    }
}
