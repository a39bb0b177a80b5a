package dev.oriel.halo;

import dev.oriel.Op;
import dev.oriel.array.Shape;
import dev.oriel.halo.Tiling.Patch;
import dev.oriel.halo.Tiling.Span;
import dev.oriel.internal.kernel.Scatter;
import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Where patches lie in a field of one shape. In a message, they follow each other without gaps. */
final class Boxes implements Cells {
    /** Planes of rows of contiguous bytes, which start at {@code offset} in the field and {@code at} in a message. */
    private record Box(long at, long offset, long planes, long rows, long rowBytes) {
        long planeAt(long plane) {
            return at + plane * rows * rowBytes;
        }
    }

    private final Primitive type;
    private final long rowStride;
    private final long planeStride;
    private final Box[] boxes;
    private final long bytes;

    /** Each patch starts at the index that {@code corner} gives for each of its spans. */
    Boxes(Shape field, List<Patch> patches, ToLongFunction<Span> corner, Primitive type) {
        this.type = type;
        int last = field.dimensions() - 1;
        rowStride = field.extent(last) * type.bytes();
        planeStride = last > 0 ? field.extent(last - 1) * rowStride : 0;
        List<Box> all = new ArrayList<>();
        long at = 0;
        for (Patch patch : patches) {
            long offset = field.offset(patch.spans().stream().mapToLong(corner).toArray()) * type.bytes();
            all.add(new Box(at, offset, length(patch, 2), length(patch, 1), length(patch, 0) * type.bytes()));
            at += patch.cells() * type.bytes();
        }
        boxes = all.toArray(Box[]::new);
        bytes = at;
    }

    /** Counts dimensions from the last. A dimension that the grid lacks is treated as one cell long. */
    private static long length(Patch patch, int fromLast) {
        int dimension = patch.spans().size() - 1 - fromLast;
        return dimension < 0 ? 1 : patch.spans().get(dimension).length();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void pack(MemorySegment field, long address) {
        for (Box box : boxes) {
            for (long plane = 0; plane < box.planes(); plane++) {
                long offset = box.offset() + plane * planeStride;
                Transfer.pack(address + box.planeAt(plane), field, offset, rowStride, box.rowBytes(), box.rows());
            }
        }
    }

    @Override
    public void unpack(long address, MemorySegment field) {
        for (Box box : boxes) {
            for (long plane = 0; plane < box.planes(); plane++) {
                long offset = box.offset() + plane * planeStride;
                Transfer.unpack(address + box.planeAt(plane), field, offset, rowStride, box.rowBytes(), box.rows());
            }
        }
    }

    @Override
    public void combine(long address, MemorySegment field, Op op) {
        Scatter loops = Scatter.of(field, type.element(), op);
        for (Box box : boxes) {
            for (long plane = 0; plane < box.planes(); plane++) {
                long offset = box.offset() + plane * planeStride;
                loops.combine(address + box.planeAt(plane), field, offset, rowStride, box.rowBytes(), box.rows());
            }
        }
    }
}
