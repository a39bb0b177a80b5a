package dev.oriel.internal.window;

import static dev.oriel.internal.sys.Pages.HUGE_PAGE_BYTES;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.MemoryPolicy;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Asks the kernel to map pages ahead of their use, as huge pages, or on certain nodes, and says whether it did. */
final class Paging {

    private static final long FIRST_PAUSE_NS = 50_000;
    private static final long LONGEST_PAUSE_NS = 250_000_000;

    private Paging() {}

    /** Enters reserved pages in this process's page tables. On tmpfs, populating to read serves for writing too. */
    static boolean prefault(long address, long bytes) {
        long start = address & -Memory.PAGE_BYTES;
        return bytes == 0 || Pages.advise(start, address + bytes - start, Pages.MADV_POPULATE_READ) == 0;
    }

    /** Sets the nodes for a range of a file that is yet to be reserved. A node that is full gives way to another. */
    static void place(SharedFile file, long offset, long bytes, List<Integer> nodes) {
        if (nodes.isEmpty() || bytes == 0) {
            return;
        }
        long start = offset & -Memory.PAGE_BYTES;
        try (Mapping mapping = file.map(start, offset + bytes - start, 1)) {
            BitSet chosen = MemoryPolicy.checkNodes(
                    nodes.stream().mapToInt(Integer::intValue).toArray());
            int mode = chosen.cardinality() == 1 ? MemoryPolicy.PREFERRED : MemoryPolicy.INTERLEAVE;
            MemoryPolicy.set(mapping.address(), mapping.bytes(), mode, chosen);
        } catch (RmaException e) {
            rethrowUnlessDenied(e);
        }
    }

    /** Returns the nodes on which a reserved range lies, or none if the kernel does not tell. */
    static List<Integer> nodesOf(long address, long bytes) {
        try {
            MemoryPolicy.enterPages(address, bytes);
            return List.copyOf(MemoryPolicy.census(address, bytes).keySet());
        } catch (RmaException e) {
            rethrowUnlessDenied(e);
            return List.of();
        }
    }

    private static void rethrowUnlessDenied(RmaException e) {
        if (e.errorClass() != ErrorClass.UNSUPPORTED_OPERATION) {
            throw e;
        }
    }

    /** Gathers the pages around a range into huge ones. Merely advising them does nothing on most tmpfs mounts. */
    static boolean collapse(long address, long bytes) {
        long end = bytes == 0 ? 0 : address + bytes;
        for (long page = address & -HUGE_PAGE_BYTES; page < end; page += HUGE_PAGE_BYTES) {
            if (!collapseOne(page)) {
                return false;
            }
        }
        return true;
    }

    /** All ranks gather the same pages at once, and the kernel turns away whoever finds another at work on one. */
    private static boolean collapseOne(long page) {
        for (long pauseNs = FIRST_PAUSE_NS; ; pauseNs *= 2) {
            long result = Pages.advise(page, HUGE_PAGE_BYTES, Pages.MADV_COLLAPSE);
            if (result != Errno.EAGAIN || pauseNs > LONGEST_PAUSE_NS) {
                return result == 0;
            }
            LockSupport.parkNanos(pauseNs);
        }
    }
}
