package dev.oriel.ipc.map;

import static dev.oriel.ipc.map.MapLayout.BUCKET_BYTES;
import static dev.oriel.ipc.map.MapLayout.FIRST_SLOT;
import static dev.oriel.ipc.map.MapLayout.INTENT_BUCKET;
import static dev.oriel.ipc.map.MapLayout.INTENT_SIZE;
import static dev.oriel.ipc.map.MapLayout.INTENT_SPARE;
import static dev.oriel.ipc.map.MapLayout.INTENT_TARGET;
import static dev.oriel.ipc.map.MapLayout.INTENT_WORD;
import static dev.oriel.ipc.map.MapLayout.OVERFLOW;
import static dev.oriel.ipc.map.MapLayout.SIZE;
import static dev.oriel.ipc.map.MapLayout.SPARE;

/**
 * The steps by which the holder of a shard's lock changes it. A kill after any store leaves a shard that readers can
 * use as it is, and that {@link #repair} makes whole.
 *
 * <p>Every block is in the heap's free space, in a bucket, or is the shard's <i>spare</i>. It passes between the heap
 * and the buckets only through the spare, where nobody else sees it while it is filled. To swap the spare for a block
 * in a bucket, a writer first stores its <i>intent</i>. The one store to the bucket then commits it, and a repairer
 * finishes an intent if that store was made, and otherwise forgets it.
 */
final class Shard {
    private final MapMemory memory;
    private final Index index;
    private final BlockHeap heap;
    private final int number;
    private final long block;

    Shard(MapMemory memory, Index index, BlockHeap heap, int number) {
        this.memory = memory;
        this.index = index;
        this.heap = heap;
        this.number = number;
        block = MapLayout.shardBlock(number);
    }

    long lock() {
        return block + MapLayout.LOCK;
    }

    long size() {
        return memory.get(block + SIZE);
    }

    /** Returns the spare, which is then as long as the heap would make a new block of that length. */
    long spareOf(long bytes) {
        long spare = memory.get(block + SPARE);
        long excess = spare == 0 ? -1 : heap.lengthOf(spare) - bytes;
        if (excess < 0 || excess >= MapLayout.LEAST_BLOCK) {
            heap.exchange(block + SPARE, bytes);
            spare = memory.checkBlock(memory.get(block + SPARE), bytes);
        }
        return spare;
    }

    void freeSpare() {
        if (memory.get(block + SPARE) != 0) {
            heap.exchange(block + SPARE, 0);
        }
    }

    /** Stores a new word in a bucket's chain. The spare must be 0 or become part of the chain thereby. */
    void commit(long bucket, long target, long word, long newSpare, long newSize) {
        memory.set(block + INTENT_WORD, word);
        memory.set(block + INTENT_BUCKET, bucket);
        memory.set(block + INTENT_SPARE, newSpare);
        memory.set(block + INTENT_SIZE, newSize);
        memory.set(block + INTENT_TARGET, target);
        memory.set(target, word);
        finish(bucket, newSpare, newSize);
    }

    private void finish(long bucket, long newSpare, long newSize) {
        raiseVersion(bucket);
        memory.set(block + SPARE, newSpare);
        memory.set(block + SIZE, newSize);
        memory.set(block + INTENT_TARGET, 0);
    }

    private void raiseVersion(long bucket) {
        memory.set(bucket, memory.get(bucket) + 1); // acquired in Index.get and Index.isUnchanged
    }

    void repair() {
        heap.repair();
        if (index.hasCommitted(block)) {
            finish(
                    index.checkWordOfBucket(memory.get(block + INTENT_BUCKET)),
                    memory.get(block + INTENT_SPARE),
                    memory.get(block + INTENT_SIZE));
        }
        memory.set(block + INTENT_TARGET, 0);
        sweep(index.buckets(number));
        freeSpare();
    }

    /** Returns the first slot in a bucket's chain that holds a word, or 0. */
    long slotWith(long bucket, long word) {
        for (long link = bucket, passed = 0; link != 0; link = next(link, ++passed)) {
            int slots = index.slotsLike(link, word, -1);
            if (slots != 0) {
                return Index.firstOf(link, slots);
            }
        }
        return 0;
    }

