package dev.oriel.internal.collective;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;

/** The checks that collective calls make of their arguments. */
final class Buffers {
    /** For a call in which no place of one buffer may be one of the other. */
    static final long NOT_IN_PLACE = Long.MIN_VALUE;

    private Buffers() {}

    static void checkRoot(int root, int size) {
        if (root < 0 || root >= size) {
            throw new RmaException(ErrorClass.ROOT, "There is no root " + root + ": the ranks are 0 to " + (size - 1));
        }
    }

    static void checkHolds(MemorySegment receive, long bytes) {
        if (receive.byteSize() < bytes) {
            throw new RmaException(
                    ErrorClass.TRUNCATE,
                    "The receive buffer has " + receive.byteSize() + " bytes, but must hold " + bytes);
        }
    }

    /** The buffers may overlap only if the send buffer begins that many bytes after the receive buffer. */
    static void checkApart(MemorySegment send, MemorySegment receive, long inPlaceDistance) {
        if (send.address() - receive.address() != inPlaceDistance
                && send.byteSize() > 0 // an empty slice counts as overlapping what lies around it
                && receive.byteSize() > 0
                && send.asOverlappingSlice(receive).isPresent()) {
            throw new RmaException(
                    ErrorClass.BUFFER,
                    "The send buffer overlaps the receive buffer"
                            + (inPlaceDistance == NOT_IN_PLACE ? "" : ", and not just in this rank's own place"));
        }
    }

    /** Describes a buffer that another thread has closed during the call. */
    static RmaException lost(RuntimeException cause) {
        return new RmaException(ErrorClass.BUFFER, "A buffer was closed during the call", cause);
    }
}
