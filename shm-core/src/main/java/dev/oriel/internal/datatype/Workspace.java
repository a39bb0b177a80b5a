package dev.oriel.internal.datatype;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The cursors and staging memory of one call on derived types. Workspaces are pooled and not kept per thread, so that a
 * million virtual threads do not hold a million of them.
 */
public final class Workspace implements AutoCloseable {
    /** A multiple of every element's size that fits the first-level cache twice over. */
    public static final int STAGE_BYTES = 48 * 128;

    private static final int SLOTS = 256;

    /** References in 128 bytes: slots lie that far apart. */
    private static final int SLOT_SPACING = 32;

    private static final AtomicReferenceArray<@Nullable Workspace> POOL =
            new AtomicReferenceArray<>(SLOTS * SLOT_SPACING);

    public final Cursor target = new Cursor();
    public final Cursor origin = new Cursor();
    public final Cursor result = new Cursor();
    public final Cursor staged = new Cursor();

    private final int slot;
    private @Nullable MemorySegment stage;

    private Workspace(int slot) {
        this.slot = slot;
    }

    /** Takes a workspace out of the pool, which pairs with the release in {@link #close()}, or makes one. */
    public static Workspace borrow() {
        int slot = (int) (Thread.currentThread().threadId() & (SLOTS - 1)) * SLOT_SPACING;
        Workspace pooled = POOL.getAndSet(slot, null);
        return pooled == null ? new Workspace(slot) : pooled;
    }

    /** Native memory for two stages, which stays valid until {@link #close()}. */
    public MemorySegment stage() {
        MemorySegment memory = stage;
        if (memory == null) {
            memory = Arena.ofAuto().allocate(2L * STAGE_BYTES, 64);
            stage = memory;
        }
        return memory;
    }

    /** Returns this workspace to the pool. One that is already in its slot is left to the garbage collector. */
    @Override
    public void close() {
        POOL.setRelease(slot, this);
    }
}
