package dev.oriel.internal.alloc;

/** Decides where the blocks of one pool lie. The API's {@code AllocationStrategy} states the contract. */
public interface PoolStrategy {
    long NO_ROOM = -1;

    long allocate(long bytes, long alignment);

    void free(long offset, long bytes);
}
