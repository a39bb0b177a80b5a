package dev.oriel.affinity;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.MemoryPolicy;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.OptionalInt;
import java.util.SortedMap;

/**
 * Chooses the NUMA nodes that hold a segment: part of a window, a block of the allocator, or any other native memory.
 *
 * <p>A choice covers every page that the segment touches, and leaves the contents alone. New pages are created on the
 * chosen nodes, and existing ones are moved. Without {@code CAP_SYS_NICE} the kernel does not move a page that is
 * mapped twice: by a peer that has used it, or by this rank's own puts and gets on a named window. So place a window's
 * part before it is used, or better, create it with {@link dev.oriel.WindowOptions#withNodes}. {@link #pagesByNode}
 * tells where the pages really are.
 *
 * <p>Every method throws an {@link RmaException} of class {@code BUFFER} for a segment that is on the heap or closed,
 * and {@code UNSUPPORTED_OPERATION} where the kernel or a container denies the NUMA calls. Docker denies them without
 * {@code --cap-add SYS_NICE}. Even with that, its default seccomp profile denies {@code move_pages}, which
 * {@link #interleave} needs for more than one node.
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
     * Asking does not touch it, unless a container denies {@code move_pages}.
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

    /** Returns how many of the segment's pages lie on each node. Pages that do not exist yet are left out. */
    public static SortedMap<Integer, Long> pagesByNode(MemorySegment segment) {
        checkPlaceable(segment);
        enterPages(segment);
        return MemoryPolicy.census(segment.address(), segment.byteSize());
    }

    private static void place(MemorySegment segment, int mode, int... nodes) {
        checkPlaceable(segment);
        BitSet chosen = MemoryPolicy.checkNodes(nodes);
        if (segment.byteSize() > 0) {
            enterPages(segment);
            MemoryPolicy.move(segment.address(), segment.byteSize(), mode, chosen);
        }
    }

    /** All of Oriel's pages exist. A file that the user has mapped may have holes, which this would fill. */
    private static void enterPages(MemorySegment segment) {
        if (!segment.isMapped()) {
            MemoryPolicy.enterPages(segment.address(), segment.byteSize());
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
