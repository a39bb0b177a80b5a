package dev.oriel.halo;

import dev.oriel.array.Shape;
import dev.oriel.halo.Tiling.Patch;
import dev.oriel.halo.Tiling.Span;
import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/** Where a patch lies in a field: planes of rows of contiguous bytes. In a message, it has no gaps. */
final class Box {
    private final long offset;
    private final long planeStride;
    private final long rowStride;
    private final long planes;
    private final long rows;
    private final long rowBytes;

    /** The patch starts at the index that {@code corner} gives for each span. */
    Box(Shape field, Patch patch, ToLongFunction<Span> corner, long cellBytes) {
        int last = field.dimensions() - 1;
        offset = field.offset(patch.spans().stream().mapToLong(corner).toArray()) * cellBytes;
        rowStride = field.extent(last) * cellBytes;
        planeStride = last > 0 ? field.extent(last - 1) * rowStride : 0;
        planes = length(patch, 2);
        rows = length(patch, 1);
        rowBytes = length(patch, 0) * cellBytes;
    }

    /** Counts dimensions from the last, and takes those that the grid lacks for one cell long. */
    private static long length(Patch patch, int fromLast) {
        int dimension = patch.spans().size() - 1 - fromLast;
        return dimension < 0 ? 1 : patch.spans().get(dimension).length();
    }

    /** Copies from the field to a message, and returns the address after what it wrote. */
    long pack(MemorySegment field, long address) {
        for (long plane = 0; plane < planes; plane++, address += rows * rowBytes) {
            Transfer.pack(address, field, offset + plane * planeStride, rowStride, rowBytes, rows);
        }
        return address;
    }

    /** Copies from a message to the field, and returns the address after what it read. */
    long unpack(long address, MemorySegment field) {
        for (long plane = 0; plane < planes; plane++, address += rows * rowBytes) {
            Transfer.unpack(address, field, offset + plane * planeStride, rowStride, rowBytes, rows);
        }
        return address;
    }
}
