package dev.oriel.internal.collective;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** A buffer's division into one block for each rank. The blocks lie end to end, in rank order. */
final class Blocks {
    /** Where each block begins, and then where the last ends. */
    final long[] bounds;

    private long longest;

    Blocks(int ranks) {
        bounds = new long[ranks + 1];
    }

    void setEqual(long bytes) {
        for (int rank = 1; rank < bounds.length; rank++) {
            bounds[rank] = add(bounds[rank - 1], bytes);
        }
        longest = bytes;
    }

    /** Leaves all blocks empty but one. */
    void setOnly(int owner, long bytes) {
        for (int rank = 1; rank < bounds.length; rank++) {
            bounds[rank] = rank > owner ? bytes : 0;
        }
        longest = bytes;
    }

    void set(long[] bytes) {
        if (bytes.length != bounds.length - 1) {
            throw new RmaException(
                    ErrorClass.ARG, "There are " + bytes.length + " counts, but " + (bounds.length - 1) + " ranks");
        }
        longest = 0;
        for (int rank = 0; rank < bytes.length; rank++) {
            long count = bytes[rank];
            if (count < 0) {
                throw new RmaException(
                        ErrorClass.COUNT, "The count for rank " + rank + " is " + count + ", but must be at least 0");
            }
            bounds[rank + 1] = add(bounds[rank], count);
            longest = Math.max(longest, count);
        }
    }

    private static long add(long start, long bytes) {
        if (start + bytes < 0) {
            throw new RmaException(ErrorClass.COUNT, "The counts add up to more bytes than a long holds");
        }
        return start + bytes;
    }

    long start(int rank) {
        return bounds[rank];
    }

    long bytes(int rank) {
        return bounds[rank + 1] - bounds[rank];
    }

    long total() {
        return bounds[bounds.length - 1];
    }

    long longest() {
        return longest;
    }
}