    private long next(long link, long passed) {
        long next = index.next(link, passed);
        if (next == Index.GARBAGE) {
            throw memory.damaged("a bucket's chain leads nowhere");
        }
        return next;
    }

    /** Returns an empty slot of a bucket, for which it may add an overflow block. */
    long emptySlot(long bucket) {
        long slot = slotWith(bucket, 0);
        if (slot != 0) {
            return slot;
        }
        long overflow = spareOf(BUCKET_BYTES);
        clearSlots(overflow);
        memory.set(overflow + OVERFLOW, memory.get(bucket + OVERFLOW));
        commit(bucket, bucket + OVERFLOW, overflow, 0, size());
        return overflow + FIRST_SLOT;
    }

    private void clearSlots(long link) {
        for (long slot = link + FIRST_SLOT; slot < link + OVERFLOW; slot += Long.BYTES) {
            memory.set(slot, 0);
        }
    }

    void freeEmptyOverflows(long bucket) {
        long passed = 0;
        for (long link = bucket, next; (next = next(link, ++passed)) != 0; ) {
            if (isEmpty(next)) {
                freeSpare();
                commit(bucket, link + OVERFLOW, memory.get(next + OVERFLOW), next, size());
                freeSpare();
            } else {
                link = next;
            }
        }
    }

    private boolean isEmpty(long link) {
        return Integer.bitCount(index.slotsLike(link, 0, -1)) == MapLayout.SLOTS;
    }

    /**
     * Adds a bucket, whose row is backed. It is filled with copies of its slots while nobody can reach it, one store
     * shows it to readers, and then the originals go.
     */
    void split(int buckets) {
        long added = MapLayout.bucket(number, buckets);
        for (long link = added, passed = 0; link != 0; link = next(link, ++passed)) {
            clearSlots(link); // an earlier try may have left some
        }
        long source = MapLayout.bucket(number, sourceRow(buckets));
        checkChain(source);
        for (long link = source, passed = 0; link != 0; link = next(link, ++passed)) {
            for (long slot = link + FIRST_SLOT; slot < link + OVERFLOW; slot += Long.BYTES) {
                long word = memory.get(slot);
                if (word != 0 && Index.rowOf(MapLayout.tagOf(word), buckets + 1) == buckets) {
                    memory.set(emptySlot(added), word);
                }
            }
        }
        memory.set(MapLayout.splits(number), buckets); // acquired in Index.buckets
        sweep(buckets + 1);
    }

    /**
     * Detects a cycle in a damaged chain, which shows as a chain longer than the heap. This must happen before copying
     * the chain makes the heap grow.
     */
    private void checkChain(long bucket) {
        for (long link = bucket, passed = 0; link != 0; ) {
            link = next(link, ++passed);
        }
    }

    /** Returns the row from which a row is split off. */
    private static int sourceRow(int row) {
        return row - Integer.highestOneBit(row);
    }

    /** Clears what the last split has copied, and moves the rest out of overflow blocks. It can be repeated. */
    private void sweep(int buckets) {
        int row = sourceRow(buckets - 1);
        long bucket = MapLayout.bucket(number, row);
        for (long link = bucket, passed = 0; link != 0; link = next(link, ++passed)) {
            for (long slot = link + FIRST_SLOT; slot < link + OVERFLOW; slot += Long.BYTES) {
                long word = memory.get(slot);
                boolean stays = Index.rowOf(MapLayout.tagOf(word), buckets) == row;
                if (word != 0 && (!stays || (link != bucket && copyIntoBucket(bucket, word)))) {
                    memory.set(slot, 0);
                }
            }
        }
        // Readers of this bucket must retry: writers to the new bucket may reuse a record that they have found.
        raiseVersion(bucket);
        freeEmptyOverflows(bucket);
    }

    /** Returns whether the bucket itself now has the word, and a reader that has passed that slot will look again. */
    private boolean copyIntoBucket(long bucket, long word) {
        long slot = slotWith(bucket, word);
        slot = isInside(bucket, slot) ? slot : slotWith(bucket, 0);
        if (isInside(bucket, slot)) {
            memory.set(slot, word);
            raiseVersion(bucket);
        }
        return isInside(bucket, slot);
    }

    private static boolean isInside(long bucket, long slot) {
        return slot > bucket && slot < bucket + OVERFLOW;
    }
}
