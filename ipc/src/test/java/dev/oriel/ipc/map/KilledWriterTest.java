package dev.oriel.ipc.map;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ends a writer before each of its stores. */
@Timeout(120)
class KilledWriterTest {
    /** Each takes address space. */
    private static final int MAPS_PER_PROCESS = 300;

    private final String job = Suite.newJobName();

    @AutoClose
    private final Communicator comm = Communicator.open(job, 0, 2);

    /** Fills one shard so that a bucket overflows and is split, then replaces, and removes between free blocks. */
    private static List<Change> script() {
        long[] keys = keysOfOneBucketThatSplitsLate();
        List<Change> script = new ArrayList<>();
        for (long key : keys) {
            script.add(new Change(key, "first " + key));
        }
        script.add(new Change(keys[0], "again " + keys[0]));
        script.add(new Change(keys[1], "long".repeat(1200)));
        script.add(new Change(keys[1], "short"));
        for (int removed : new int[] {3, 5, 4, 6}) {
            script.add(new Change(keys[removed], null));
        }
        return script;
    }

    /** They share the first bit of their tags and not the second, so only the second split parts them. */
    private static long[] keysOfOneBucketThatSplitsLate() {
        return Arrays.stream(ExposedMap.keysInShards(1, 100))
                .filter(key -> ExposedMap.tagOf(key) % 2 == 0)
                .limit(8)
                .toArray();
    }

    /** One process holds a writer before each store, each in a map of its own. Then it is killed. */
    @Test
    void readersGoOnAndEachEntryIsOldOrNew() {
        List<Change> script = script();
        List<Integer> changeOfStore = new ArrayList<>();
        List<Map<Long, String>> states = new ArrayList<>(List.of(Map.of()));
        try (ExposedMap map = ExposedMap.open(comm, "count")) {
            map.beforeStore(_ -> changeOfStore.add(states.size() - 1));
            for (Change change : script) {
                map.apply(change);
                states.add(change.appliedTo(states.getLast()));
            }
            assertThat(map.rows()).isEqualTo(3);
        }
        for (int first = 0; first < changeOfStore.size(); first += MAPS_PER_PROCESS) {
            int from = first;
            int to = Math.min(first + MAPS_PER_PROCESS, changeOfStore.size());
            String name = job;
            Map<Integer, Map<Long, String>> seen = new HashMap<>();
            try (Peer victim = Suite.startPeer()) {
                victim.run(() -> holdWriters(Communicator.open(name, 1, 2), script, from, to));
                for (int store = from; store < to; store++) {
                    try (ExposedMap map = ExposedMap.open(comm, "map-" + store)) {
                        int change = changeOfStore.get(store);
                        seen.put(store, map.contents());
                        assertThat(seen.get(store)).isIn(states.get(change), states.get(change + 1));
                    }
                }
            }
            seen.forEach((store, contents) -> assertRepairs("map-" + store, contents, script, states.getLast()));
        }
        System.out.println("A writer was killed before each of " + changeOfStore.size() + " stores");
    }

    private static void holdWriters(Communicator own, List<Change> script, int from, int to) {
        Semaphore held = new Semaphore(0);
        for (int store = from; store < to; store++) {
            ExposedMap map = ExposedMap.open(own, "map-" + store);
            AtomicInteger left = new AtomicInteger(store);
            map.beforeStore(_ -> {
                if (left.getAndDecrement() == 0) {
                    held.release();
                    new Semaphore(0).acquireUninterruptibly();
                }
            });
            Thread.ofPlatform().daemon().start(() -> script.forEach(map::apply));
        }
        held.acquireUninterruptibly(to - from);
    }

    private void assertRepairs(String name, Map<Long, String> seen, List<Change> script, Map<Long, String> last) {
        try (ExposedMap map = ExposedMap.open(comm, name)) {
            map.assertNoLeak();
            assertThat(map.contents()).as(name).isEqualTo(seen);
            script.forEach(map::apply);
            assertThat(map.contents()).as(name).isEqualTo(last);
            map.assertNoLeak();
        }
        Window.remove(comm, name);
    }

    /** An exception leaves the locks to the next writer as a death does, so that one may be cut short in its repair. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void repairsMayBeCutShortToo(int seed) {
        Random random = new Random(seed);
        long[] keys = ExposedMap.keysInShards(seed, 40 * seed * seed);
        Map<Long, String> model = Map.of();
        try (ExposedMap map = ExposedMap.open(comm, "map")) {
            for (int step = 1; step <= 3000; step++) {
                AtomicInteger left = new AtomicInteger(random.nextInt(random.nextBoolean() ? 20 : 150));
                map.beforeStore(offset -> {
                    if (!ExposedMap.isLock(offset) && left.getAndDecrement() == 0) {
                        throw new StackOverflowError();
                    }
                });
                Change change = Change.random(random, keys[random.nextInt(keys.length)]);
                try {
                    map.apply(change);
                    model = change.appliedTo(model);
                } catch (StackOverflowError cutShort) {
                    Map<Long, String> contents = map.contents();
                    assertThat(contents).isIn(model, change.appliedTo(model));
                    model = contents;
                }
                if (step % 100 == 0) {
                    map.beforeStore(_ -> {});
                    map.assertNoLeak();
                    assertThat(map.contents()).isEqualTo(model);
                }
            }
        }
    }
}
