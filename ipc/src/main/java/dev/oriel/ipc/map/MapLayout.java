package dev.oriel.ipc.map;

import dev.oriel.internal.sys.Memory;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * Where things lie in a map's sparse window. Every word is a {@code long}, every reference is an offset from the start,
 * and all zeros are an empty map.
 *
 * <pre>
 *      0  the seed of the hash; the ceiling, or 0; the bytes of the heap that are backed; the rows after the first
 *    128  the heap's lock, its bytes in use, and its undo log            see BlockHeap
 *   1024  a bit for each class of free blocks that has any
 *   2048  the first free block of each class
 *   8192  for each shard, how often it has split a bucket                see Index
 *  12288  for each shard, 128 bytes: lock, spare, size and intent        see Shard
 *  65536  the index: row i holds bucket i of each of the 64 shards
 *    ...  the heap, of blocks that are multiples of 16 bytes
 *
 * bucket    version, 6 slots, the first overflow block or 0
 * slot      bits 34-63 those of the key's hash; bits 0-33 its record's offset / 16. 0 if empty
 * block     header: its length, plus 1 if it is free, plus 2 if the block before it is
 *           then a record:  key length * 2^32 + value length, the key, the value
 *           or an overflow: 6 slots, the next overflow block or 0
 *           or, if free:    the next and the previous of its class, and in its last word its length
 * </pre>
 */
public final class MapLayout {
    /** The window's schema number. Its low byte is the version of this layout, and of {@link KeyHash}. */
    public static final long SCHEMA = 0x4f52_4d41_5000_0001L;

    public static final int MAX_KEY_BYTES = 64 << 10;
    public static final int MAX_VALUE_BYTES = 16 << 20;

    static final int SEED = 0;
    static final int CEILING = 8;
    static final int HEAP_BACKED = 16;
    static final int MORE_ROWS = 24;

    static final int HEAP_LOCK = 128;
    static final int HEAP_TOP = 136;
    static final int UNDO_COUNT = 144;
    /** Each entry is an offset, and the word that was there. */
    static final int UNDO_LOG = 160;

    static final int UNDO_ENTRIES = 48;
    static final int CLASS_BITS = 1024;
    static final int FREE_LISTS = 2048;
    static final int CLASSES = 512;

    static final int SHARDS = 64;
    static final int SPLITS = 8192;
    static final int SHARD_BLOCKS = 12_288;
    public static final int HEADER_BYTES = SHARD_BLOCKS + SHARDS * Memory.LINE_BYTES;

    // In a shard's block.
    static final int LOCK = 0;
    static final int SPARE = 8;
    static final int SIZE = 16;
    static final int INTENT_TARGET = 24;
    static final int INTENT_WORD = 32;
    static final int INTENT_BUCKET = 40;
    static final int INTENT_SPARE = 48;
    static final int INTENT_SIZE = 56;

    // In a bucket or an overflow block.
    static final int FIRST_SLOT = 8;
    static final int SLOTS = 6;
    static final int OVERFLOW = FIRST_SLOT + SLOTS * Long.BYTES;
    static final int BUCKET_BYTES = 64;

    public static final long INDEX = 65_536;
    public static final int ROW_BYTES = SHARDS * BUCKET_BYTES;
    static final int MAX_ROWS = 1 << 22;

    static final long HEAP = INDEX + (long) MAX_ROWS * ROW_BYTES;
    static final long MAX_HEAP_BYTES = 128L << 30;
    public static final long LENGTH = HEAP + MAX_HEAP_BYTES;

    static final int GRAIN = 16;
    static final int LEAST_BLOCK = 32;
    static final int LENGTHS = 8;
    static final int KEY = 16;

    static final int TAG_SHIFT = 34;
    static final int TAG_BITS = Long.SIZE - TAG_SHIFT;
    static final long TAG_MASK = -1L << TAG_SHIFT;

    private MapLayout() {}

    /** Adds up the shards' counts, given the words by offset. A change that a death has cut short may be left out. */
    public static long sizeIn(LongUnaryOperator words) {
        return IntStream.range(0, SHARDS)
                .mapToLong(shard -> words.applyAsLong(shardBlock(shard) + SIZE))
                .sum();
    }

    static int shardOf(long hash) {
        return (int) hash & (SHARDS - 1);
    }

    /** Takes a hash or a slot. */
    static int tagOf(long word) {
        return (int) (word >>> TAG_SHIFT);
    }

    static long slot(long hash, long record) {
        return (hash & TAG_MASK) | (record / GRAIN);
    }

    static long recordOf(long slot) {
        return (slot & ~TAG_MASK) * GRAIN;
    }

    static long shardBlock(int shard) {
        return SHARD_BLOCKS + (long) shard * Memory.LINE_BYTES;
    }

    static long splits(int shard) {
        return SPLITS + (long) shard * Long.BYTES;
    }

    static long bucket(int shard, int row) {
        return INDEX + (long) row * ROW_BYTES + (long) shard * BUCKET_BYTES;
    }
}
