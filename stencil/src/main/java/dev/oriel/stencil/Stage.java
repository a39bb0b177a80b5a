package dev.oriel.stencil;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One generated vector loop. It computes blocks: runs of cells in a row, whose length is a constant of the loop.
 *
 * <p>It reaches native memory through a slice that it takes for each block. C2 knows the slice's class and length, so
 * it allocates nothing, checks once for the whole block, and does not depend on the type profile that other code has
 * left in the Vector API.
 */
abstract class Stage {

    /** How many cells a temporary row holds. */
    static final int TEMPORARY_CELLS = 256;
    /** The cells from one temporary row to the next, which keeps them from competing for one set of the cache. */
    static final int TEMPORARY_PITCH = TEMPORARY_CELLS + 16;

    /** The arguments of a stage. Positions count cells. */
    static final class Frame {
        /** For each field, its segment or its array. */
        final @Nullable Object[] memory;
        /** For each field, where its first cell lies: an index, an address, or an offset in the segment. */
        final long[] origins;

        final double[] parameters;
        MemorySegment temporaries = MemorySegment.NULL;
        long temporariesAddress;
        long planePitch;
        long rowPitch;

        /** The offset of the first row's first cell. */
        long rowStart;

        int rows;
        /** Where in each row the first block begins. */
        long column;

        int blocks;
        /** No block begins later than this: the last of a row is moved back to end with it. */
        long lastColumn;

        /** Whether to go through the blocks without computing them, which is a cheap way to make a stage hot. */
        boolean dry;

        Frame(int fields, double[] parameters) {
            memory = new Object[fields];
            origins = new long[fields];
            this.parameters = parameters;
        }

        void reserveTemporaries(int slots) {
            long bytes = (long) slots * TEMPORARY_PITCH * Double.BYTES;
            if (temporaries.byteSize() < bytes) {
                temporaries = Arena.ofAuto().allocate(bytes, 64);
                temporariesAddress = temporaries.address();
            }
        }

        /** Places a field's first cell at the start of a segment. */
        void place(int field, MemorySegment cells, Variant variant) {
            Storage storage = variant.storages().get(field);
            memory[field] = storage == Storage.ARRAY ? Storage.arrayOf(cells, variant.floats()) : cells;
            origins[field] = switch (storage) {
                case ARRAY -> cells.address() / variant.cellBytes();
                case ADDRESS -> cells.address();
                case SEGMENT -> 0;
            };
        }
    }

    /** Computes the frame's blocks, whose temporaries lie end to end in the same order. */
    abstract void run(Frame frame);
}
