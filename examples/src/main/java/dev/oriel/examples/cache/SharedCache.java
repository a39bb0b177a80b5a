package dev.oriel.examples.cache;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.Communicator;
import dev.oriel.LockAbandonedException;
import dev.oriel.SharedLock;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A cache of short texts for all the threads of all ranks. A key belongs to one bucket, which has a {@link SharedLock}
 * of its own: a window's locks would not do, since they cover a rank's whole part and belong to a process.
 *
 * <pre>
 * bucket:  lock | loads | 4 entries | padding to 128 bytes     Load n goes to entry n % 4, so the oldest is evicted.
 * entry:   key | text in UTF-8, ended by a zero byte
 * </pre>
 *
 * The lock orders all accesses to its bucket, so they are plain loads and stores.
 */
final class SharedCache implements AutoCloseable {
    static final int WAYS = 4;
    static final int MAX_TEXT_BYTES = 119;

    private static final long LOADS = 0;
    private static final long ENTRY_BYTES = Long.BYTES + MAX_TEXT_BYTES + 1;
    private static final long DATA_BYTES = Long.BYTES + WAYS * ENTRY_BYTES;
    private static final long ALIGNMENT = 128;

    private final Window window;
    private final Bucket[] buckets;

    /** Creates an empty cache, and deals its buckets out to the ranks. Collective. */
    SharedCache(Communicator comm, int bucketCount) {
        long lockBytes = SharedLock.byteSize(comm.size());
        long stride = Math.ceilDiv(lockBytes + DATA_BYTES, ALIGNMENT) * ALIGNMENT;
        window = Window.allocate(comm, Math.ceilDiv(bucketCount, comm.size()) * stride, 1);
        buckets = new Bucket[bucketCount];
        for (int index = 0; index < bucketCount; index++) {
            int owner = index % comm.size();
            long disp = index / comm.size() * stride;
            MemorySegment data = window.sharedQuery(owner).asSlice(disp + lockBytes, DATA_BYTES);
            buckets[index] = new Bucket(window.sharedLock(owner, disp), data);
        }
    }

    /**
     * Returns the key's text. On a miss one thread of the whole job calls the loader, and the others wait for it. If
     * that thread's process dies, the next one empties the bucket and goes on.
     */
    String get(long key, LongFunction<String> loader) {
        Bucket bucket = buckets[(int) Math.unsignedMultiplyHigh(key * 0x9E3779B97F4A7C15L, buckets.length)];
        while (true) {
            try {
                String text = bucket.lookUp(key);
                return text != null ? text : bucket.load(key, loader);
            } catch (LockAbandonedException e) {
                bucket.reset();
            }
        }
    }

    /** Returns how many texts have been stored. Call it while no thread uses the cache. */
    long loads() {
        long loads = 0;
        for (Bucket bucket : buckets) {
            loads += bucket.loads();
        }
        return loads;
    }

    @Override
    public void close() {
        window.close();
    }

    private record Bucket(SharedLock lock, MemorySegment data) {
        @Nullable
        String lookUp(long key) {
            lock.readLock().lock();
            try {
                return find(key);
            } finally {
                lock.readLock().unlock();
            }
        }

        String load(long key, LongFunction<String> loader) {
            lock.writeLock().lock();
            try {
                // Another thread may have loaded it since the read lock was released.
                String text = find(key);
                if (text == null) {
                    text = loader.apply(key);
                    store(key, text);
                }
                return text;
            } finally {
                lock.writeLock().unlock();
            }
        }

        /** A dead writer may have left half an entry. A cache may forget, so the repair is simple. */
        void reset() {
            lock.recover();
            try {
                data.set(JAVA_LONG, LOADS, 0);
                lock.markConsistent();
            } finally {
                lock.writeLock().unlock();
            }
        }

        long loads() {
            return data.get(JAVA_LONG, LOADS);
        }

        private @Nullable String find(long key) {
            for (long way = 0; way < Math.min(loads(), WAYS); way++) {
                if (data.get(JAVA_LONG, entry(way)) == key) {
                    return data.getString(entry(way) + Long.BYTES);
                }
            }
            return null;
        }

        private void store(long key, String text) {
            if (text.getBytes(UTF_8).length > MAX_TEXT_BYTES || text.indexOf(0) >= 0) {
                throw new IllegalArgumentException(
                        "The text of key " + key + " has a zero byte, or more than " + MAX_TEXT_BYTES + " bytes");
            }
            long entry = entry(loads() % WAYS);
            data.set(JAVA_LONG, entry, key);
            data.setString(entry + Long.BYTES, text);
            data.set(JAVA_LONG, LOADS, loads() + 1);
        }

        private static long entry(long way) {
            return Long.BYTES + way * ENTRY_BYTES;
        }
    }
}
