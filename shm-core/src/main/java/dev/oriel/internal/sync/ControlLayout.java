package dev.oriel.internal.sync;

import dev.oriel.internal.sys.Memory;

/**
 * The layout of a window's control words, which lie apart from its data and are all zero at first.
 *
 * <pre>
 *   0  int   bell of those who wait in a fence
 *   8  long  how often any rank's fences have been marked as failed   see EpochFailures
 *  16  int   1 once the window has lost its name     see NamedWindows
 * 128  bits  the lanes that have ever been used      see AtomicGate
 * 256  GATES gates, a line each                      see AtomicGate
 * ...  one block per rank:
 *        0  long  opening                            see Opening
 *        8  long  the generation that its counters belong to
 *       16  long  the fence round in which it calls free
 *       24  int   the tag of its read holds, with bit 16 set       see WindowOpeners
 *       28  int   not 0 if its fences are out of step             see EpochFailures
 *       32  long[4]  the ranks with which its PSCW is out of step
 *      128  long  the fence round that it has reached
 *      256  int   bell on which it waits in start and await
 *      260  int   bell of those who wait for a signal in its part
 *      384  LANES lanes, a line each                 see AtomicGate
 *      896  the lock on its part                     see LockLayout
 *      ...  long[n]  how often it has posted to each peer    see Handshakes
 *      ...  long[n]  how often it has completed at each peer
 * </pre>
 */
public final class ControlLayout {
    public static final int FENCE_BELL_OFFSET = 0;
    public static final int FENCE_FAILURES_OFFSET = Long.BYTES;
    public static final int REMOVED_OFFSET = FENCE_FAILURES_OFFSET + Long.BYTES;
    public static final int USED_LANES_OFFSET = Memory.LINE_BYTES;
    public static final int GATES_OFFSET = 2 * Memory.LINE_BYTES;
    public static final int GATES = 32;
    public static final int BLOCKS_OFFSET = GATES_OFFSET + GATES * Memory.LINE_BYTES;

    public static final int OPENING_OFFSET = 0;
    public static final int GENERATION_OFFSET = OPENING_OFFSET + Long.BYTES;
    public static final int FREE_ROUND_OFFSET = GENERATION_OFFSET + Long.BYTES;
    public static final int READER_TAG_OFFSET = FREE_ROUND_OFFSET + Long.BYTES;
    public static final int FENCE_FAILED_OFFSET = READER_TAG_OFFSET + Integer.BYTES;
    public static final int FAILED_PAIRS_OFFSET = FENCE_FAILED_OFFSET + Integer.BYTES;
    public static final int FAILED_PAIRS_LENGTH = 4 * Long.BYTES;
    public static final int FENCE_ROUND_OFFSET = Memory.LINE_BYTES;
    public static final int EPOCH_BELL_OFFSET = 2 * Memory.LINE_BYTES;
    public static final int SIGNAL_BELL_OFFSET = EPOCH_BELL_OFFSET + Integer.BYTES;
    public static final int LANES_OFFSET = 3 * Memory.LINE_BYTES;
    public static final int LANES = 4;
    public static final int LOCK_OFFSET = LANES_OFFSET + LANES * Memory.LINE_BYTES;

    private ControlLayout() {}

    public static long postsOffset(int size) {
        return Memory.alignUp(LOCK_OFFSET + LockLayout.length(size), Memory.LINE_BYTES);
    }

    /** On lines of their own: a peer that polls the posts would otherwise take the line from under a complete. */
    public static long completesOffset(int size) {
        return postsOffset(size) + countersLength(size);
    }

    public static long blockLength(int size) {
        return completesOffset(size) + countersLength(size);
    }

    private static long countersLength(int size) {
        return Memory.alignUp((long) size * Long.BYTES, Memory.LINE_BYTES);
    }

    public static long blockOffset(int size, int rank) {
        return BLOCKS_OFFSET + rank * blockLength(size);
    }

    public static long length(int size) {
        return blockOffset(size, size);
    }
}
