package dev.oriel.internal.alloc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The work behind a {@code SharedAllocator}: keeps pools, adds one when all are full, and tracks the blocks. */
public final class Allocator {
    /** The largest pool, and so the largest block. Its pages can be counted in an {@code int}. */
    public static final long MAX_BYTES = 1L << 42;

    private static final long MAX_ALIGNMENT = 1L << 30;
    private static final long FIRST_POOL_BYTES = 256L << 20;
    private static final int GROWTH_FACTOR = 4;
    private static final int BLOCKS_IN_ERROR = 5;
    private static final int BLOCKS_IN_LEAK_REPORT = 20;

    /** Copying these takes half the time of {@link MemorySegment#fill}. */
    private static final byte[] ZEROS = new byte[8192];

    /** The options, with their defaults worked out. A size of 0 means none. */
    public record Policy(String strategy, long size, boolean grows, boolean traces) {}

    private final Heap heap;
    private final Policy policy;
    private final String name;
    private final boolean direct;
    private final List<Pool> pools = new ArrayList<>();
    private final Blocks blocks = new Blocks();
    private long capacity;
    private boolean used;
    private boolean closed;

    Allocator(Heap heap, Policy policy, String name) {
        this.heap = heap;
        this.policy = policy;
        this.name = name;
        direct = policy.strategy().equals(Strategies.DIRECT);
    }

