package dev.oriel.internal.kernel;

import dev.oriel.internal.datatype.Pieces;
import java.lang.foreign.MemorySegment;

/** A loop for one operation, one element type and one kind of segment. {@link Kernels} has the table. */
abstract class Kernel {
    /** Combines the contiguous elements in {@code bytes} of a segment into those at an address, not atomically. */
    abstract void combine(long address, MemorySegment in, long inOffset, int bytes);

    /** Combines {@code count} pieces that lie end to end in a segment into those at scattered addresses. */
    void combine(Pieces addresses, MemorySegment in, long inOffset, int bytes, int count) {
        for (int i = 0; i < count; i++) {
            combine(addresses.position(i), in, inOffset + (long) i * bytes, bytes);
        }
    }
}
