package dev.oriel.internal.alloc;

import java.util.concurrent.atomic.AtomicBoolean;

/** A window's hold on memory in a block. While it lasts, the block cannot be freed and its pages stay in place. */
public final class Pin {
    private final Allocator allocator;
    private final Block block;
    private final long offset;
    private final AtomicBoolean released = new AtomicBoolean();

    Pin(Allocator allocator, Block block, long offset) {
        this.allocator = allocator;
        this.block = block;
        this.offset = offset;
    }

    /** Returns where the pinned memory starts in the heap's file: never 0. */
    public long offset() {
        return offset;
    }

    /** Lets go. A second call does nothing. */
    public void release() {
        if (!released.getAndSet(true)) {
            allocator.unpin(block);
        }
    }
}
