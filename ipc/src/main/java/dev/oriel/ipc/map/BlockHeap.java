package dev.oriel.ipc.map;

import static dev.oriel.ipc.map.MapLayout.CLASSES;
import static dev.oriel.ipc.map.MapLayout.GRAIN;
import static dev.oriel.ipc.map.MapLayout.HEAP;
import static dev.oriel.ipc.map.MapLayout.HEAP_LOCK;
import static dev.oriel.ipc.map.MapLayout.HEAP_TOP;
import static dev.oriel.ipc.map.MapLayout.LEAST_BLOCK;
import static dev.oriel.ipc.map.MapLayout.UNDO_COUNT;

/**
 * The memory of all of a map's records: a segregated-fit allocator that merges free neighbours at once, so that space
 * can serve entries of any other length, and no call has to search.
 *
 * <p>Allocating a block stores its offset in an <i>owner</i> word, which the caller's own lock guards, and freeing it
 * clears that word. The owner word and the heap's bookkeeping change together or not at all, because each store is
 * first recorded in an undo log. So a kill never leaves a block that nothing refers to. No reader of the map depends on
 * any of these words.
 */
final class BlockHeap {
    private static final long FREE = 1;
    private static final long FOLLOWS_FREE = 2;
    private static final int NEXT = 8;
    private static final int PREVIOUS = 16;

    /** Each power of two is cut into 16 classes. Below 512 bytes, that gives each length its own. */
    private static final int SUBCLASS_BITS = 4;

    private final MapMemory memory;
    private final WriterLocks locks;
    private final Growth growth;

    BlockHeap(MapMemory memory, WriterLocks locks, Growth growth) {
        this.memory = memory;
        this.locks = locks;
        this.growth = growth;
    }

    /** Gives back the owner's block, if it has one. Then gives it a new one, unless {@code bytes} is 0. */
    void exchange(long owner, long bytes) {
        boolean unfinished = locks.lock(HEAP_LOCK, true);
        boolean finished = false;
        try {
            if (unfinished) {
                rollBack();
            }
            long old = memory.get(owner);
            if (old != 0) {
                free(old);
                commit(owner, 0);
            }
            if (bytes > 0) {
                commit(owner, allocate(bytes));
            }
            finished = true;
        } finally {
            locks.unlock(HEAP_LOCK, finished);
        }
    }

    /** Undoes what a holder that is gone has left half done, which may include a change of its owner word. */
    void repair() {
        backRow(0);
    }

    /** See {@link Growth#backRow}. */
    boolean backRow(int row) {
        boolean unfinished = locks.lock(HEAP_LOCK, true);
        boolean finished = false;
        try {
            if (unfinished) {
                rollBack();
            }
            boolean backed = growth.backRow(row);
            finished = true;
            return backed;
        } finally {
            locks.unlock(HEAP_LOCK, finished);
        }
    }

    /** Returns the length of a block. That of one in use stays as it is, so asking needs no lock. */
    long lengthOf(long block) {
        long length = memory.get(memory.checkBlock(block, LEAST_BLOCK)) & -GRAIN;
        if (length < LEAST_BLOCK || !memory.isInHeap(block, length)) {
            throw memory.damaged("a block has a length of " + length);
        }
        return length;
    }

    private long top() {
        return memory.checkBlock(HEAP + memory.get(HEAP_TOP), 0);
    }

    private long allocate(long bytes) {
        long block = findFree(bytes);
        if (block == 0) {
            block = top();
            growth.backHeap(block + bytes - HEAP);
            memory.set(block, bytes); // beyond the top, where nothing has to be undone
            write(HEAP_TOP, block + bytes - HEAP);
            return block;
        }
        long length = unlink(block);
        if (length < bytes) {
            throw memory.damaged("a free block is in the wrong list");
        } else if (length - bytes >= LEAST_BLOCK) {
            write(block, bytes);
            link(block + bytes, length - bytes);
        } else {
            long after = memory.checkBlock(block + length, LEAST_BLOCK);
            write(block, length);
            write(after, memory.get(after) & ~FOLLOWS_FREE);
        }
        return block;
    }

    /** Returns the first block of the length's own class if that is long enough, or else any of a greater class. */
    private long findFree(long bytes) {
        int own = classOf(bytes);
        long first = memory.get(listOf(own));
        if (first != 0 && lengthOf(first) >= bytes) {
            return first;
        }
        for (int least = own + 1; least < CLASSES; least = (least | (Long.SIZE - 1)) + 1) {
            long greater = memory.get(bitsOf(least)) >>> least;
            if (greater != 0) {
                return memory.get(listOf(least + Long.numberOfTrailingZeros(greater)));
            }
        }
        return 0;
    }

