package dev.oriel.internal.window;

import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sys.Platform;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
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

    /** Present if operations reach a public copy. They then take the careful path, which counts their traffic. */
    final @Nullable DirtyMap dirty;

    /** What this process's epochs allow. Only {@link Epochs} changes it. */
    int access;

    @Nullable
    MemorySegment segment;

    /** How many displacements surely have 8 bytes behind them. */
    final long wordLimit;

    /**
     * The word limit while this part is in an epoch of its own and has a store to flush, and otherwise 0. So one
     * comparison admits each further store.
     */
    long storeLimit;

    private long flusher;
    private boolean unflushed = true;

    Part(
            int rank,
            long address,
            long bytes,
            int unit,
            boolean quick,
            long lock,
            @Nullable Source source,
            @Nullable DirtyMap dirty) {
        this.rank = rank;
        this.dirty = dirty;
        this.address = address;
        this.bytes = bytes;
        this.lock = lock;
        this.source = source;
        dispUnit = unit;
        quickLimit = quick ? bytes / unit : -1;
        wordLimit = quick && bytes >= Long.BYTES ? (bytes - Long.BYTES) / unit + 1 : 0;
    }

    static Part of(Part[] parts, int target) {
        if (Integer.compareUnsigned(target, parts.length) >= 0) {
            throw Membership.noSuchRank(target, parts.length);
        }
        return parts[target];
    }

    /** Ends this part's own epoch. What ends one is a full fence. */
    void revokeAccess() {
        access = NO_ACCESS;
        storeLimit = 0;
    }

    /** Returns the name that the byte at a displacement has in all processes. */
    long key(long disp) {
        return AtomicGate.key(rank, disp * dispUnit);
    }

    void checkLocked(String call) {
        if (access < SHARED) {
            throw Epochs.misuse(call + " needs a lock on rank " + rank + ", and this process holds none");
        }
    }

    /** Follows each update of the bytes at a displacement. */
    void markDirty(long disp, long length) {
        if (dirty != null) {
            dirty.mark(disp * dispUnit, length);
        }
    }

    void markDirty(long disp, long count, TypeMap type) {
        if (dirty != null) {
            dirty.mark(disp * dispUnit, count, type);
        }
    }

    /** As {@link #markDirty}, for an atomic. That is visible to all when it returns, so its marks must be too. */
    void markDirtyAtOnce(long disp, long length) {
        if (dirty != null) {
            dirty.mark(disp * dispUnit, length);
            VarHandle.fullFence();
        }
    }

    /** Notes a plain store, which the next flush has to fence. Looks first, so that threads can share the line. */
    void noteStore() {
        if (!unflushed) {
            unflushed = true;
        }
    }

    /**
     * Completes this thread's operations. On x86 gets and atomics need no fence, so it is skipped if nothing was
     * stored. Only one thread may reason so, the first to flush: another's fence would not have drained its stores. On
     * AArch64 a later plain load may overtake an atomic's store, so every flush fences.
     */
    void flush() {
        if (Thread.currentThread().threadId() != flusher) {
            flushOnAnyThread();
        } else if (storeLimit != 0 || unflushed || Platform.IS_AARCH64) {
            storeLimit = 0;
            unflushed = false;
            VarHandle.fullFence();
        } else {
            VarHandle.acquireFence();
        }
    }

    private void flushOnAnyThread() {
        if (flusher == 0) {
            synchronized (this) {
                flusher = flusher != 0 ? flusher : Thread.currentThread().threadId();
            }
        }
        VarHandle.fullFence();
    }
}
