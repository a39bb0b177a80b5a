package dev.oriel.halo;

import dev.oriel.Op;
import java.lang.foreign.MemorySegment;

/** Some cells of a field, in the order that they have in a message. Messages lie at raw addresses. */
sealed interface Cells permits Boxes, Selection {
    /** Returns the length of the cells in a message. */
    long bytes();

    /** Copies the cells to a message. */
    void pack(MemorySegment field, long address);

    /** Copies a message to the cells. */
    void unpack(long address, MemorySegment field);

    /** Combines a message into the cells, in order. */
    void combine(long address, MemorySegment field, Op op);
}
