package dev.oriel.examples.hashtable;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** All ranks count overlapping streams of keys in one {@link DistributedHashTable}, and then look every key up. */
public final class CountKeys implements Example {
    private final int keys;
    private final int updates;

    public CountKeys(Options options) {
        keys = options.integer("--keys", 200_000, 1, 20_000_000, "How many different keys there can be");
        updates = options.integer("--updates", 500_000, 1, 100_000_000, "Updates by each rank");
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world();
                DistributedHashTable table = new DistributedHashTable(world, 2L * keys)) {
            long[] stream = streamOf(world.rank());
            world.barrier();
            long startNs = System.nanoTime();
            long insertedHere = 0;
            for (long key : stream) {
                if (table.add(key, 1)) {
                    insertedHere++;
                }
            }
            long inserted = world.allReduceLong(insertedHere, Op.SUM);
            double seconds = (System.nanoTime() - startNs) / 1e9;

            check(table, inserted, world.size());
            world.barrier();
            if (world.rank() == 0) {
                long total = (long) updates * world.size();
                System.out.printf(
                        "%d updates in %.3f s, %.1f million a second%n", total, seconds, total / seconds / 1e6);
                System.out.printf("%d keys, each inserted once; every rank's lookups match a HashMap%n", inserted);
            }
        }
    }

    /** The streams are seeded, so that any rank can replay them all. */
    private long[] streamOf(int rank) {
        return new SplittableRandom(rank).longs(updates, 1, keys + 1L).toArray();
    }

    private void check(DistributedHashTable table, long inserted, int ranks) {
        Map<Long, Long> expected = new HashMap<>();
        for (int rank = 0; rank < ranks; rank++) {
            for (long key : streamOf(rank)) {
                expected.merge(key, 1L, Long::sum);
            }
        }
        if (inserted != expected.size()) {
            throw new IllegalStateException(inserted + " keys were inserted, not " + expected.size());
        }
        // Half of these keys cannot be in the table.
        for (long key = 1; key <= 2L * keys; key++) {
            long count = expected.getOrDefault(key, 0L);
            if (table.get(key) != count) {
                throw new IllegalStateException("Key " + key + " has the count " + table.get(key) + ", not " + count);
            }
        }
    }
}
