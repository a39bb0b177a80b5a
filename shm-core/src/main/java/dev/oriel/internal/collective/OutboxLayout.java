package dev.oriel.internal.collective;

import dev.oriel.internal.sys.Memory;

/**
 * The layout of the memory through which a rank passes long buffers in one communicator. It lies in the rank's heap,
 * and only that rank writes it.
 *
 * <pre>
 *         0  long  ticks: how many stages of the current call the rank has been through
 * next page  the slots, which steps use in turn
 * </pre>
 */
final class OutboxLayout {
    static final int TICKS_OFFSET = 0;
    static final long SLOTS_OFFSET = Memory.PAGE_BYTES;

    /** At least as many as a call has stages. All of them together should stay in a core's own cache. */
    static final int SLOTS = 4;

    static final int SLOT_LENGTH = 64 * 1024;
    static final long LENGTH = SLOTS_OFFSET + (long) SLOTS * SLOT_LENGTH;

    /** A multiple of every element's size, and of a cache line. */
    static final int PIECE_ALIGNMENT = 64;

    private OutboxLayout() {}

    static long slotOffset(long step) {
        return SLOTS_OFFSET + step % SLOTS * SLOT_LENGTH;
    }

    /** Returns the length of each part, if a slot is divided into that many. */
    static long partLength(int parts) {
        return SLOT_LENGTH / parts & -PIECE_ALIGNMENT;
    }
}
