package dev.oriel.internal.alloc;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Shareable;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A mapped range of the heap that a strategy divides into blocks. A page is backed when a block first covers it. */
final class Pool implements Shareable {
    private final Heap heap;
    private final Heap.Extent extent;
    private final MemorySegment memory;
    private final PoolStrategy strategy;
    private final BitSet backedPages = new BitSet();

    /** The pins on all blocks together. */
    int pins;

    private volatile boolean keepsContents = true;

    Pool(Heap heap, long bytes, long alignment, PoolStrategy strategy) {
        this.heap = heap;
        this.strategy = strategy;
        extent = heap.map(bytes, alignment);
        memory = extent.memory();
        extent.lifetime().setOwner(this);
    }

    long capacity() {
        return memory.byteSize();
    }

    boolean contains(long address) {
        return address >= memory.address() && address - memory.address() < capacity();
    }

    long fileOffsetOf(long address) {
        return extent.offset() + (address - memory.address());
    }

    @Override
    public long fileId() {
        return HEAP;
    }

    @Override
    public long offsetInFile(MemorySegment view) {
        return fileOffsetOf(view.address());
    }

    @Override
    public long addressOf(long offsetInFile) {
        return memory.address() + (offsetInFile - extent.offset());
    }

    @Override
    public Lifetime lifetime() {
        return extent.lifetime();
    }

    /** Returns a backed block, or null if this pool has no room for it. */
    @Nullable
    Block allocate(long bytes, long alignment, String label) {
        if ((memory.address() & (alignment - 1)) != 0) {
            return null;
        }
        long footprint = Block.footprint(bytes);
        long offset = strategy.allocate(footprint, alignment);
        if (offset == PoolStrategy.NO_ROOM) {
            return null;
        }
        int endPage = pageAfter(offset + footprint);
        for (int page = pageOf(offset); page < endPage; page++) {
            if (!backedPages.get(page)) {
                back(offset, footprint);
                break;
            }
        }
        return new Block(this, offset, memory.asSlice(offset, bytes), label);
    }

    /** Backs a block's pages. If they cannot all be had, the pool is left as it was. */
    private void back(long offset, long footprint) {
        int firstPage = pageOf(offset);
        int endPage = pageAfter(offset + footprint);
        int page = firstPage;
        try {
            while ((page = backedPages.nextClearBit(page)) < endPage) {
                int runEnd = endOfUnbacked(page, endPage);
                heap.back(fileOffsetOfPage(page), (runEnd - page) * Memory.PAGE_BYTES);
                page = runEnd;
            }
        } catch (RuntimeException e) {
            for (page = firstPage; (page = backedPages.nextClearBit(page)) < endPage; ) {
                int runEnd = endOfUnbacked(page, endPage);
                punch(page, runEnd);
                page = runEnd;
            }
            strategy.free(offset, footprint);
            throw e;
        }
        backedPages.set(firstPage, endPage);
    }

    private int endOfUnbacked(int page, int limit) {
        int backed = backedPages.nextSetBit(page);
        return backed < 0 ? limit : Math.min(backed, limit);
    }

    void free(Block block) {
        strategy.free(block.offset, Block.footprint(block.bytes()));
    }

    /** Gives back the pages that none of this pool's blocks among {@code live} touches, and returns their size. */
    long trim(Collection<Block> live) {
        BitSet idle = (BitSet) backedPages.clone();
        for (Block block : live) {
            if (block.pool == this) {
                idle.clear(pageOf(block.offset), pageAfter(block.offset + Block.footprint(block.bytes())));
            }
        }
        backedPages.andNot(idle);
        for (int page = idle.nextSetBit(0); page >= 0; ) {
            int runEnd = idle.nextClearBit(page);
            punch(page, runEnd);
            page = idle.nextSetBit(runEnd);
        }
        return idle.cardinality() * Memory.PAGE_BYTES;
    }

    /** Unmaps the pool. Pinned pages keep their contents, since a peer may still be using them. */
    void close() {
        keepsContents = pins > 0;
        extent.lifetime().close();
    }

    @Override
    public void afterCutOff() {
        if (!keepsContents) {
            heap.recycle(extent);
        }
    }

    private void punch(int firstPage, int endPage) {
        heap.punch(fileOffsetOfPage(firstPage), (endPage - firstPage) * Memory.PAGE_BYTES);
    }

    private long fileOffsetOfPage(int page) {
        return extent.offset() + page * Memory.PAGE_BYTES;
    }

    private static int pageOf(long offset) {
        return (int) (offset / Memory.PAGE_BYTES);
    }

    private static int pageAfter(long end) {
        return pageOf(end - 1) + 1;
    }
}
