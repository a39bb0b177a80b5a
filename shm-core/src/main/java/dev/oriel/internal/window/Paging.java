package dev.oriel.internal.window;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;

/** Asks the kernel to map pages ahead of their use, or as huge pages. Both say whether it did. */
final class Paging {
    static final long HUGE_PAGE_BYTES = 2L << 20;

    private Paging() {}

    /** Enters reserved pages in this process's page tables. On tmpfs, populating to read serves for writing too. */
    static boolean prefault(long address, long bytes) {
        long start = address & -Memory.PAGE_BYTES;
        return bytes == 0 || Pages.advise(start, address + bytes - start, Pages.MADV_POPULATE_READ) == 0;
    }

    /** Gathers the pages around a range into huge ones. Merely advising them does nothing on most tmpfs mounts. */
    static boolean collapse(long address, long bytes) {
        long start = address & -HUGE_PAGE_BYTES;
        long length = Memory.alignUp(address + bytes, HUGE_PAGE_BYTES) - start;
        return bytes == 0 || Pages.advise(start, length, Pages.MADV_COLLAPSE) == 0;
    }
}
