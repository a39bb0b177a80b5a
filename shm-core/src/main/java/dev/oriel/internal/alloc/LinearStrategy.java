package dev.oriel.internal.alloc;

import dev.oriel.internal.sys.Memory;

/** Puts each block after the last. Room comes back when the topmost block is freed, and when the pool is empty. */
final class LinearStrategy implements PoolStrategy {
    private final long capacity;
    private long top;
    private long blocks;

    LinearStrategy(long capacity) {
        this.capacity = capacity;
    }

    @Override
    public long allocate(long bytes, long alignment) {
        long offset = Memory.alignUp(top, alignment);
        if (bytes > capacity - offset) {
            return NO_ROOM;
        }
        top = offset + bytes;
        blocks++;
        return offset;
    }

    @Override
    public void free(long offset, long bytes) {
        blocks--;
        if (blocks == 0) {
            top = 0;
        } else if (offset + bytes == top) {
            top = offset;
        }
    }
}
