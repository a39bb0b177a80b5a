package dev.oriel;

import dev.oriel.internal.alloc.Allocator;
import dev.oriel.internal.alloc.Heap;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Hands out memory that other ranks can map, so that a window exposes it without a copy: {@code MPI_Alloc_mem}.
 *
 * <p>A block is filled with zeros, is aligned to at least 128 bytes, and is backed by memory before it is returned. So
 * a full file system gives {@code NO_MEM} here, and not a SIGBUS later. Nothing is created until the first block or
 * {@link #reserve}.
 *
 * <p>Blocks are cut from large mappings called <i>pools</i>. A pool or a block has at most 4 TiB, and a rank has at
 * most 16,384 pools and blocks of the direct strategy.
 *
 * <p>All methods are local and thread-safe, and none waits for another rank. Once the allocator is closed, those that
 * would change it throw {@link RmaException} with {@link ErrorClass#ARG}. Errors go to the handler of the communicator
 * that the allocator first came from.
 */
public final class SharedAllocator implements SegmentAllocator, AutoCloseable {
    private final Allocator allocator;

    private final UnaryOperator<RmaException> handled;

    SharedAllocator(Heap heap, AllocatorOptions options, UnaryOperator<RmaException> handled) {
        this.handled = handled;
        allocator = heap.newAllocator(options.policy());
    }

    /**
     * Returns a new block, which may be empty.
     *
     * @throws RmaException {@link ErrorClass#NO_MEM} if the allocator or the host has no room; {@link ErrorClass#SIZE}
     *     if the size is negative; {@link ErrorClass#ARG} unless the alignment is a power of two of at most 1 GiB
     */
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
        return allocate(byteSize, byteAlignment, "");
    }

    /** As {@link #allocate(long, long)}, with a label for the trace, error messages and the leak report. */
    public MemorySegment allocate(long byteSize, long byteAlignment, String label) {
        try {
            return allocator.allocate(byteSize, byteAlignment, Objects.requireNonNull(label, "label"));
        } catch (RmaException e) {
            throw handled.apply(e);
        }
    }

    /**
     * Frees a block: {@code MPI_Free_mem}. Only the direct strategy detects a use after free. With the others the
     * memory stays mapped, and such a use may change a later block; after {@link #trim} it takes memory again, and
     * faults if the file system is full.
     *
     * @param block the same segment object that this allocator returned, not a slice or another view of it
     * @throws RmaException {@link ErrorClass#BASE} if it is not such a segment, has been freed, or is still exposed by
     *     a window
     */
    public void free(MemorySegment block) {
        try {
            allocator.free(block);
        } catch (RmaException e) {
            throw handled.apply(e);
        }
    }

    /**
     * Frees every block. The pools stay, so the same allocations can be made again without a system call.
     *
     * @throws RmaException {@link ErrorClass#BASE}, having freed nothing, if a window still exposes a block
     */
    public void reset() {
        try {
            allocator.reset();
        } catch (RmaException e) {
            throw handled.apply(e);
        }
    }

    /**
     * Makes sure that there is a pool of at least this size. That takes address space, and no memory. The direct
     * strategy has no pools, and only checks the size.
     *
     * @throws RmaException {@link ErrorClass#NO_MEM} if the allocator cannot grow that far; {@link ErrorClass#SIZE} if
     *     the size is negative
     */
    public void reserve(long bytes) {
        try {
            allocator.reserve(bytes);
        } catch (RmaException e) {
            throw handled.apply(e);
        }
    }

    /** Gives the memory of every page that holds no block back to the system, and returns how many bytes that was. */
    public long trim() {
        try {
            return allocator.trim();
        } catch (RmaException e) {
            throw handled.apply(e);
        }
    }

    /** Returns whether the allocator has been used, and not closed since. */
    public boolean isInitialized() {
        return allocator.isInitialized();
    }

    /** Returns the bytes of address space in all pools. */
    public long capacity() {
        return allocator.capacity();
    }

    /** Returns the sum of the sizes of the blocks that have not been freed. */
    public long allocatedBytes() {
        return allocator.allocatedBytes();
    }

    /**
     * Reports the blocks that were never freed on standard error, with the labels of up to 20, and gives all memory
     * back; access to a block then throws {@link IllegalStateException}. A pool with a block that a window exposes
     * stays until the window no longer exposes it. Closing the communicator closes its allocators, and closing twice
     * does nothing.
     */
    @Override
    public void close() {
        allocator.close();
    }

    /** Returns the name by which the trace and error messages know this allocator. */
    @Override
    public String toString() {
        return allocator.toString();
    }
}
