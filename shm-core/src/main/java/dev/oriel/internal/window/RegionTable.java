package dev.oriel.internal.window;

import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The regions that one rank has attached to a dynamic window, in order. Only that rank writes; all read.
 *
 * <pre>
 *     0  long    version; its low bit says which copy to read
 *     8  int[2]  the number of regions in each copy
 * 65536  two copies of MAX_REGIONS entries: long start, long end, as offsets in the rank's heap
 * </pre>
 *
 * The writer turns readers to one copy while it changes the other, and a reader tries again if the version has moved.
 * So readers never wait, even for a writer that is stopped or dead half way. Pages are reserved as the table grows.
 */
final class RegionTable {
    static final int MAX_REGIONS = 1 << 16;
    static final int HEADER_LENGTH = 16;
    static final int ENTRY_LENGTH = 2 * Long.BYTES;

    private static final int COUNTS_OFFSET = Long.BYTES;
    private static final long COPIES_OFFSET = 65536;
    private static final long COPY_LENGTH = (long) MAX_REGIONS * ENTRY_LENGTH;

    static final long LENGTH = COPIES_OFFSET + 2 * COPY_LENGTH;

    private RegionTable() {}

    static long copyOffset(int copy) {
        return COPIES_OFFSET + copy * COPY_LENGTH;
    }

    /** Returns whether the region at a guessed index holds the range. A wrong guess does no harm. */
    static boolean holdsAt(long table, int guess, long start, long end) {
        long version = Memory.getLongAcquire(table);
        int copy = (int) version & 1;
        long entry = entry(table, copy, guess);
        return guess < count(table, copy)
                && Memory.getLong(entry) <= start
                && end <= Memory.getLong(entry + Long.BYTES)
                && isUnchanged(table, version);
    }

    /** Returns the index of the region in which the range starts, if adjacent regions cover all of it; else -1. */
    static int find(long table, long start, long end) {
        while (true) {
            long version = Memory.getLongAcquire(table);
            int copy = (int) version & 1;
            int count = count(table, copy);
            int first = floor(table, copy, count, start);
            long covered = start;
            for (int index = first; index >= 0 && index < count && covered < end; index++) {
                long entry = entry(table, copy, index);
                if (Memory.getLong(entry) > covered) {
                    break;
                }
                covered = Math.max(covered, Memory.getLong(entry + Long.BYTES));
            }
            if (isUnchanged(table, version)) {
                return covered >= end ? first : -1;
            }
        }
    }

    /** Adds a region, unless it overlaps another or starts where another does. The caller has reserved its entry. */
    static boolean add(long table, long start, long end) {
        int count = count(table, 0);
        int index = floor(table, 0, count, start) + 1;
        long before = entry(table, 0, index - 1);
        if ((index > 0 && (Memory.getLong(before) == start || Memory.getLong(before + Long.BYTES) > start))
                || (index < count && Memory.getLong(entry(table, 0, index)) < end)) {
            return false;
        }
        for (int copy = 0; copy < 2; copy++) {
            turnReadersAway(table);
            move(table, copy, index, index + 1, count - index);
            Memory.putLong(entry(table, copy, index), start);
            Memory.putLong(entry(table, copy, index) + Long.BYTES, end);
            setCount(table, copy, count + 1);
        }
        return true;
    }

    static void remove(long table, long start) {
        int count = count(table, 0);
        int index = floor(table, 0, count, start);
        for (int copy = 0; index >= 0 && copy < 2; copy++) {
            turnReadersAway(table);
            move(table, copy, index + 1, index, count - index - 1);
            setCount(table, copy, count - 1);
        }
    }

    private static void turnReadersAway(long table) {
        Memory.getAndAddLong(table, 1); // releases the copy just written, and precedes the writes to the next
        VarHandle.storeStoreFence();
    }

    private static boolean isUnchanged(long table, long version) {
        VarHandle.loadLoadFence();
        return Memory.getLongAcquire(table) == version;
    }

    /** Returns the index of the last region that starts at or before the offset, or -1. */
    private static int floor(long table, int copy, int count, long offset) {
        int low = -1;
        int high = count;
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (Memory.getLong(entry(table, copy, middle)) <= offset) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static void move(long table, int copy, int from, int to, int entries) {
        MemorySegment.copy(
                Memory.ALL,
                entry(table, copy, from),
                Memory.ALL,
                entry(table, copy, to),
                (long) entries * ENTRY_LENGTH);
    }

    private static long entry(long table, int copy, int index) {
        return table + copyOffset(copy) + (long) index * ENTRY_LENGTH;
    }

    private static int count(long table, int copy) {
        return Memory.getInt(table + COUNTS_OFFSET + (long) copy * Integer.BYTES);
    }

    private static void setCount(long table, int copy, int count) {
        Memory.putInt(table + COUNTS_OFFSET + (long) copy * Integer.BYTES, count);
    }
}
