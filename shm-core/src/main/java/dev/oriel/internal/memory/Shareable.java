package dev.oriel.internal.memory;

import java.lang.foreign.MemorySegment;

/** An owner of memory in a file that the job's other ranks can also map: a rank's heap file, or a window's file. */
public interface Shareable extends Lifetime.Owner {
    /** The id of the heap of the rank that is asked. A window's is positive. */
    long HEAP = 0;

    long ELSEWHERE = -1;

    long fileId();

    /** Returns where in the file one of this owner's views begins, or {@link #ELSEWHERE}. */
    long offsetInFile(MemorySegment view);

    /** Returns the address of an offset that this owner has mapped, for use inside the guard of its lifetime. */
    long addressOf(long offsetInFile);

    Lifetime lifetime();
}
