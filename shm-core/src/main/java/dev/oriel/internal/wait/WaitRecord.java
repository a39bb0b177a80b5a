package dev.oriel.internal.wait;

import dev.oriel.internal.sys.Memory;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A long wait, as its thread shows it to {@code oriel inspect}. Nothing else reads it, so a record that changes while
 * it is read does no harm.
 *
 * <pre>
 *  0  long     since when, epoch milliseconds; 0 while the record is free
 *  8  int      the WaitKind's ordinal
 * 12  int      target rank in the window, or -1
 * 16  long     window id, or 0
 * 32  long[4]  the job ranks that are waited for, a bit each
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // the golden file guards the ordinals
public record WaitRecord(long sinceMillis, WaitKind kind, int target, long windowId, BitSet blockers) {
    /** How many a rank has. */
    public static final int COUNT = 14;

    public static final int KIND_OFFSET = Long.BYTES;
    public static final int TARGET_OFFSET = KIND_OFFSET + Integer.BYTES;
    public static final int WINDOW_OFFSET = TARGET_OFFSET + Integer.BYTES;
    public static final int BLOCKERS_OFFSET = 4 * Long.BYTES;
    public static final int BLOCKER_WORDS = 4;
    public static final int LENGTH = BLOCKERS_OFFSET + BLOCKER_WORDS * Long.BYTES;

    /** Reads one of the {@link #COUNT} records that begin at an address, or returns null if it is free. */
    public static @Nullable WaitRecord read(long records, int index) {
        long record = records + (long) index * LENGTH;
        long since = Memory.getLongAcquire(record);
        int kind = Memory.getInt(record + KIND_OFFSET);
        if (since <= 0 || kind < 0 || kind >= WaitKind.values().length) {
            return null;
        }
        long[] blockers = new long[BLOCKER_WORDS];
        for (int i = 0; i < blockers.length; i++) {
            blockers[i] = Memory.getLong(record + BLOCKERS_OFFSET + (long) i * Long.BYTES);
        }
        return new WaitRecord(
                since,
                WaitKind.values()[kind],
                Memory.getInt(record + TARGET_OFFSET),
                Memory.getLong(record + WINDOW_OFFSET),
                BitSet.valueOf(blockers));
    }

    /** Takes a free record and returns its address, or 0 if the rank's other threads have them all. */
    static long take(long records, long sinceMillis, WaitKind kind, int target, long windowId) {
        for (int index = 0; index < COUNT; index++) {
            long record = records + (long) index * LENGTH;
            if (Memory.compareAndSetLong(record, 0, -1)) {
                Memory.putInt(record + KIND_OFFSET, kind.ordinal());
                Memory.putInt(record + TARGET_OFFSET, target);
                Memory.putLong(record + WINDOW_OFFSET, windowId);
                Memory.putLongRelease(record, sinceMillis); // acquired in read
                return record;
            }
        }
        return 0;
    }

    static void setBlockers(long record, long[] blockers) {
        for (int i = 0; i < blockers.length; i++) {
            Memory.putLong(record + BLOCKERS_OFFSET + (long) i * Long.BYTES, blockers[i]);
        }
    }

    static void free(long record) {
        Memory.putLongRelease(record, 0);
    }
}
