package dev.oriel.ipc.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.GrowingWindow;
import dev.oriel.internal.sys.Memory;

/**
 * Reserves more memory for a map, up to its ceiling. The caller holds the heap's lock. Memory is recorded only after it
 * has been reserved, and is never released, since a reader may touch it at any time.
 */
final class Growth {
    private static final int LEAST_STEP = 4096;
    /** A put waits while the kernel clears this much, which takes long where a hypervisor has to find the pages. */
    private static final int GREATEST_STEP = 32 << 10;

    private final MapMemory memory;
    private final GrowingWindow window;

    Growth(MapMemory memory, GrowingWindow window) {
        this.memory = memory;
        this.window = window;
    }

    /** Makes sure that the first bytes of the heap are backed, or throws {@code NO_MEM}. */
    void backHeap(long bytes) {
        long backed = memory.heapBacked();
        if (bytes <= backed) {
            return;
        }
        long needed = Memory.alignUp(bytes - backed, LEAST_STEP);
        long room = Math.min(headroom(), MapLayout.MAX_HEAP_BYTES - backed);
        if (needed > room) {
            throw new RmaException(
                    ErrorClass.NO_MEM,
                    "There is no room for another " + needed + " bytes in " + memory + ", which takes "
                            + memory.byteSize() + " and may take " + (memory.byteSize() + Math.max(room, 0)));
        }
        long step = Math.max(needed, Math.min(Math.min(backed / 8, GREATEST_STEP), room / 2) & -LEAST_STEP);
        window.reserve(MapLayout.HEAP + backed, step);
        memory.set(MapLayout.HEAP_BACKED, backed + step);
    }

    /** Returns whether a row of the index is backed, or has room below the ceiling. */
    boolean mayHaveRow(int row) {
        return row < memory.rows() || (row < MapLayout.MAX_ROWS && headroom() >= MapLayout.ROW_BYTES);
    }

    /** Backs a row of the index if it is the next. Returns false at the ceiling, and may throw {@code NO_MEM}. */
    boolean backRow(int row) {
        if (row == memory.rows() && mayHaveRow(row)) {
            window.reserve(MapLayout.bucket(0, row), MapLayout.ROW_BYTES);
            memory.set(MapLayout.MORE_ROWS, row);
        }
        return row < memory.rows();
    }

    private long headroom() {
        long ceiling = memory.get(MapLayout.CEILING);
        return ceiling <= 0 ? Long.MAX_VALUE : ceiling - memory.byteSize();
    }
}
