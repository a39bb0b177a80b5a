package dev.oriel.internal.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Platform;
import dev.oriel.internal.sys.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/** The kernel's call that decides where a thread runs. */
public final class Scheduler {
    private Scheduler() {}

    /** Lets the calling thread run on these CPUs only. */
    public static void setAffinity(BitSet cpus) {
        Platform.check();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, cpus.toLongArray());
            long result = Linux.call(Syscall.SCHED_SETAFFINITY, 0, mask.byteSize(), mask.address());
            if (result < 0) {
                throw new RmaException(
                        ErrorClass.UNSUPPORTED_OPERATION, "sched_setaffinity failed: " + Errno.describe(result));
            }
        }
    }
}
