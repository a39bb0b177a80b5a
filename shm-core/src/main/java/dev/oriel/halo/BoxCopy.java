package dev.oriel.halo;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.array.Shape;
import dev.oriel.halo.Tiling.Patch;
import dev.oriel.halo.Tiling.Span;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/** A prepared copy of one patch: planes of rows of contiguous bytes. */
final class BoxCopy {
    /** Where the patch lies at one end of the copy, in bytes. */
    record Side(long offset, long planeStride, long rowStride) {
        /** In a field, starting at the index that {@code corner} gives for each span. */
        static Side inField(Shape shape, Patch patch, ToLongFunction<Span> corner, long cellBytes) {
            long offset = shape.offset(patch.spans().stream().mapToLong(corner).toArray()) * cellBytes;
            int last = shape.dimensions() - 1;
            long rowStride = shape.extent(last) * cellBytes;
            return new Side(offset, last > 0 ? shape.extent(last - 1) * rowStride : 0, rowStride);
        }

        /** In a message, without gaps. */
        static Side packed(long offset, Patch patch, long cellBytes) {
            long rowBytes = length(patch, 0) * cellBytes;
            return new Side(offset, length(patch, 1) * rowBytes, rowBytes);
        }
    }

    private final Side from;
    private final Side to;
    private final long planes;
    private final long rows;
    private final long rowBytes;

    BoxCopy(Patch patch, long cellBytes, Side from, Side to) {
        this.from = from;
        this.to = to;
        planes = length(patch, 2);
        rows = length(patch, 1);
        rowBytes = length(patch, 0) * cellBytes;
    }

    /** Counts dimensions from the last, and takes those that the grid lacks for one cell long. */
    private static long length(Patch patch, int fromLast) {
        int dimension = patch.spans().size() - 1 - fromLast;
        return dimension < 0 ? 1 : patch.spans().get(dimension).length();
    }

    static void runAll(BoxCopy[] copies, MemorySegment source, MemorySegment target) {
        for (BoxCopy copy : copies) {
            copy.run(source, target);
        }
    }

    private void run(MemorySegment source, MemorySegment target) {
        for (long plane = 0; plane < planes; plane++) {
            long read = from.offset + plane * from.planeStride;
            long write = to.offset + plane * to.planeStride;
            if (rowBytes == Long.BYTES) {
                copyColumnOfLongs(source, read, target, write);
            } else if (rowBytes == Integer.BYTES) {
                copyColumnOfInts(source, read, target, write);
            } else {
                copyRows(source, read, target, write);
            }
        }
    }

    private void copyColumnOfLongs(MemorySegment source, long read, MemorySegment target, long write) {
        long readStride = from.rowStride;
        long writeStride = to.rowStride;
        for (long left = rows; left > 0; left--, read += readStride, write += writeStride) {
            target.set(JAVA_LONG_UNALIGNED, write, source.get(JAVA_LONG_UNALIGNED, read));
        }
    }

    private void copyColumnOfInts(MemorySegment source, long read, MemorySegment target, long write) {
        for (long row = 0; row < rows; row++) {
            int cell = source.get(JAVA_INT_UNALIGNED, read + row * from.rowStride);
            target.set(JAVA_INT_UNALIGNED, write + row * to.rowStride, cell);
        }
    }

    private void copyRows(MemorySegment source, long read, MemorySegment target, long write) {
        for (long row = 0; row < rows; row++) {
            MemorySegment.copy(source, read + row * from.rowStride, target, write + row * to.rowStride, rowBytes);
        }
    }
}
