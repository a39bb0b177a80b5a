package dev.oriel.ipc.map;

import static dev.oriel.ipc.map.MapLayout.BUCKET_BYTES;
import static dev.oriel.ipc.map.MapLayout.FIRST_SLOT;
import static dev.oriel.ipc.map.MapLayout.KEY;
import static dev.oriel.ipc.map.MapLayout.LENGTHS;
import static dev.oriel.ipc.map.MapLayout.OVERFLOW;

import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Looks up keys without locking or writing to shared memory.
 *
 * <p>A key's hash picks a shard, and each shard is a table that grows by linear hashing: one bucket is split at a time,
 * in a fixed order, so the number of buckets alone says where a key belongs.
 *
 * <p>A record never changes while a slot refers to it. A {@link Writer} changes a slot with one store, and then raises
 * the bucket's version before the old record's memory is used again. So a reader that finds the version unchanged after
 * its copy has read a whole value. There is no state in which it has to wait for a writer. Until that check it may be
 * reading any garbage, so it trusts no offset or length.
 */
public final class Index {
    public static final long ABSENT = -1;
    /** In place of a record: the bucket has changed during the search, or is damaged. */
    static final long GARBAGE = -2;

    /** Up to here, a loop compares faster than the JDK's method gets started. */
    private static final int MOST_BYTES_BY_WORDS = 64;

    private final MapMemory memory;

    /** Holds no state of its own. */
    public Index(MapMemory memory) {
        this.memory = memory;
    }

    long hash(MemorySegment key) {
        return KeyHash.of(key, memory.get(MapLayout.SEED));
    }

    /** Returns how many buckets a shard has. */
    int buckets(int shard) {
        long splits = memory.get(MapLayout.splits(shard));
        if (splits < 0 || splits >= memory.rows()) {
            throw memory.damaged("its index is shorter than it should be");
        }
        return (int) splits + 1;
    }

    /** Returns the row of the bucket for a tag. The last bit counts only once its bucket has been split off. */
    static int rowOf(int tag, int buckets) {
        int mask = -1 >>> Integer.numberOfLeadingZeros(buckets);
        int row = tag & mask;
        return row < buckets ? row : row & (mask >>> 1);
    }

    static long bucketOf(long hash, int buckets) {
        return MapLayout.bucket(MapLayout.shardOf(hash), rowOf(MapLayout.tagOf(hash), buckets));
    }

    /** Returns the length of a key's value or {@link #ABSENT}, and copies the value if it fits. */
    public long get(MemorySegment key, MemorySegment value) {
        long hash = hash(key);
        int shard = MapLayout.shardOf(hash);
        while (true) {
            int buckets = buckets(shard);
            long bucket = bucketOf(hash, buckets);
            long version = memory.get(bucket);
            long record = find(bucket, hash, key);
            long length = record < 0 ? record : copyValue(record, value);
            if (isUnchanged(bucket, version)) {
                if (length == GARBAGE) {
                    throw memory.damaged("a bucket refers to something that is no entry");
                } else if (length != ABSENT || buckets(shard) == buckets) { // else a split may have moved the key
                    return length;
                }
            }
        }
    }

    boolean isUnchanged(long bucket, long version) {
        VarHandle.acquireFence(); // keeps the copy ahead of this look
        return memory.get(bucket) == version;
    }

    /** Returns the record of a key, {@link #ABSENT} or {@link #GARBAGE}. */
    long find(long bucket, long hash, MemorySegment key) {
        long block = bucket;
        for (long passed = 0; block > 0; block = next(block, ++passed)) {
            for (int slots = slotsLike(block, hash, MapLayout.TAG_MASK); slots != 0; slots &= slots - 1) {
                long slot = memory.get(firstOf(block, slots));
                if (slot != 0) {
                    long record = MapLayout.recordOf(slot);
                    long lengths = lengthsOf(record);
                    if (lengths == GARBAGE) {
                        return GARBAGE;
                    } else if (holds(record + KEY, keyLength(lengths), key)) {
                        return record;
                    }
                }
            }
        }
        return block == 0 ? ABSENT : GARBAGE;
    }

