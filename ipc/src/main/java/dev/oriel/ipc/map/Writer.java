package dev.oriel.ipc.map;

import static dev.oriel.ipc.map.MapLayout.KEY;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.spi.GrowingWindow;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.NamedRequest.Range;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Changes a map's entries, for all the threads of one rank. Each change holds the lock of the key's {@link Shard}, and
 * takes effect with one store to a slot.
 */
public final class Writer {
    /** What an empty map needs to have backed. */
    public static final List<Range> FIRST_RANGES =
            List.of(new Range(0, MapLayout.HEADER_BYTES), new Range(MapLayout.INDEX, MapLayout.ROW_BYTES));

    /** A shard is split when it has more than this many entries for every two buckets, which have 12 slots. */
    private static final int ENTRIES_PER_TWO_BUCKETS = 7;
    /** A record up to this length stays as the spare when it is replaced, so the next such put needs no heap. */
    private static final int LONGEST_SPARE = 1024;

    private final MapMemory memory;
    private final Index index;
    private final WriterLocks locks;
    private final Growth growth;
    private final BlockHeap heap;
    private final Shard[] shards = new Shard[MapLayout.SHARDS];

    /** Seeds the hash if the map is new. */
    public Writer(MapMemory memory, GrowingWindow window) {
        this.memory = memory;
        index = new Index(memory);
        locks = new WriterLocks(memory, window);
        growth = new Growth(memory, window);
        heap = new BlockHeap(memory, locks, growth);
        Arrays.setAll(shards, number -> new Shard(memory, index, heap, number));
        Memory.compareAndSetLong(
                memory.address(MapLayout.SEED), 0, ThreadLocalRandom.current().nextLong() | 1);
    }

    /** Stores the limit that {@link Growth} keeps to. */
    public void setCeiling(long bytes) {
        memory.set(MapLayout.CEILING, bytes);
    }

    /**
     * Returns whether it has made the change.
     *
     * @param expected the value that the key must have, or null for any or none
     * @param value null to remove the key
     */
    public boolean update(
            MemorySegment key, boolean onlyIfAbsent, @Nullable MemorySegment expected, @Nullable MemorySegment value) {
        long hash = index.hash(key);
        Shard shard = shards[MapLayout.shardOf(hash)];
        boolean unfinished = locks.lock(shard.lock(), false);
        boolean finished = false;
        try {
            if (unfinished) {
                shard.repair();
            }
            long bucket = Index.bucketOf(hash, index.buckets(MapLayout.shardOf(hash)));
            long old = index.find(bucket, hash, key);
            if (old == Index.GARBAGE) {
                throw memory.damaged("a bucket refers to something that is no entry");
            }
            boolean changes = old == Index.ABSENT
                    ? value != null && expected == null
                    : !onlyIfAbsent && (expected == null || hasValue(old, expected));
            if (changes && value == null) {
                remove(shard, bucket, hash, old);
            } else if (changes && value != null && old == Index.ABSENT) {
                insert(shard, hash, key, value);
            } else if (changes && value != null) {
                replace(shard, bucket, hash, old, newRecord(shard, key, value));
            }
            finished = true;
            return changes;
        } finally {
            locks.unlock(shard.lock(), finished);
        }
    }

    private boolean hasValue(long record, MemorySegment expected) {
        long lengths = index.lengthsOf(record);
        return lengths != Index.GARBAGE
                && index.holds(record + KEY + Index.keyLength(lengths), Index.valueLength(lengths), expected);
    }

    /** Fills the spare. */
    private long newRecord(Shard shard, MemorySegment key, MemorySegment value) {
        long bytes = Memory.alignUp(KEY + key.byteSize() + value.byteSize(), MapLayout.GRAIN);
        long record = shard.spareOf(Math.max(bytes, MapLayout.LEAST_BLOCK));
        memory.set(record + MapLayout.LENGTHS, Index.lengths(key.byteSize(), value.byteSize()));
        long address = memory.address(record + KEY);
        Transfer.put(address, key, 0, key.byteSize());
        Transfer.put(address + key.byteSize(), value, 0, value.byteSize());
        return record;
    }

    private void insert(Shard shard, long hash, MemorySegment key, MemorySegment value) {
        int buckets = index.buckets(MapLayout.shardOf(hash));
        if (2 * shard.size() >= (long) ENTRIES_PER_TWO_BUCKETS * buckets && trySplit(shard, buckets)) {
            buckets++;
        }
        long bucket = Index.bucketOf(hash, buckets);
        long slot = shard.emptySlot(bucket);
        shard.commit(bucket, slot, MapLayout.slot(hash, newRecord(shard, key, value)), 0, shard.size() + 1);
    }

    /** Without memory for the index, chains grow longer, and the entry may still fit into space that was freed. */
    private boolean trySplit(Shard shard, int buckets) {
        try {
            boolean splits = buckets < memory.rows() || (growth.mayHaveRow(buckets) && heap.backRow(buckets));
            if (splits) {
                shard.split(buckets);
            }
            return splits;
        } catch (RmaException e) {
            if (e.errorClass() != ErrorClass.NO_MEM) {
                throw e;
            }
            return false;
        }
    }

    private void replace(Shard shard, long bucket, long hash, long old, long record) {
        shard.commit(bucket, slotOf(shard, bucket, hash, old), MapLayout.slot(hash, record), old, shard.size());
        if (heap.lengthOf(old) > LONGEST_SPARE) {
            shard.freeSpare();
        }
    }

    private void remove(Shard shard, long bucket, long hash, long old) {
        shard.freeSpare();
        shard.commit(bucket, slotOf(shard, bucket, hash, old), 0, old, shard.size() - 1);
        shard.freeSpare();
        shard.freeEmptyOverflows(bucket);
    }

    private long slotOf(Shard shard, long bucket, long hash, long record) {
        long slot = shard.slotWith(bucket, MapLayout.slot(hash, record));
        if (slot == 0) {
            throw memory.damaged("a bucket has changed under its lock");
        }
        return slot;
    }
}
