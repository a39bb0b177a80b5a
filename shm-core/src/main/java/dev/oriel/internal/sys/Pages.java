package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** {@code mmap} and related system calls. Results are addresses, or a negative {@link Errno}. */
public final class Pages {
    public static final long HUGE_PAGE_BYTES = 2L << 20;

    public static final int MADV_DONTNEED = 4;
    public static final int MADV_HUGEPAGE = 14;
    public static final int MADV_POPULATE_READ = 22;
    public static final int MADV_POPULATE_WRITE = 23;
    public static final int MADV_COLLAPSE = 25;
    /** What is left to the JVM under a limit on memory or address space. It aborts if it cannot grow. */
    public static final long HEADROOM_BYTES = 256L << 20;

    private static final int SMALLEST_PAGE_BYTES = 4096;
    private static final int PROT_NONE = 0;
    private static final int PROT_READ = 1;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 0x01;
    private static final int MAP_PRIVATE = 0x02;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_NORESERVE = 0x4000;
    private static final int MAP_FIXED_NOREPLACE = 0x10_0000;
    private static final int SCRATCH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    private static final int MREMAP_MAYMOVE = 1;
    private static final int RLIMIT_AS = 9;
    private static final int AT_FDCWD = -100;
    /** {@code O_TMPFILE | O_CLOEXEC | O_RDWR}. */
    private static final int NAMELESS_FILE = (Platform.IS_AARCH64 ? 0x40_4000 : 0x41_0000) | 0x8_0000 | 2;

    private static final long LARGE_BLANK_BYTES = 1L << 20;

    private Pages() {}

    /** Takes address space exactly at {@code address}, unless any of it is in use. */
    public static boolean takeAt(long address, long bytes) {
        long result = Linux.call(Syscall.MMAP, address, bytes, PROT_NONE, SCRATCH | MAP_FIXED_NOREPLACE, -1, 0);
        if (result >= 0 && result != address) {
            unmap(result, bytes); // kernels before 4.17 take the address as a hint
        }
        return result == address;
    }

    /** Takes aligned address space. It ends at {@code preferredEnd} if there is room below that, and that is not 0. */
    public static long take(long bytes, long alignment, long preferredEnd) {
        // No slack for mere page alignment: gaps would keep the kernel from merging blanked neighbours.
        long slack = alignment > SMALLEST_PAGE_BYTES ? alignment : 0;
        long hint = Math.max(0, preferredEnd - bytes - slack);
        long start = Linux.call(Syscall.MMAP, hint, bytes + slack, PROT_NONE, SCRATCH, -1, 0);
        if (start < 0 || slack == 0) {
            return start;
        }
        long aligned = Memory.alignUp(start, alignment);
        if (aligned > start) {
            unmap(start, aligned - start);
        }
        unmap(aligned + bytes, start + alignment - aligned);
        return aligned;
    }

    /** Maps part of a file over address space that the caller holds. */
    public static long mapOver(long address, long bytes, Descriptor file, long offset, boolean writable) {
        int protection = writable ? PROT_READ_WRITE : PROT_READ;
        return Linux.call(Syscall.MMAP, address, bytes, protection, MAP_SHARED | MAP_FIXED, file.number(), offset);
    }

    /** Maps the pages of a shared mapping a second time. That needs neither a descriptor nor the file's name. */
    public static long duplicate(long address, long bytes) {
        return Linux.call(Syscall.MREMAP, address, 0, bytes, MREMAP_MAYMOVE, 0, 0);
    }

    /** Returns {@code ulimit -v} in bytes, or a negative number if there is no limit. */
    public static long addressSpaceLimit() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = arena.allocate(JAVA_LONG, 2);
            long result = Linux.call(Syscall.PRLIMIT, 0, RLIMIT_AS, 0, limits.address(), 0, 0);
            return result < 0 ? result : limits.get(JAVA_LONG, 0);
        }
    }

    /**
     * Replaces a mapping, in one step, with zeros that no other process sees and that cost nothing until they are used.
     *
     * <p>Under strict overcommit or {@code ulimit -d}, private pages are charged at once. A large range could then take
     * what the JVM needs, or be refused, which before Linux 6.12 leaves it unmapped. Such a range gets the holes of a
     * nameless file instead. If the kernel refuses that too, the old mapping stays, and can be unmapped like a blank.
     */
    public static void blank(long address, long bytes) {
        if ((bytes >= LARGE_BLANK_BYTES && !canCommit(bytes + HEADROOM_BYTES))
                || Linux.call(Syscall.MMAP, address, bytes, PROT_READ_WRITE, SCRATCH | MAP_FIXED, -1, 0) < 0) {
            boolean _ = blankWithFile(address, bytes, "/dev/shm") || blankWithFile(address, bytes, "/tmp");
        }
    }

    private static boolean canCommit(long bytes) {
        long trial = Linux.call(Syscall.MMAP, 0, bytes, PROT_READ_WRITE, SCRATCH, -1, 0);
        if (trial >= 0) {
            unmap(trial, bytes);
        }
        return trial >= 0;
    }

    private static boolean blankWithFile(long address, long bytes, String directory) {
        long file;
        try (Arena arena = Arena.ofConfined()) {
            file = Linux.call(
                    Syscall.OPENAT, AT_FDCWD, arena.allocateFrom(directory).address(), NAMELESS_FILE);
        }
        if (file < 0) {
            return false;
        }
        boolean blanked = Linux.call(Syscall.FTRUNCATE, file, bytes, 0) == 0
                && Linux.call(Syscall.MMAP, address, bytes, PROT_READ_WRITE, MAP_SHARED | MAP_FIXED, file, 0) >= 0;
        Linux.call(Syscall.CLOSE, file, 0, 0);
        return blanked;
    }

    public static void unmap(long address, long bytes) {
        Linux.call(Syscall.MUNMAP, address, bytes, 0);
    }

    public static long advise(long address, long bytes, int advice) {
        return Linux.call(Syscall.MADVISE, address, bytes, advice);
    }

    /** Returns a view of mapped memory that lives as long as the arena. */
    @SuppressWarnings("restricted")
    public static MemorySegment view(long address, long bytes, Arena arena) {
        return MemorySegment.ofAddress(address).reinterpret(bytes, arena, null);
    }

    /** Runs an action, on the JDK's own cleaner thread, once the returned object is unreachable. */
    @SuppressWarnings("restricted")
    public static Object whenUnreachable(Consumer<MemorySegment> action) {
        return MemorySegment.NULL.reinterpret(Arena.ofAuto(), action);
    }
}
