package dev.oriel.internal.datatype;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Finds bytes that layouts touch twice. An overlap that is reported is always real. */
public final class Overlap {
    /** How many blocks of an irregular layout are compared, unless its own description is longer than that. */
    private static final int MAX_BLOCKS = 1 << 20;

    private Overlap() {}

    /** Whether a layout overlaps itself. This allocates, so callers keep the verdict. */
    static boolean within(Layout layout) {
        if (layout.size > layout.span()) {
            return true;
        }
        return !nestsCleanly(layout) && blocksCollide(layout);
    }

    /** Whether two walks meet. This is exact if each moves upwards through memory; otherwise it may miss. */
    public static boolean between(Cursor a, Cursor b) {
        while (a.hasMore() && b.hasMore()) {
            if (a.position() + a.length() <= b.position()) {
                a.skip(a.length(), 1);
            } else if (b.position() + b.length() <= a.position()) {
                b.skip(b.length(), 1);
            } else {
                return true;
            }
        }
        return false;
    }

    /**
     * Proves vectors, subarrays and their transposes disjoint without visiting their blocks. Nested repeats touch the
     * same bytes in whatever order they are nested, so it is enough that, from the shortest stride up, each stride
     * clears everything that the shorter ones span.
     */
    private static boolean nestsCleanly(Layout layout) {
        List<Layout> repeats = new ArrayList<>();
        Layout core = layout;
        for (; core.isRepeat(); core = core.part(0)) {
            if (core.count > 1) {
                repeats.add(core);
            }
        }
        repeats.sort(Comparator.comparingLong(repeat -> Math.abs(repeat.stride)));
        long span = core.span();
        for (Layout repeat : repeats) {
            if (Math.abs(repeat.stride) < span) {
                return false;
            }
            span += (repeat.count - 1) * Math.abs(repeat.stride);
        }
        return core.isOneBlock() || !blocksCollide(core);
    }

    private static boolean blocksCollide(Layout layout) {
        long limit = Math.max(MAX_BLOCKS, layout.isRepeat() ? 0 : layout.count);
        long[] starts = new long[16];
        long[] ends = new long[16];
        int count = 0;
        Cursor cursor = new Cursor().overBytes(layout);
        for (; cursor.hasMore() && count < limit; cursor.skip(cursor.length(), 1)) {
            if (count == starts.length) {
                starts = Arrays.copyOf(starts, 2 * count);
                ends = Arrays.copyOf(ends, 2 * count);
            }
            starts[count] = cursor.position();
            ends[count++] = cursor.position() + cursor.length();
        }
        // Blocks are disjoint exactly if starts and ends alternate, so the two can be sorted apart.
        Arrays.sort(starts, 0, count);
        Arrays.sort(ends, 0, count);
        for (int i = 1; i < count; i++) {
            if (starts[i] < ends[i - 1]) {
                return true;
            }
        }
        return false;
    }
}