    public MemorySegment allocate(long bytes, long alignment, String label) {
        checkSize(bytes);
        if (alignment <= 0 || alignment > MAX_ALIGNMENT || Long.bitCount(alignment) != 1) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "An alignment must be a power of two up to " + MAX_ALIGNMENT + ", not " + alignment);
        }
        // Zeroed outside the lock, so that a large block holds up no other thread.
        MemorySegment block = take(bytes, Math.max(alignment, Memory.LINE_BYTES), label);
        for (long done = 0; done < bytes; done += ZEROS.length) {
            MemorySegment.copy(
                    ZEROS, 0, block, ValueLayout.JAVA_BYTE, done, (int) Math.min(ZEROS.length, bytes - done));
        }
        return block;
    }

    private synchronized MemorySegment take(long bytes, long alignment, String label) {
        checkOpen();
        Block block = null;
        try {
            checkLimit(bytes);
            for (int i = 0; block == null && !direct && i < pools.size(); i++) {
                block = pools.get(i).allocate(bytes, alignment, label);
            }
            if (block == null) {
                block = takeFromNewPool(bytes, alignment, label);
            }
        } catch (RmaException e) {
            throw explained("allocate " + Block.describe(bytes, label), e);
        }
        blocks.add(block);
        used = true;
        trace("allocated", block);
        return block.segment;
    }

    private Block takeFromNewPool(long bytes, long alignment, String label) {
        Pool pool = addPool(bytes, alignment);
        Block block = null;
        try {
            block = pool.allocate(bytes, alignment, label);
        } finally {
            if (block == null) {
                removePool(pool);
            }
        }
        if (block == null) {
            throw noRoom("The strategy found no room in an empty pool of " + pool.capacity() + " bytes");
        }
        return block;
    }

    public synchronized void free(MemorySegment segment) {
        checkOpen();
        Block block = blocks.handedOutAs(segment);
        if (block == null) {
            throw new RmaException(
                    ErrorClass.BASE,
                    "Cannot free " + Block.describe(segment, "") + ": the segment has been freed already, is a slice or"
                            + " view of a block, or did not come from " + name);
        }
        checkUnpinned(block);
        giveBack(block);
    }

    public synchronized void reset() {
        checkOpen();
        List<Block> all = List.copyOf(blocks.all());
        all.forEach(Allocator::checkUnpinned);
        all.forEach(this::giveBack);
    }

    private void giveBack(Block block) {
        block.pool.free(block);
        blocks.remove(block);
        if (direct) {
            removePool(block.pool);
        }
        trace("freed", block);
    }

    public synchronized void reserve(long bytes) {
        checkSize(bytes);
        checkOpen();
        try {
            checkLimit(bytes);
            if (direct) {
                nextPoolBytes(bytes);
            } else if (pools.stream().noneMatch(pool -> pool.capacity() >= bytes)) {
                addPool(bytes, Memory.PAGE_BYTES);
            }
        } catch (RmaException e) {
            throw explained("reserve " + bytes + " bytes", e);
        }
        used = true;
    }

    public synchronized long trim() {
        checkOpen();
        return direct
                ? 0
                : pools.stream().mapToLong(pool -> pool.trim(blocks.all())).sum();
    }

    private Pool addPool(long wantedBytes, long alignment) {
        long bytes = nextPoolBytes(wantedBytes);
        // Strategies align offsets, so a pool has to start on any boundary that a later block may ask for.
        long baseAlignment = direct ? alignment : Math.clamp(Long.highestOneBit(bytes), alignment, MAX_ALIGNMENT);
        Pool pool = new Pool(heap, bytes, baseAlignment, Strategies.create(policy.strategy(), bytes));
        pools.add(pool);
        capacity += bytes;
        return pool;
    }

    private long nextPoolBytes(long wantedBytes) {
        long needed = wholePages(Math.max(wantedBytes, 1));
        long size = wholePages(policy.size());
        boolean pastSize = size > 0 && needed > size - capacity;
        if (!policy.grows() && (pastSize || (!direct && !pools.isEmpty()))) {
            throw noRoom("It has no room and may not grow: raise ORIEL_ALLOCATOR_SIZE or set ORIEL_ALLOCATOR_GROW=1");
        }
        if (direct) {
            return needed;
        }
        long firstPool = size > 0 ? size : FIRST_POOL_BYTES;
        return Math.clamp(pools.isEmpty() ? firstPool : (GROWTH_FACTOR - 1) * capacity, needed, MAX_BYTES);
    }

    private void removePool(Pool pool) {
        pools.remove(pools.lastIndexOf(pool));
        capacity -= pool.capacity();
        pool.close();
    }

    synchronized @Nullable Pin pin(MemorySegment memory) {
        Block block = blocks.holding(memory);
        if (block != null && !closed) {
            block.pins++;
            block.pool.pins++;
            return new Pin(this, block, block.pool.fileOffsetOf(memory.address()));
        }
        for (Pool pool : pools) {
            if (pool.contains(memory.address())) {
                throw new RmaException(
                        ErrorClass.RMA_ATTACH,
                        "Cannot expose " + Block.describe(memory, "") + ": the memory has been freed, or runs past its"
                                + " block in " + name);
            }
        }
        return null;
    }

    synchronized void unpin(Block block) {
        block.pins--;
        block.pool.pins--;
        if (closed) {
            removePools(false);
        }
    }

    public synchronized boolean isInitialized() {
        return used && !closed;
    }

    public synchronized long capacity() {
        return capacity;
    }

    public synchronized long allocatedBytes() {
        return blocks.bytes();
    }

    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (!blocks.all().isEmpty()) {
            print("was closed without freeing " + blocks.report(BLOCKS_IN_LEAK_REPORT));
            List.copyOf(blocks.all()).forEach(blocks::remove);
        }
        removePools(false);
    }

    synchronized void closeWithHeap() {
        close();
        removePools(true);
    }

    private void removePools(boolean evenIfPinned) {
        for (int i = pools.size() - 1; i >= 0; i--) {
            if (evenIfPinned || pools.get(i).pins == 0) {
                removePool(pools.get(i));
            }
        }
        if (pools.isEmpty()) {
            heap.forget(this);
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new RmaException(ErrorClass.ARG, "Cannot use " + name + ": it is closed");
        }
    }

    private static void checkSize(long bytes) {
        if (bytes < 0) {
            throw new RmaException(ErrorClass.SIZE, "A size must be at least 0, not " + bytes);
        }
    }

    private static void checkLimit(long bytes) {
        if (bytes > MAX_BYTES) {
            throw noRoom("The limit is " + MAX_BYTES + " bytes");
        }
    }

    private static void checkUnpinned(Block block) {
        if (block.pins > 0) {
            throw new RmaException(
                    ErrorClass.BASE,
                    "Cannot free " + block + ": a window still exposes the block. Detach it or free the window first");
        }
    }

    private static RmaException noRoom(String reason) {
        return new RmaException(ErrorClass.NO_MEM, reason);
    }

    /** Adds what the user needs to find out where the memory went. */
    private RmaException explained(String request, RmaException failure) {
        if (failure.errorClass() != ErrorClass.NO_MEM) {
            return failure;
        }
        String size = policy.size() > 0 ? "Its size is " + policy.size() + " bytes, it" : "It";
        return noRoom("Cannot " + request + " from " + name + ". " + failure.getMessage() + ". " + size
                + " has a capacity of " + capacity + " bytes, and it holds " + blocks.report(BLOCKS_IN_ERROR));
    }

    private void trace(String event, Block block) {
        if (policy.traces()) {
            print(event + " " + block + "; " + blocks.bytes() + " bytes in use");
        }
    }

    private void print(String message) {
        System.err.println("oriel: " + name + " " + message);
    }

    private static long wholePages(long bytes) {
        return Memory.alignUp(bytes, Memory.PAGE_BYTES);
    }

    @Override
    public String toString() {
        return name;
    }
}