    private void free(long block) {
        long end = block + lengthOf(block);
        long header = memory.get(block);
        if ((header & FREE) != 0 || end > top()) {
            throw memory.damaged("a block is both in use and free");
        }
        long start = block;
        if ((header & FOLLOWS_FREE) != 0) {
            start -= memory.get(memory.checkBlock(block - GRAIN, GRAIN) + Long.BYTES);
            if (start + unlink(start) != block) {
                throw memory.damaged("a free block has two lengths");
            }
        }
        if (end == top()) {
            write(HEAP_TOP, start - HEAP);
            return;
        }
        long after = memory.get(end);
        if ((after & FREE) != 0) {
            end += unlink(end);
        } else {
            write(end, after | FOLLOWS_FREE);
        }
        link(start, end - start);
    }

    /** Makes a range a free block, and the first of its class. */
    private void link(long block, long length) {
        int sizeClass = classOf(length);
        long first = memory.get(listOf(sizeClass));
        write(block, length | FREE);
        write(block + NEXT, first);
        write(block + PREVIOUS, 0);
        write(block + length - Long.BYTES, length);
        if (first != 0) {
            write(memory.checkBlock(first, LEAST_BLOCK) + PREVIOUS, block);
        } else {
            write(bitsOf(sizeClass), memory.get(bitsOf(sizeClass)) | 1L << sizeClass);
        }
        write(listOf(sizeClass), block);
    }

    /** Takes a free block out of its class, and returns its length. */
    private long unlink(long block) {
        long length = lengthOf(block);
        if ((memory.get(block) & FREE) == 0) {
            throw memory.damaged("a block is both in use and free");
        }
        int sizeClass = classOf(length);
        long next = memory.get(block + NEXT);
        long previous = memory.get(block + PREVIOUS);
        write(previous == 0 ? listOf(sizeClass) : memory.checkBlock(previous, LEAST_BLOCK) + NEXT, next);
        if (next != 0) {
            write(memory.checkBlock(next, LEAST_BLOCK) + PREVIOUS, previous);
        } else if (previous == 0) {
            write(bitsOf(sizeClass), memory.get(bitsOf(sizeClass)) & ~(1L << sizeClass));
        }
        return length;
    }

    private static int classOf(long length) {
        long grains = length / GRAIN;
        int shift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(grains) - SUBCLASS_BITS);
        return (shift << SUBCLASS_BITS) + (int) (grains >>> shift);
    }

    private static long listOf(int sizeClass) {
        return MapLayout.FREE_LISTS + (long) sizeClass * Long.BYTES;
    }

    private static long bitsOf(int sizeClass) {
        return MapLayout.CLASS_BITS + (long) (sizeClass / Long.SIZE) * Long.BYTES;
    }

    private void write(long offset, long word) {
        int count = undoCount(MapLayout.UNDO_ENTRIES - 1);
        memory.set(undoEntry(count), offset);
        memory.set(undoEntry(count) + Long.BYTES, memory.get(offset));
        memory.set(UNDO_COUNT, count + 1);
        memory.set(offset, word);
    }

    private void commit(long owner, long block) {
        write(owner, block);
        memory.set(UNDO_COUNT, 0);
    }

    private void rollBack() {
        for (int count = undoCount(MapLayout.UNDO_ENTRIES); count > 0; count--) {
            long offset = memory.get(undoEntry(count - 1));
            boolean isInHeader = offset >= HEAP_TOP && offset < MapLayout.HEADER_BYTES;
            if (offset % Long.BYTES != 0 || !(isInHeader || memory.isInHeap(offset & -GRAIN, GRAIN))) {
                throw memory.damaged("an unfinished change lies outside it");
            }
            memory.set(offset, memory.get(undoEntry(count - 1) + Long.BYTES));
            memory.set(UNDO_COUNT, count - 1);
        }
    }

    private int undoCount(int most) {
        long count = memory.get(UNDO_COUNT);
        if (count < 0 || count > most) {
            throw memory.damaged("its undo log has " + count + " entries");
        }
        return (int) count;
    }

    private static long undoEntry(int number) {
        return MapLayout.UNDO_LOG + 2L * Long.BYTES * number;
    }
}
