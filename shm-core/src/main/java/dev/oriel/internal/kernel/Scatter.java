package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Loops between a packed message at an address and scattered elements of a segment, for one kind of segment, one scalar
 * type and one operation. The segment checks each access.
 */
public abstract class Scatter {
    private static final int ELEMENTS = Element.values().length;
    private static final int OPS = Op.values().length;

    /** Filled on demand. The entries have no state, so a race only makes one twice. */
    private static final @Nullable Scatter[] TABLE = new Scatter[SegmentKind.COUNT * ELEMENTS * OPS];

    Scatter() {}

    /** Returns the loops for a legal pair of type and operation, other than NO_OP. */
    @SuppressWarnings("EnumOrdinal")
    public static Scatter of(MemorySegment segment, Element element, Op op) {
        int kind = SegmentKind.of(segment);
        int index = (kind * ELEMENTS + element.ordinal()) * OPS + op.ordinal();
        Scatter loops = TABLE[index];
        if (loops == null) {
            loops = Templates.instantiate(
                    Scatter.class,
                    ScatterTemplate.class,
                    SegmentAccess.of(kind),
                    element.size,
                    Arithmetic.of(element, op));
            TABLE[index] = loops;
        }
        return loops;
    }

    /** Copies the elements with the given indices to an address, end to end. The operation plays no part. */
    public abstract void gather(long address, MemorySegment segment, int[] indices);

    /** Combines the elements at an address into those with the given indices, in order. */
    public abstract void combine(long address, MemorySegment segment, int[] indices);

    /** Combines the elements at an address into rows that lie at a stride in the segment. */
    public abstract void combine(
            long address, MemorySegment segment, long offset, long stride, long rowBytes, long rows);
}
