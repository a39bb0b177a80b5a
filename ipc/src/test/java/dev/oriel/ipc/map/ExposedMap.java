package dev.oriel.ipc.map;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.internal.spi.GrowingWindow;
import dev.oriel.internal.sys.Memory;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A map from numbers to texts whose words a test can see, and whose writer it can hold up at any store. */
final class ExposedMap extends MapMemory implements AutoCloseable {
    private static final long SEED = 0x1234_5678_9abc_def1L;

    private final GrowingWindow window;
    private final Index index = new Index(this);
    private final Writer writer;
    private LongConsumer beforeStore = _ -> {};

    private ExposedMap(GrowingWindow window, String name) {
        super(window.attachment().memory().address(), name);
        this.window = window;
        Memory.compareAndSetLong(address(MapLayout.SEED), 0, SEED);
        writer = new Writer(this, window);
    }

    static ExposedMap open(Communicator comm, String name) {
        return new ExposedMap(
                GrowingWindow.open(comm, "map", name, MapLayout.LENGTH, MapLayout.SCHEMA, Writer.FIRST_RANGES), name);
    }

    /** Returns keys that fall into the first shards, so that a few of them make those grow. */
    static long[] keysInShards(int shards, int count) {
        return LongStream.range(0, Long.MAX_VALUE)
                .filter(key -> MapLayout.shardOf(KeyHash.of(Change.bytesOf(key), SEED)) < shards)
                .limit(count)
                .toArray();
    }

    static int tagOf(long key) {
        return MapLayout.tagOf(KeyHash.of(Change.bytesOf(key), SEED));
    }

    static boolean isLock(long offset) {
        return offset == MapLayout.HEAP_LOCK
                || (offset >= MapLayout.SHARD_BLOCKS
                        && offset < MapLayout.HEADER_BYTES
                        && (offset - MapLayout.SHARD_BLOCKS) % Memory.LINE_BYTES == MapLayout.LOCK);
    }

    /** The action gets the offset of each word that is about to be stored. */
    void beforeStore(LongConsumer action) {
        beforeStore = action;
    }

    @Override
    void set(long offset, long word) {
        beforeStore.accept(offset);
        super.set(offset, word);
    }

    void apply(Change change) {
        change.applyTo(writer);
    }

    /** Reads all entries, and checks that a search and the count agree. */
    Map<Long, String> contents() {
        Map<Long, String> contents = new HashMap<>();
        Scan scan = new Scan(this);
        for (Scan.Entry entry; (entry = scan.next()) != null; ) {
            long key = ofArray(entry.key()).get(JAVA_LONG_UNALIGNED, 0);
            assertThat(contents.put(key, new String(entry.value(), UTF_8))).isNull();
            byte[] found = new byte[entry.value().length];
            assertThat(index.get(ofArray(entry.key()), ofArray(found))).isEqualTo(found.length);
            assertThat(found).isEqualTo(entry.value());
        }
        assertThat(index.size()).isEqualTo(contents.size());
        return contents;
    }

    /** Makes a change that does nothing in each shard, and then checks that each block has exactly one use. */
    void assertNoLeak() {
        TreeSet<Long> used = new TreeSet<>();
        long absent = -1;
        for (int shard = 0; shard < MapLayout.SHARDS; shard++) {
            while (MapLayout.shardOf(index.hash(Change.bytesOf(absent))) != shard) {
                absent--;
            }
            apply(new Change(absent, null));
        }
        for (int shard = 0; shard < MapLayout.SHARDS; shard++) {
            addBlocksOf(shard, used);
        }
        TreeSet<Long> free = freeBlocks();
        long block = MapLayout.HEAP;
        for (boolean followsFree = false; block < MapLayout.HEAP + get(MapLayout.HEAP_TOP); ) {
            long header = get(block);
            boolean isFree = (header & 1) != 0;
            assertThat((isFree ? free : used).remove(block))
                    .as("block %d", block - MapLayout.HEAP)
                    .isTrue();
            assertThat(header & 3).isEqualTo(followsFree ? 2 : isFree ? 1 : 0);
            followsFree = isFree;
            block += header & -MapLayout.GRAIN;
        }
        assertThat(block).isEqualTo(MapLayout.HEAP + get(MapLayout.HEAP_TOP));
        assertThat(used).isEmpty();
        assertThat(free).isEmpty();
    }

    private void addBlocksOf(int shard, TreeSet<Long> used) {
        long spare = get(MapLayout.shardBlock(shard) + MapLayout.SPARE);
        assertThat(spare == 0 || used.add(spare)).isTrue();
        for (int row = 0; row < rows(); row++) {
            long bucket = MapLayout.bucket(shard, row);
            for (long link = bucket; link != 0; link = get(link + MapLayout.OVERFLOW)) {
                assertThat(link == bucket || used.add(link)).isTrue();
                for (long slot = link + MapLayout.FIRST_SLOT; slot < link + MapLayout.OVERFLOW; slot += Long.BYTES) {
                    // A split that was cut short leaves copies in the row past the last.
                    if (get(slot) != 0 && row < index.buckets(shard)) {
                        assertThat(used.add(MapLayout.recordOf(get(slot)))).isTrue();
                    }
                }
            }
        }
    }

    private TreeSet<Long> freeBlocks() {
        TreeSet<Long> free = new TreeSet<>();
        for (int sizeClass = 0; sizeClass < MapLayout.CLASSES; sizeClass++) {
            long block = get(MapLayout.FREE_LISTS + (long) sizeClass * Long.BYTES);
            long bits = get(MapLayout.CLASS_BITS + (long) (sizeClass / Long.SIZE) * Long.BYTES);
            assertThat(bits >>> sizeClass & 1).isEqualTo(block == 0 ? 0 : 1);
            for (; block != 0; block = get(block + Long.BYTES)) {
                assertThat(free.add(block)).isTrue();
            }
        }
        return free;
    }

    @Override
    public void close() {
        window.attachment().lifetime().close();
    }
}
