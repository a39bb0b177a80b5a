package dev.oriel.examples.cache;

import dev.oriel.Communicator;
import dev.oriel.ipc.Codec;
import dev.oriel.ipc.SharedMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongFunction;

/**
 * A cache of texts for all the threads of all ranks. A {@link SharedMap} would keep every key, so the cache bounds it:
 * a key belongs to one bucket of four places, and the map goes from a place to the key and text that it holds. When all
 * four places are taken, a random one is evicted. The cache needs no lock, and no code to handle a death.
 */
final class SharedCache implements AutoCloseable {
    static final int WAYS = 4;

    private final SharedMap map;
    private final ConcurrentMap<Integer, String> places;
    private final int buckets;

    SharedCache(Communicator comm, int buckets) {
        this.buckets = buckets;
        map = SharedMap.open(comm, "cache");
        places = map.asMap(Codec.INTEGER, Codec.STRING);
    }

    /** Returns the key's text. Threads that miss it at the same time each call the loader. */
    String get(long key, LongFunction<String> loader) {
        String label = key + ":";
        int first = WAYS * Math.floorMod(key, buckets);
        for (int place = first; place < first + WAYS; place++) {
            String entry = places.computeIfAbsent(place, _ -> label + loader.apply(key));
            if (entry.startsWith(label)) {
                return entry.substring(label.length());
            }
        }
        String text = loader.apply(key);
        places.put(first + ThreadLocalRandom.current().nextInt(WAYS), label + text);
        return text;
    }

    long size() {
        return map.size();
    }

    @Override
    public void close() {
        map.close();
    }
}
