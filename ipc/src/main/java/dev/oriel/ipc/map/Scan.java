package dev.oriel.ipc.map;

import static dev.oriel.ipc.map.MapLayout.FIRST_SLOT;
import static dev.oriel.ipc.map.MapLayout.OVERFLOW;
import static dev.oriel.ipc.map.MapLayout.TAG_BITS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.internal.sys.Memory;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a map's entries a bucket at a time, reading as {@link Index} does.
 *
 * <p>It takes the tags in the order of their reversed bits. In that order each bucket covers one range, and a split
 * cuts a range in two. So whatever is split meanwhile, no key is passed over or met twice.
 */
public final class Scan {
    /** A copy of an entry. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Entry(byte[] key, byte[] value) {}

    private final MapMemory memory;
    private final Index index;
    private final Queue<Entry> copied = new ArrayDeque<>();
    private int shard;
    /** The first tag of the shard that is yet to come, with its bits reversed. */
    private int position;

    /** Starts before the first entry. */
    public Scan(MapMemory memory) {
        this.memory = memory;
        index = new Index(memory);
    }

    /** Returns null after the last. */
    public @Nullable Entry next() {
        while (copied.isEmpty() && shard < MapLayout.SHARDS) {
            boolean whole = false;
            try {
                whole = tryNextBucket();
            } finally {
                if (!whole) {
                    copied.clear();
                }
            }
        }
        return copied.poll();
    }

    private boolean tryNextBucket() {
        int buckets = index.buckets(shard);
        int row = Index.rowOf(Integer.reverse(position << (Integer.SIZE - TAG_BITS)), buckets);
        long bucket = MapLayout.bucket(shard, row);
        long version = memory.get(bucket);
        boolean sound = copy(bucket, version, row, buckets);
        if (!index.isUnchanged(bucket, version) || index.buckets(shard) != buckets) {
            return false;
        } else if (!sound) {
            throw memory.damaged("a bucket refers to something that is no entry");
        }
        int unsplit = Integer.highestOneBit(buckets);
        int bits = Integer.numberOfTrailingZeros(unsplit) + (row >= unsplit || row < buckets - unsplit ? 1 : 0);
        position += 1 << (TAG_BITS - bits);
        if (position >= 1 << TAG_BITS) {
            position = 0;
            shard++;
        }
        return true;
    }

    /** In the middle of a split, a bucket has slots that belong to the new one, and may have one slot twice. */
    private boolean copy(long bucket, long version, int row, int buckets) {
        Set<Long> seen = new HashSet<>();
        long block = bucket;
        for (long passed = 0; block > 0; block = index.next(block, ++passed)) {
            for (int place = FIRST_SLOT; place < OVERFLOW; place += Long.BYTES) {
                long slot = memory.get(block + place);
                if (slot != 0 && Index.rowOf(MapLayout.tagOf(slot), buckets) == row && seen.add(slot)) {
                    long lengths = index.lengthsOf(MapLayout.recordOf(slot));
                    if (lengths == Index.GARBAGE || !index.isUnchanged(bucket, version)) { // before it allocates
                        return false;
                    }
                    long key = MapLayout.recordOf(slot) + MapLayout.KEY;
                    long keyLength = Index.keyLength(lengths);
                    copied.add(new Entry(bytes(key, keyLength), bytes(key + keyLength, Index.valueLength(lengths))));
                }
            }
        }
        return block == 0;
    }

    private byte[] bytes(long offset, long length) {
        return Memory.ALL.asSlice(memory.address(offset), length).toArray(JAVA_BYTE);
    }
}
