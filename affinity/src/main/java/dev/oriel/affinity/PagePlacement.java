package dev.oriel.affinity;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.internal.CpuList;
import dev.oriel.internal.spi.MemoryPolicy;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.OptionalInt;

/**
 * Chooses the NUMA nodes that hold a segment: part of a window, a block of the allocator, or any other native memory.
 *
 * <p>A choice covers every page that the segment touches, and leaves the contents alone. Pages to come follow it.
 * Those that exist are moved if this process has touched them and no other has, so place a window's part before the
 * peers use it.
 *
 * <p>Every method throws an {@link RmaException} of class {@code BUFFER} for a segment that is on the heap or closed,
 * and {@code UNSUPPORTED_OPERATION} where the kernel or a container denies the NUMA calls.
 */
public final class PagePlacement {
    private PagePlacement() {}

    /**
     * Keeps the segment on one node.
     *
     * @throws RmaException of class {@code ARG} unless the node has memory that this process may use
     */
    public static void bind(MemorySegment segment, int node) {
        place(segment, MemoryPolicy.BIND, node);
    }

    /**
     * Spreads the segment over these nodes, a page at a time; with none given, over all that this process may use.
     *
     * @throws RmaException of class {@code ARG} unless every node has memory that this process may use
     */
    public static void interleave(MemorySegment segment, int... nodes) {
        place(segment, MemoryPolicy.INTERLEAVE, nodes);
    }

    /**
     * Returns the node that holds the byte at {@code offset}, or nothing if this process has not touched its page.
     * Asking does not touch it.
     *
     * @throws RmaException of class {@code ARG} if the offset is outside the segment
     */
    public static OptionalInt nodeOf(MemorySegment segment, long offset) {
        checkPlaceable(segment);
        if (offset < 0 || offset >= segment.byteSize()) {
            throw new RmaException(
                    ErrorClass.ARG, "Offset " + offset + " is outside a segment of " + segment.byteSize() + " bytes");
        }
        return MemoryPolicy.nodeAt(segment.address() + offset);
    }

    private static void place(MemorySegment segment, int mode, int... nodes) {
        checkPlaceable(segment);
        BitSet allowed = MemoryPolicy.allowedNodes();
        BitSet chosen = new BitSet();
        for (int node : nodes) {
            if (node < 0 || !allowed.get(node)) {
                throw new RmaException(
                        ErrorClass.ARG,
                        "Cannot place pages on node " + node + ": the nodes with memory for this process are "
                                + CpuList.format(allowed));
            }
            chosen.set(node);
        }
        if (segment.byteSize() > 0) {
            MemoryPolicy.apply(segment.address(), segment.byteSize(), mode, nodes.length == 0 ? allowed : chosen);
        }
    }

    private static void checkPlaceable(MemorySegment segment) {
        if (!segment.isNative()) {
            throw new RmaException(ErrorClass.BUFFER, "A heap segment has no fixed pages: the collector moves it");
        }
        if (!segment.scope().isAlive()) {
            throw new RmaException(ErrorClass.BUFFER, "The segment is closed");
        }
    }
}
