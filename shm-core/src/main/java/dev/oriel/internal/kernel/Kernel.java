package dev.oriel.internal.kernel;

import java.lang.foreign.MemorySegment;

/** A loop for one operation, one element type and one kind of segment. {@link Kernels} has the table. */
abstract class Kernel {
    /** Combines the contiguous elements in {@code bytes} of a segment into those at an address, not atomically. */
    abstract void combine(long address, MemorySegment in, long inOffset, int bytes);
}
