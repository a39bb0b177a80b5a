package dev.oriel;

import dev.oriel.internal.alloc.PoolStrategy;
import dev.oriel.internal.alloc.Strategies;
import java.util.Objects;
import java.util.function.LongFunction;

/**
 * Decides where the blocks of one pool of a {@link SharedAllocator} lie. A strategy deals in offsets and never sees the
 * memory. The allocator checks each answer, and fails the allocation with {@link ErrorClass#ARG} if the block would be
 * misaligned, leave the pool or overlap another.
 *
 * <p>An allocator calls a strategy from one thread at a time, and the strategy must not call the allocator.
 */
public interface AllocationStrategy {
    /** What {@link #allocate} returns when the block does not fit. The allocator then tries another pool, or grows. */
    long NO_ROOM = PoolStrategy.NO_ROOM;

    /**
     * Finds room for a block.
     *
     * @param bytes the block's size, rounded up to a positive multiple of 128
     * @param alignment a power of two, at least 128, that must divide the offset
     * @return the block's offset in the pool, or {@link #NO_ROOM}
     */
    long allocate(long bytes, long alignment);

    /** Takes back a block, given what {@link #allocate} returned and the size it was asked for. */
    void free(long offset, long bytes);

    /**
     * Makes a strategy known to this process, for {@link AllocatorOptions#withStrategy} and {@code ORIEL_ALLOCATOR}.
     *
     * @param name its name, in which case does not matter
     * @param factory makes the strategy of an empty pool, given the pool's size in bytes
     * @throws RmaException {@link ErrorClass#ARG} if the name is blank or taken
     */
    static void register(String name, LongFunction<? extends AllocationStrategy> factory) {
        Objects.requireNonNull(factory, "factory");
        Strategies.register(name, capacity -> {
            AllocationStrategy strategy =
                    Objects.requireNonNull(factory.apply(capacity), "A strategy's factory returned null");
            return new PoolStrategy() {
                @Override
                public long allocate(long bytes, long alignment) {
                    return strategy.allocate(bytes, alignment);
                }

                @Override
                public void free(long offset, long bytes) {
                    strategy.free(offset, bytes);
                }
            };
        });
    }
}
