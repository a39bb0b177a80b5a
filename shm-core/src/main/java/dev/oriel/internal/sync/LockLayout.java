package dev.oriel.internal.sync;

import dev.oriel.internal.sys.Memory;

/**
 * The layout of a read-write lock, for a window's part or in a user's memory. All zeros is a free lock.
 *
 * <pre>
 *  0  long    writer: 0, or a holder (see Holder) shifted left by 2, with TRYING, HELD or ABANDONED
 *  8  long    lease: the waiter that the others make way for, or 0        see FairnessLease
 * 16  int     bell
 * 20  int     how often the writing thread holds it                      see ThreadLocks
 * 24  long    that thread's name
 * 32  int[n]  each rank's readers: its 16-bit tag (see WindowOpeners), above a 16-bit count
 * </pre>
 */
public final class LockLayout {
    public static final int WRITER_OFFSET = 0;
    public static final int LEASE_OFFSET = WRITER_OFFSET + Long.BYTES;
    public static final int BELL_OFFSET = LEASE_OFFSET + Long.BYTES;
    public static final int HOLDS_OFFSET = BELL_OFFSET + Integer.BYTES;
    public static final int THREAD_OFFSET = HOLDS_OFFSET + Integer.BYTES;
    public static final int READERS_OFFSET = THREAD_OFFSET + Long.BYTES;

    /** The writer is looking for readers, and has written no data. */
    public static final int TRYING = 1;

    public static final int HELD = 2;
    public static final int ABANDONED = 3;
    public static final int STATE_BITS = 2;
    public static final int COUNT_BITS = 16;
    public static final int COUNT_MASK = (1 << COUNT_BITS) - 1;

    private LockLayout() {}

    public static long length(int size) {
        return Memory.alignUp(READERS_OFFSET + (long) size * Integer.BYTES, Long.BYTES);
    }

    public static int stateOf(long writer) {
        return (int) writer & ((1 << STATE_BITS) - 1);
    }

    public static long holderOf(long writer) {
        return writer >>> STATE_BITS;
    }

    public static long readers(long lock, int rank) {
        return lock + READERS_OFFSET + (long) rank * Integer.BYTES;
    }

    public static int tagOf(int readers) {
        return readers >>> COUNT_BITS;
    }

    public static int countOf(int readers) {
        return readers & COUNT_MASK;
    }
}
