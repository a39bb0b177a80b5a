package dev.oriel.internal.spi;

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

/** The kernel's NUMA calls. None of them reads or writes the memory that it is asked about. */
public final class MemoryPolicy {
    public static final int BIND = 2;
    public static final int INTERLEAVE = 3;

    private static final int MPOL_MF_MOVE = 2;
    private static final int MPOL_F_MEMS_ALLOWED = 4;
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

    /** Sets the policy of every page that the range touches, and moves those that only this process has mapped. */
    public static void apply(long address, long bytes, int mode, BitSet nodes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, MAX_NODES / Long.SIZE);
            mask.copyFrom(MemorySegment.ofArray(nodes.toLongArray()));
            long start = address & -pageBytes();
            long length = address + bytes - start;
            check(
                    "mbind",
                    Linux.call(Syscall.MBIND, start, length, mode, mask.address(), MASK_LENGTH_ARGUMENT, MPOL_MF_MOVE));
        }
    }

    /** Returns the node of the page at an address, if this process's page table has one there. */
    public static OptionalInt nodeAt(long address) {
        Platform.check();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment page = arena.allocateFrom(JAVA_LONG, address);
            MemorySegment status = arena.allocate(JAVA_INT);
            check("move_pages", Linux.call(Syscall.MOVE_PAGES, 0, 1, page.address(), 0, status.address(), 0));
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
                        failure + ". It needs a kernel with NUMA support and, in a container, CAP_SYS_NICE");
            default -> new RmaException(Errno.isExhaustion(result) ? ErrorClass.NO_MEM : ErrorClass.IO, failure);
        };
    }
}
