package dev.oriel.examples.cache;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongFunction;

/** A thread pool in each rank serves requests from one {@link SharedCache}, so what one JVM loads is a hit in all. */
public final class CacheClients implements Example {
    private final int threads;
    private final int requests;
    private final int keys;
    private final int buckets;

    public CacheClients(Options options) {
        threads = options.integer("--threads", 4, 1, 256, "Threads in each rank");
        requests = options.integer("--requests", 100_000, 1, Integer.MAX_VALUE, "Requests by each thread");
        keys = options.integer("--keys", 20_000, 1, Integer.MAX_VALUE, "How many different keys there can be");
        buckets = options.integer("--buckets", 4_096, 1, 1 << 22, "Buckets, of " + SharedCache.WAYS + " entries each");
    }

    @Override
    public void run() throws InterruptedException, ExecutionException {
        try (Communicator world = Communicator.world();
                SharedCache cache = new SharedCache(world, buckets);
                ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            LongAdder loadsHere = new LongAdder();
            LongFunction<String> loader = key -> {
                loadsHere.increment();
                return recordOf(key);
            };
            long startNs = System.nanoTime();
            List<Future<?>> clients = new ArrayList<>();
            for (int thread = 0; thread < threads; thread++) {
                SplittableRandom random = new SplittableRandom((long) world.rank() * threads + thread);
                clients.add(pool.submit(() -> serve(cache, loader, random)));
            }
            for (Future<?> client : clients) {
                client.get();
            }
            long loads = world.allReduceLong(loadsHere.sum(), Op.SUM);
            double seconds = (System.nanoTime() - startNs) / 1e9;

            if (world.rank() == 0) {
                long total = (long) world.size() * threads * requests;
                System.out.printf("%d requests by %d threads in %.3f s%n", total, world.size() * threads, seconds);
                System.out.printf(
                        "%d loads, %.1f%% hits, %d entries, and every answer was right%n",
                        loads, 100 - 100.0 * loads / total, cache.size());
            }
        }
    }

    private void serve(SharedCache cache, LongFunction<String> loader, SplittableRandom random) {
        for (int request = 0; request < requests; request++) {
            // Low keys are popular.
            long key = (long) (keys * Math.pow(random.nextDouble(), 3));
            String text = cache.get(key, loader);
            if (!text.equals(recordOf(key))) {
                throw new IllegalStateException("Key " + key + " gave '" + text + "', not '" + recordOf(key) + "'");
            }
        }
    }

    /** Stands for a slow query. The lengths differ, so that an entry which is half overwritten would show. */
    private static String recordOf(long key) {
        return "customer " + key + " " + "*".repeat((int) (key % 64));
    }
}
