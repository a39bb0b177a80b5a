package dev.oriel.halo;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.kernel.Scatter;
import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** The entries of a vector that a list of indices names. An index may be repeated. */
final class Selection implements Cells {
    private static final long SCATTERED = -1;

    private final int[] indices;
    private final Element element;
    private final long bytes;
    /** Where the entries start if they are consecutive, as the ghosts of a sorted list are. They are then one copy. */
    private final long block;

    Selection(int[] indices, Element element) {
        this.indices = indices;
        this.element = element;
        bytes = (long) indices.length * element.size;
        int first = indices.length == 0 ? 0 : indices[0];
        boolean consecutive = IntStream.range(0, indices.length).allMatch(i -> indices[i] - first == i);
        block = consecutive ? (long) first * element.size : SCATTERED;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void pack(MemorySegment values, long address) {
        if (block == SCATTERED) {
            Scatter.of(values, element, Op.REPLACE).gather(address, values, indices);
        } else if (bytes > 0) {
            Transfer.pack(address, values, block, 0, bytes, 1);
        }
    }

    @Override
    public void unpack(long address, MemorySegment values) {
        if (block == SCATTERED) {
            combine(address, values, Op.REPLACE);
        } else if (bytes > 0) {
            Transfer.unpack(address, values, block, 0, bytes, 1);
        }
    }

    @Override
    public void combine(long address, MemorySegment values, Op op) {
        Scatter.of(values, element, op).combine(address, values, indices);
    }
}
