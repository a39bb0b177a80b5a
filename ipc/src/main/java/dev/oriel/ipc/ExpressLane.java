package dev.oriel.ipc;

import dev.oriel.internal.sys.Memory;

/**
 * A few slots beside a ring, which carry short messages while the reader keeps up. The ring itself is slower for a
 * single message: its records straddle cache lines, a commit also writes to the next record, and the lines that it
 * moves on to are no longer cached. A slot starts on a line of its own, is never cleared, and is in use again 32
 * messages later.
 *
 * <pre>
 * slot    0  stamp: the complement of the lane's cursor and the ring's position, 32 low bits of each
 *         8  a record, as in the ring
 * cursor  bits 6-63 the bytes of all records so far; bits 0-5 their number
 * </pre>
 *
 * <p>The stamp commits the record, and puts it in order among those of the ring: it is due when the reader has come to
 * the same place in both. Its bytes count towards the ring's capacity, so users cannot tell which way it went.
 */
final class ExpressLane {
    static final int SLOTS = 32;
    static final int SLOT_BYTES = Memory.LINE_BYTES;
    static final int LENGTH = SLOTS * SLOT_BYTES;
    static final int RECORD_OFFSET = Long.BYTES;
    static final int RECORD_BYTES = SLOT_BYTES - RECORD_OFFSET;

    /** One more than a slot's number takes, to tell a full lane from an empty one. */
    private static final int COUNT_BITS = 6;

    private static final int COUNT_MASK = (1 << COUNT_BITS) - 1;

    private ExpressLane() {}

    static int slotOffset(long cursor) {
        return ((int) cursor & (SLOTS - 1)) * SLOT_BYTES;
    }

    /** Never 0, since a position is a multiple of 8. */
    static long stamp(long cursor, long position) {
        return ~(cursor << Integer.SIZE | Integer.toUnsignedLong((int) position));
    }

    /** Returns whether a stamp was made at that cursor, wherever the ring was. */
    static boolean isStampOf(long stamp, long cursor) {
        return stamp != 0 && (int) (~stamp >>> Integer.SIZE) == (int) cursor;
    }

    static long after(long cursor, int span) {
        return (bytes(cursor) + span) << COUNT_BITS | ((cursor + 1) & COUNT_MASK);
    }

    static long bytes(long cursor) {
        return cursor >>> COUNT_BITS;
    }

    static int slotsBetween(long head, long tail) {
        return (int) (tail - head) & COUNT_MASK;
    }
}
