package dev.oriel.internal.datatype;

import org.jspecify.annotations.Nullable;

/** Where some pieces of one size lie, for a loop that visits them without moving a {@link Cursor} for each. */
public final class Pieces {
    private long base;
    private long stride;
    private long @Nullable [] offsets;
    private int first;
    private int count;

    Pieces strided(long start, long step, long pieces) {
        base = start;
        stride = step;
        offsets = null;
        count = (int) Math.min(pieces, Integer.MAX_VALUE);
        return this;
    }

    Pieces listed(long origin, long[] list, int from) {
        base = origin;
        offsets = list;
        first = from;
        count = list.length - from;
        return this;
    }

    public int count() {
        return count;
    }

    public long position(int index) {
        long[] list = offsets;
        return base + (list == null ? index * stride : list[first + index]);
    }
}
