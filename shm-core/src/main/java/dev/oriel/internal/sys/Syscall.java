package dev.oriel.internal.sys;

/** The system calls in use, with their numbers on x86-64 and on AArch64. */
public enum Syscall {
    CLOSE(3, 57),
    FALLOCATE(285, 47),
    FCNTL(72, 25),
    FCHMOD(91, 52),
    FLOCK(73, 32),
    FTRUNCATE(77, 46),
    FUTEX(202, 98),
    FUTEX_WAITV(449, 449),
    GETEUID(107, 175),
    GETPPID(110, 173),
    GETTID(186, 178),
    GET_MEMPOLICY(239, 236),
    KILL(62, 129),
    LSEEK(8, 62),
    MADVISE(28, 233),
    MBIND(237, 235),
    MMAP(9, 222),
    MOVE_PAGES(279, 239),
    MREMAP(25, 216),
    MUNMAP(11, 215),
    OPENAT(257, 56),
    PRCTL(157, 167),
    PREAD(17, 67),
    PRLIMIT(302, 261),
    PWRITE(18, 68),
    SCHED_GETAFFINITY(204, 123),
    SCHED_SETAFFINITY(203, 122),
    SET_ROBUST_LIST(273, 99),
    STATX(332, 291);

    private final int amd64;
    private final int aarch64;

    Syscall(int amd64, int aarch64) {
        this.amd64 = amd64;
        this.aarch64 = aarch64;
    }

    int number() {
        return Platform.IS_AARCH64 ? aarch64 : amd64;
    }
}
