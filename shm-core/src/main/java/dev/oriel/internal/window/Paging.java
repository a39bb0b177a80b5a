package dev.oriel.internal.window;

import static dev.oriel.internal.sys.Pages.HUGE_PAGE_BYTES;

import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.util.concurrent.locks.LockSupport;

/** Asks the kernel to map pages ahead of their use, or as huge pages. Both say whether it did. */
final class Paging {

    private static final long FIRST_PAUSE_NS = 50_000;
    private static final long LONGEST_PAUSE_NS = 250_000_000;

    private Paging() {}

    /** Enters reserved pages in this process's page tables. On tmpfs, populating to read serves for writing too. */
    static boolean prefault(long address, long bytes) {
        long start = address & -Memory.PAGE_BYTES;
        return bytes == 0 || Pages.advise(start, address + bytes - start, Pages.MADV_POPULATE_READ) == 0;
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