    /**
     * Returns a bit for each of a block's slots that agrees with a word under a mask. It has no branch, since a CPU
     * could not guess which slot it is, and would not start on the next call's cache misses.
     */
    int slotsLike(long block, long word, long mask) {
        long first = memory.address(block + FIRST_SLOT);
        int others = 0;
        for (int slot = 0; slot < MapLayout.SLOTS; slot++) {
            long difference = (Memory.getLong(first + (long) slot * Long.BYTES) ^ word) & mask;
            others |= (int) ((difference | -difference) >>> (Long.SIZE - 1)) << slot;
        }
        return ~others & ((1 << MapLayout.SLOTS) - 1);
    }

    /** Returns the offset of the first slot that {@link #slotsLike} has named. */
    static long firstOf(long block, int slots) {
        return block + FIRST_SLOT + (long) Integer.numberOfTrailingZeros(slots) * Long.BYTES;
    }

    /** Returns the overflow block after that many blocks, 0 or {@link #GARBAGE}. A chain may have become a circle. */
    long next(long block, long passed) {
        long next = memory.get(block + OVERFLOW);
        return next == 0 || (memory.isInHeap(next, BUCKET_BYTES) && passed <= memory.heapBacked() / BUCKET_BYTES)
                ? next
                : GARBAGE;
    }

    /** Returns a record's word of lengths if all that it describes can be read, and otherwise {@link #GARBAGE}. */
    long lengthsOf(long record) {
        long room = memory.roomAt(record);
        if (room < KEY) {
            return GARBAGE;
        }
        long lengths = memory.get(record + LENGTHS);
        return keyLength(lengths) <= MapLayout.MAX_KEY_BYTES
                        && valueLength(lengths) <= MapLayout.MAX_VALUE_BYTES
                        && KEY + keyLength(lengths) + valueLength(lengths) <= room
                ? lengths
                : GARBAGE;
    }

    static long lengths(long keyLength, long valueLength) {
        return keyLength << Integer.SIZE | valueLength;
    }

    static long keyLength(long lengths) {
        return lengths >>> Integer.SIZE;
    }

    static long valueLength(long lengths) {
        return Integer.toUnsignedLong((int) lengths);
    }

    /** Returns whether a range of the map has exactly these bytes. */
    boolean holds(long offset, long length, MemorySegment bytes) {
        long address = memory.address(offset);
        if (length != bytes.byteSize()) {
            return false;
        } else if (length < Long.BYTES || length > MOST_BYTES_BY_WORDS) {
            return MemorySegment.mismatch(Memory.ALL, address, address + length, bytes, 0, length) < 0;
        }
        long last = length - Long.BYTES;
        long difference = Memory.getLong(address + last) ^ Transfer.load(bytes, last, Long.BYTES);
        for (int at = 0; at < (int) last; at += Long.BYTES) {
            difference |= Memory.getLong(address + at) ^ Transfer.load(bytes, at, Long.BYTES);
        }
        return difference == 0;
    }

    private long copyValue(long record, MemorySegment value) {
        long lengths = lengthsOf(record);
        if (lengths == GARBAGE) {
            return GARBAGE;
        }
        long length = valueLength(lengths);
        if (length <= value.byteSize()) {
            Transfer.get(memory.address(record + KEY + keyLength(lengths)), value, 0, length);
        }
        return length;
    }

    /** Adds up the shards. A writer may have died between changing a slot and counting it, so its intent counts. */
    public long size() {
        long size = 0;
        for (int shard = 0; shard < MapLayout.SHARDS; shard++) {
            long block = MapLayout.shardBlock(shard);
            size += memory.get(block + (hasCommitted(block) ? MapLayout.INTENT_SIZE : MapLayout.SIZE));
        }
        return size;
    }

    /** Returns whether a shard's block has an intent whose first store has been made. */
    boolean hasCommitted(long shardBlock) {
        long target = memory.get(shardBlock + MapLayout.INTENT_TARGET);
        return target != 0 && memory.get(checkWordOfBucket(target)) == memory.get(shardBlock + MapLayout.INTENT_WORD);
    }

    /** Returns the offset of a word that is said to lie in a bucket or an overflow block. */
    long checkWordOfBucket(long offset) {
        boolean isInIndex =
                offset >= MapLayout.INDEX && offset - MapLayout.INDEX < (long) memory.rows() * MapLayout.ROW_BYTES;
        if (offset % Long.BYTES != 0 || !(isInIndex || memory.isInHeap(offset & -MapLayout.GRAIN, MapLayout.GRAIN))) {
            throw memory.damaged("an unfinished change lies outside it");
        }
        return offset;
    }
}
