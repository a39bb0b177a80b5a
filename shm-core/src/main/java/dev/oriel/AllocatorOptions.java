package dev.oriel;

import dev.oriel.internal.alloc.Allocator;
import dev.oriel.internal.alloc.Strategies;
import dev.oriel.internal.config.Settings;
import org.jspecify.annotations.Nullable;

/** How a {@link SharedAllocator} gets and divides its memory. Immutable: each {@code with} method returns a copy. */
public final class AllocatorOptions {
    private static final String STRATEGY_VARIABLE = "ORIEL_ALLOCATOR";
    private static final String SIZE_VARIABLE = "ORIEL_ALLOCATOR_SIZE";

    private final String strategy;
    private final long size;
    private final @Nullable Boolean growth;
    private final boolean trace;

    private AllocatorOptions(String strategy, long size, @Nullable Boolean growth, boolean trace) {
        this.strategy = strategy;
        this.size = size;
        this.growth = growth;
        this.trace = trace;
    }

    /**
     * Returns the options set by {@code ORIEL_ALLOCATOR}, {@code ORIEL_ALLOCATOR_SIZE}, {@code ORIEL_ALLOCATOR_GROW}
     * and {@code ORIEL_ALLOCATOR_TRACE}. Without those, they describe a buddy allocator that grows as needed.
     *
     * @throws RmaException {@link ErrorClass#ARG} if one of the variables has a bad value
     */
    public static AllocatorOptions defaults() {
        return from(Settings.system());
    }

    static AllocatorOptions from(Settings settings) {
        String strategy = Strategies.find(settings.text(STRATEGY_VARIABLE).orElse(Strategies.BUDDY));
        if (strategy == null) {
            throw settings.refusal(STRATEGY_VARIABLE, Strategies.choices());
        }
        long size = settings.size(SIZE_VARIABLE).orElse(0);
        if (size > Allocator.MAX_BYTES) {
            throw settings.refusal(SIZE_VARIABLE, "at most " + Allocator.MAX_BYTES + " bytes");
        }
        return new AllocatorOptions(
                strategy,
                size,
                settings.flag("ORIEL_ALLOCATOR_GROW").orElse(null),
                settings.flag("ORIEL_ALLOCATOR_TRACE").orElse(false));
    }

    /**
     * Chooses how blocks are placed: by a {@linkplain AllocationStrategy#register registered} strategy, or by one of
     * these.
     *
     * <ul>
     *   <li>{@code "buddy"} suits any pattern of use. Each block gets a span whose size is a power of two, and freed
     *       spans merge. Only the pages that a block covers take memory.
     *   <li>{@code "linear"} suits blocks that are freed together. Each block follows the previous one, and room is
     *       reused only when the topmost block is freed or the pool is empty.
     *   <li>{@code "direct"} suits a few large blocks. Each block has a mapping of its own, which {@code free} gives
     *       back, so a use after free throws {@link IllegalStateException}.
     * </ul>
     *
     * @throws RmaException {@link ErrorClass#ARG} if there is none of that name
     */
    public AllocatorOptions withStrategy(String name) {
        String found = Strategies.find(name);
        if (found == null) {
            throw new RmaException(
                    ErrorClass.ARG, "The strategy is \"" + name + "\", but must be " + Strategies.choices());
        }
        return new AllocatorOptions(found, size, growth, trace);
    }

    /**
     * Sets the size of the first pool, which is rounded up to whole pages. With 0 it is 256 MiB, or the first request
     * if that is larger. The direct strategy has no pools; if it may not grow, the size limits the sum of its blocks.
     *
     * @throws RmaException {@link ErrorClass#SIZE} if the size is negative or above 4 TiB
     */
    public AllocatorOptions withSize(long bytes) {
        if (bytes < 0 || bytes > Allocator.MAX_BYTES) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "An allocator's size must be from 0 to " + Allocator.MAX_BYTES + " bytes, not " + bytes);
        }
        return new AllocatorOptions(strategy, bytes, growth, trace);
    }

    /**
     * Sets whether the allocator adds a pool when it is full. By default it does so only if its size is 0. A new pool
     * makes the capacity four times as large, or more if the request needs it. Blocks never move.
     */
    public AllocatorOptions withGrowth(boolean grows) {
        return new AllocatorOptions(strategy, size, grows, trace);
    }

    /** Sets whether each allocation and each free prints a line, with the block's label, to standard error. */
    public AllocatorOptions withTrace(boolean traces) {
        return new AllocatorOptions(strategy, size, growth, traces);
    }

    Allocator.Policy policy() {
        return new Allocator.Policy(strategy, size, growth == null ? size == 0 : growth, trace);
    }
}
