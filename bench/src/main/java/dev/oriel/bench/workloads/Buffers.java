package dev.oriel.bench.workloads;

import dev.oriel.AllocatorOptions;
import dev.oriel.SharedAllocator;
import dev.oriel.Window;
import dev.oriel.jmh.Workload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The allocator, and windows over memory that the user brings. */
public final class Buffers {
    private static final int BLOCK_BYTES = 4096;
    private static final int REGIONS = 1000;
    private static final int REGION_BYTES = 64;

    private Buffers() {}

    public static Workload buddy(Rig rig) {
        SharedAllocator pool =
                rig.comm().newAllocator(AllocatorOptions.defaults().withStrategy("buddy"));
        rig.onClose(pool::close);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                pool.free(pool.allocate(BLOCK_BYTES));
            }
        };
    }

    public static Workload confinedArena() {
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                try (Arena arena = Arena.ofConfined()) {
                    sum += arena.allocate(BLOCK_BYTES).address();
                }
            }
            OneSided.sink = sum;
        };
    }

    public static Workload dynamicPut(Rig rig) {
        MemorySegment block = rig.block((long) REGIONS * REGION_BYTES);
        Window window = rig.own(Window.createDynamic(rig.comm()));
        long[] places = new long[REGIONS];
        for (int region = 0; region < REGIONS; region++) {
            places[region] = window.attach(block.asSlice((long) region * REGION_BYTES, REGION_BYTES));
        }
        int target = rig.comm().size() - 1;
        rig.comm().broadcast(target, MemorySegment.ofArray(places));
        return scatter(rig.locked(window), target, places);
    }

    public static Workload allocatedPut(Rig rig) {
        long[] places = new long[REGIONS];
        for (int region = 0; region < REGIONS; region++) {
            places[region] = (long) region * REGION_BYTES;
        }
        return scatter(rig.lockedWindow((long) REGIONS * REGION_BYTES), rig.next(), places);
    }

    /** Never visits a region twice in a row, nor its neighbour next, so remembering the last one does not help. */
    private static Workload scatter(Window window, int target, long[] places) {
        int leap = 387; // shares no factor with the number of regions
        return steps -> {
            int region = 0;
            for (int i = 0; i < steps; i++) {
                window.putLong(target, places[region], i);
                window.flush(target);
                region += region < REGIONS - leap ? leap : leap - REGIONS;
            }
        };
    }

    /** A step is one {@code sync} of a window over an array, after a fill of the array if it is to change. */
    public static Workload reconcile(Rig rig, long bytes, boolean changes) {
        MemorySegment array = MemorySegment.ofArray(new long[(int) (bytes / Long.BYTES)]);
        Window window = rig.locked(rig.own(Window.create(rig.comm(), array, 1)));
        byte[] value = {0};
        return steps -> {
            for (int i = 0; i < steps; i++) {
                if (changes) {
                    array.fill(++value[0]);
                }
                window.sync();
            }
        };
    }
}
