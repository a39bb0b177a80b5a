package dev.oriel.internal.window;

import dev.oriel.internal.job.Mapping;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One target as this process sees it: all that an operation needs, in one object. */
final class Part {
    static final int NO_ACCESS = 0;
    static final int STARTED = 1;
    static final int SHARED = 2;
    static final int EXCLUSIVE = 3;
    /** Exclusive, and not yet marked consistent. */
    static final int RECOVERING = 4;

    final int rank;
    final long address;
    final long bytes;
    final long dispUnit;
    /** The largest displacement for which the quick range check is enough, or -1 if it never is. */
    final long quickLimit;

    final long lock;
    /** Where the memory lies, if users may load and store it directly. */
    final @Nullable Source source;

    final Mapping mapping;

    /** What this process's epochs allow. The program orders the calls that change it against those that read it. */
    int access;

    @Nullable
    MemorySegment segment;

    Part(
            int rank,
            Mapping mapping,
            long address,
            long bytes,
            int unit,
            boolean quick,
            long lock,
            @Nullable Source source) {
        this.rank = rank;
        this.mapping = mapping;
        this.address = address;
        this.bytes = bytes;
        this.lock = lock;
        this.source = source;
        dispUnit = unit;
        quickLimit = quick ? bytes / unit : -1;
    }
}
