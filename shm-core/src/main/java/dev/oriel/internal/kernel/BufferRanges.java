package dev.oriel.internal.kernel;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Checks of the user's segments. */
final class BufferRanges {
    private BufferRanges() {}

    /** Returns the segment, if this thread can read the bytes from {@code offset + first} to {@code offset + end}. */
    static MemorySegment readable(@Nullable MemorySegment buffer, long offset, long first, long end) {
        if (buffer == null) {
            throw refused("is null");
        }
        // The sums cannot wrap into range: a negative offset is refused, and a positive one wraps below zero.
        if (offset < 0 || offset + first < 0 || offset + end < 0 || offset + end > buffer.byteSize()) {
            throw outOfBounds(buffer, offset, first, end);
        }
        if (!buffer.scope().isAlive()) {
            throw refused("belongs to an arena that is closed");
        }
        if (!buffer.isAccessibleBy(Thread.currentThread())) {
            throw refused("is confined to another thread");
        }
        return buffer;
    }

    /** Like {@link #readable}, for bytes that will be written. */
    static void writable(@Nullable MemorySegment buffer, long offset, long first, long end) {
        if (readable(buffer, offset, first, end).isReadOnly()) {
            throw refused("is read-only");
        }
    }

    /** Whether a range of one segment and a range of another, both in bounds, share a byte. */
    static boolean intersect(MemorySegment a, long aFirst, long aEnd, MemorySegment b, long bFirst, long bEnd) {
        // A heap segment's address is an offset in its array, so only the last test tells two arrays apart.
        return a.address() + aFirst < b.address() + bEnd
                && b.address() + bFirst < a.address() + aEnd
                && (a.equals(b)
                        || (a.isNative() && b.isNative())
                        || a.asOverlappingSlice(b).isPresent());
    }

    static RmaException originOverlapsResult() {
        return refused("for the result overlaps the origin's");
    }

    private static RmaException outOfBounds(MemorySegment buffer, long offset, long first, long end) {
        return refused("has " + buffer.byteSize() + " bytes, but the call needs bytes " + first + " to " + end
                + " from offset " + offset);
    }

    private static RmaException refused(String reason) {
        return new RmaException(ErrorClass.BUFFER, "the buffer " + reason);
    }
}
