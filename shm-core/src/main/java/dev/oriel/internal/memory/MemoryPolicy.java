package dev.oriel.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import dev.oriel.internal.sys.Platform;
import dev.oriel.internal.sys.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;

/** The kernel's NUMA calls. None of them changes the contents of the memory that it is asked about. */
public final class MemoryPolicy {
    public static final int PREFERRED = 1;
    public static final int BIND = 2;
    public static final int INTERLEAVE = 3;

    private static final int MPOL_MF_MOVE = 2;
    private static final int MPOL_MF_MOVE_ALL = 4;
    private static final int MPOL_F_NODE_OF_ADDRESS = 1 | 2;
    private static final int MPOL_F_MEMS_ALLOWED = 4;
    private static final int PAGES_PER_CALL = 4096;
    private static final int MADV_NORMAL = 0;
    private static final long SMALLEST_PAGE_BYTES = 4096;
    private static final int MAX_NODES = 1024;
    /** The kernel uses one bit fewer than it is told of. */
    private static final int MASK_LENGTH_ARGUMENT = MAX_NODES + 1;

    private MemoryPolicy() {}

    /** Returns the nodes that have memory and that this process's cpuset lets it use. */
    public static BitSet allowedNodes() {
        Platform.check();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, MAX_NODES / Long.SIZE);
            check(
                    "get_mempolicy",
                    Linux.call(
                            Syscall.GET_MEMPOLICY, 0, mask.address(), MASK_LENGTH_ARGUMENT, 0, MPOL_F_MEMS_ALLOWED, 0));
            return BitSet.valueOf(mask.toArray(JAVA_LONG));
        }
    }

    /** Returns these nodes, if this process may use them all; for none, all that it may use. */
    public static BitSet checkNodes(int... nodes) {
        BitSet allowed = allowedNodes();
        BitSet chosen = new BitSet();
        for (int node : nodes) {
            if (node < 0 || !allowed.get(node)) {
                throw new RmaException(
                        ErrorClass.ARG,
                        "Cannot place pages on node " + node + ": the nodes with memory for this process are "
                                + allowed.toString().replaceAll("[{} ]", ""));
            }
            chosen.set(node);
        }
        return nodes.length == 0 ? allowed : chosen;
    }

    /** Sets where the pages that the range touches are to be made. For a file it holds in all processes. */
    public static void set(long address, long bytes, int mode, BitSet nodes) {
        check("mbind", mbind(address, bytes, mode, nodes, 0));
    }

    /** The kernel sees only the pages in this process's page tables, and a reserved one is not there until used. */
    public static void enterPages(long address, long bytes) {
        long start = address & -pageBytes();
        Pages.advise(start, address + bytes - start, Pages.MADV_POPULATE_READ);
    }

    /** As {@link #set}, and moves the entered pages. Those that are mapped elsewhere too need {@code CAP_SYS_NICE}. */
    public static void move(long address, long bytes, int mode, BitSet nodes) {
        int flags = MPOL_MF_MOVE_ALL;
        long result = mbind(address, bytes, mode, nodes, flags);
        if (result == Errno.EPERM) {
            flags = MPOL_MF_MOVE;
            result = mbind(address, bytes, mode, nodes, flags);
        }
        check("mbind", result);
        if (mode == INTERLEAVE && nodes.cardinality() > 1) { // mbind leaves a page that is on any of the nodes
            deal(address, bytes, nodes.stream().toArray(), flags);
        }
    }

    private static long mbind(long address, long bytes, int mode, BitSet nodes, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, MAX_NODES / Long.SIZE);
            mask.copyFrom(MemorySegment.ofArray(nodes.toLongArray()));
            long start = address & -pageBytes();
            return Linux.call(
                    Syscall.MBIND, start, address + bytes - start, mode, mask.address(), MASK_LENGTH_ARGUMENT, flags);
        }
    }

    /** Deals the pages out to the nodes, one node at a time, since the kernel moves each such run in one go. */
    private static void deal(long address, long bytes, int[] nodes, int flags) {
        long page = pageBytes();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pages = arena.allocate(JAVA_LONG, PAGES_PER_CALL);
            MemorySegment targets = arena.allocate(JAVA_INT, PAGES_PER_CALL);
            MemorySegment outcomes = arena.allocate(JAVA_INT, PAGES_PER_CALL);
            for (int turn = 0; turn < nodes.length; turn++) {
                for (long next = (address & -page) + turn * page; next < address + bytes; ) {
                    int count = 0;
                    for (; count < PAGES_PER_CALL && next < address + bytes; count++, next += nodes.length * page) {
                        pages.setAtIndex(JAVA_LONG, count, next);
                        targets.setAtIndex(JAVA_INT, count, nodes[turn]);
                    }
                    check(
                            "move_pages",
                            Linux.call(
                                    Syscall.MOVE_PAGES,
                                    0,
                                    count,
                                    pages.address(),
                                    targets.address(),
                                    outcomes.address(),
                                    flags));
                }
            }
        }
    }

    /** Returns how many of the entered pages that the range touches lie on each node. */
    public static SortedMap<Integer, Long> census(long address, long bytes) {
        SortedMap<Integer, Long> pages = new TreeMap<>();
        long page = pageBytes();
        for (long next = address & -page; bytes > 0 && next < address + bytes; next += page) {
            nodeAt(next).ifPresent(node -> pages.merge(node, 1L, Long::sum));
        }
        return pages;
    }

    /** Returns the node of the page at an address, if this process's page table has one there. */
    public static OptionalInt nodeAt(long address) {
        Platform.check();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment page = arena.allocateFrom(JAVA_LONG, address);
            MemorySegment status = arena.allocate(JAVA_INT);
            long result = Linux.call(Syscall.MOVE_PAGES, 0, 1, page.address(), 0, status.address(), 0);
            if (result == Errno.EPERM) { // Docker denies move_pages. This fallback faults in an absent page
                check(
                        "get_mempolicy",
                        Linux.call(Syscall.GET_MEMPOLICY, status.address(), 0, 0, address, MPOL_F_NODE_OF_ADDRESS, 0));
            } else {
                check("move_pages", result);
            }
            int node = status.get(JAVA_INT, 0);
            return node < 0 ? OptionalInt.empty() : OptionalInt.of(node);
        }
    }

    /** Rounding by more than the true size could leave the mapping. Advice on no bytes checks only the alignment. */
    private static long pageBytes() {
        long bytes = SMALLEST_PAGE_BYTES;
        while (bytes < Memory.PAGE_BYTES && Pages.advise(bytes, 0, MADV_NORMAL) == Errno.EINVAL) {
            bytes *= 2;
        }
        return bytes;
    }

    private static void check(String call, long result) {
        if (result >= 0) {
            return;
        }
        String failure = call + " failed: " + Errno.describe(result);
        throw switch ((int) result) {
            case Errno.EPERM, Errno.ENOSYS ->
                new RmaException(
                        ErrorClass.UNSUPPORTED_OPERATION,
                        failure + ". It needs a kernel with NUMA support and, in a container, "
                                + (call.equals("move_pages")
                                        ? "a seccomp profile that allows it; WindowOptions.withNodes does without"
                                        : "CAP_SYS_NICE"));
            default -> new RmaException(Errno.isExhaustion(result) ? ErrorClass.NO_MEM : ErrorClass.IO, failure);
        };
    }
}
