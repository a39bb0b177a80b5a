package dev.oriel.internal.alloc;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/**
 * Buddy allocation: a block takes a span of 2<sup>order</sup> bytes, made by halving a larger span, and two free halves
 * merge again. Of the smallest spans that fit, the lowest is taken, which keeps the pages in use few.
 *
 * <p>A pool whose size is no power of two is treated as the next larger one. Spans that start past its end are never
 * listed and count as free; the one span that crosses the end takes any block that stops short of it. So an empty pool
 * always holds one block of its full size.
 *
 * <p>A program that frees a buffer tends to ask for the same size next, and would pay for merging all the way up and
 * splitting all the way down. The last few freed spans therefore stay unmerged until a request matches none of them.
 */
final class BuddyStrategy implements PoolStrategy {
    private static final int MAX_UNMERGED = 16;

    private final long capacity;
    private final int topOrder;
    private final List<TreeSet<Long>> freeByOrder = new ArrayList<>();
    private final long[] unmergedOffsets = new long[MAX_UNMERGED];
    private final int[] unmergedOrders = new int[MAX_UNMERGED];
    private int unmerged;

    BuddyStrategy(long capacity) {
        this.capacity = capacity;
        topOrder = orderOf(capacity);
        for (int order = 0; order <= topOrder; order++) {
            freeByOrder.add(new TreeSet<>());
        }
        freeByOrder.get(topOrder).add(0L);
    }

    @Override
    public long allocate(long bytes, long alignment) {
        int order = orderOf(bytes);
        for (int i = unmerged - 1; i >= 0; i--) {
            long offset = unmergedOffsets[i];
            if (unmergedOrders[i] == order && fits(offset, bytes, alignment)) {
                unmerged--;
                unmergedOffsets[i] = unmergedOffsets[unmerged];
                unmergedOrders[i] = unmergedOrders[unmerged];
                return offset;
            }
        }
        mergeAll();
        return split(order, bytes, alignment);
    }

    @Override
    public void free(long offset, long bytes) {
        if (unmerged == MAX_UNMERGED) {
            mergeAll();
        }
        unmergedOffsets[unmerged] = offset;
        unmergedOrders[unmerged] = orderOf(bytes);
        unmerged++;
    }

    private long split(int wantedOrder, long bytes, long alignment) {
        // Only the lowest span of each order is tried. Any span as large as the alignment is aligned.
        for (int order = wantedOrder; order <= topOrder; order++) {
            TreeSet<Long> spans = freeByOrder.get(order);
            if (!spans.isEmpty() && fits(spans.first(), bytes, alignment)) {
                long offset = spans.removeFirst();
                for (int half = order - 1; half >= wantedOrder; half--) {
                    long upper = offset + (1L << half);
                    if (upper < capacity) {
                        freeByOrder.get(half).add(upper);
                    }
                }
                return offset;
            }
        }
        return NO_ROOM;
    }

    private void mergeAll() {
        while (unmerged > 0) {
            unmerged--;
            long offset = unmergedOffsets[unmerged];
            int order = unmergedOrders[unmerged];
            while (order < topOrder && takeIfFree(offset ^ (1L << order), order)) {
                offset &= ~(1L << order);
                order++;
            }
            freeByOrder.get(order).add(offset);
        }
    }

    private boolean takeIfFree(long offset, int order) {
        return offset >= capacity || freeByOrder.get(order).remove(offset);
    }

    private boolean fits(long offset, long bytes, long alignment) {
        return (offset & (alignment - 1)) == 0 && bytes <= capacity - offset;
    }

    private static int orderOf(long bytes) {
        return Long.SIZE - Long.numberOfLeadingZeros(bytes - 1);
    }
}
