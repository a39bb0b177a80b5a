package dev.oriel.ipc.journal;

import org.jspecify.annotations.Nullable;

/** The bytes that an access touches: blocks of one length at a positive stride, with gaps between them. */
record Footprint(long start, long length, long stride, long repeats) implements Comparable<Footprint> {
    /** Returns the footprint of any run of at least one byte. */
    static Footprint of(long offset, long length, long stride, long repeats) {
        long reach = stride * (repeats - 1);
        long start = offset + Math.min(reach, 0);
        return repeats == 1 || Math.abs(stride) <= length
                ? block(start, Math.abs(reach) + length)
                : new Footprint(start, length, Math.abs(stride), repeats);
    }

    static Footprint block(long start, long length) {
        return new Footprint(start, length, length, 1);
    }

    long end() {
        return start + stride * (repeats - 1) + length;
    }

    /** Returns the least n for which it spans at most 2^n bytes. */
    int sizeClass() {
        return Long.SIZE - Long.numberOfLeadingZeros(end() - start - 1);
    }

    /** Returns the first block of bytes that both touch, if any. */
    @Nullable
    Footprint firstOverlap(Footprint other) {
        if (repeats > other.repeats) {
            return other.firstOverlap(this);
        }
        long first = firstBlockPast(other.start);
        // With equal strides the pattern repeats, so if the first two candidates do not overlap, no later one does.
        long limit = stride == other.stride ? Math.min(repeats, first + 2) : repeats;
        for (long i = first; i < limit; i++) {
            long own = start + i * stride;
            long j = other.firstBlockPast(own);
            if (j >= other.repeats) {
                break;
            }
            long theirs = other.start + j * other.stride;
            if (theirs < own + length) {
                long from = Math.max(own, theirs);
                return block(from, Math.min(own + length, theirs + other.length) - from);
            }
        }
        return null;
    }

    /** Returns the number of the first block that would end after an offset. */
    private long firstBlockPast(long offset) {
        return Math.max(0, Math.floorDiv(offset - start - length, stride) + 1);
    }

    /** Sorts by size class and then by start, so that in each class only a short range can reach a given byte. */
    @Override
    public int compareTo(Footprint other) {
        int order = Integer.compare(sizeClass(), other.sizeClass());
        order = order != 0 ? order : Long.compare(start, other.start);
        order = order != 0 ? order : Long.compare(length, other.length);
        order = order != 0 ? order : Long.compare(stride, other.stride);
        return order != 0 ? order : Long.compare(repeats, other.repeats);
    }
}
