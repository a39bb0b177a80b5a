package dev.oriel.ipc.map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.testing.Suite;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DamageTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void wrongWordsGiveAnErrorAndNeverACrashOrAnEndlessLoop() {
        long[] keys = ExposedMap.keysInShards(1, 60);
        int errors = 0;
        try (Communicator comm = Communicator.open(Suite.newJobName(), 0, 1)) {
            for (int seed = 0; seed < 400; seed++) {
                try (ExposedMap map = ExposedMap.open(comm, "map")) {
                    errors += damageAndUse(map, keys, new Random(seed));
                }
                Window.remove(comm, "map");
            }
        }
        assertThat(errors).isGreaterThan(1000);
    }

    @Test
    void aSplitDoesNotCopyACircleUntilMemoryRunsOut() {
        long[] keys = Arrays.stream(ExposedMap.keysInShards(1, 60))
                .filter(key -> ExposedMap.tagOf(key) % 2 == 1)
                .toArray();
        try (Communicator comm = Communicator.open(Suite.newJobName(), 0, 1);
                ExposedMap map = ExposedMap.open(comm, "map")) {
            map.set(MapLayout.CEILING, 256 << 10);
            for (int i = 0; i < 7; i++) {
                map.apply(new Change(keys[i], "long".repeat(20)));
            }
            // The first record becomes an overflow block of row 0 that follows itself, and whose slots all move.
            for (int slot = MapLayout.FIRST_SLOT; slot < MapLayout.OVERFLOW; slot += Long.BYTES) {
                map.set(MapLayout.HEAP + slot, MapLayout.slot(2L << MapLayout.TAG_SHIFT, MapLayout.HEAP));
            }
            map.set(MapLayout.HEAP + MapLayout.OVERFLOW, MapLayout.HEAP);
            map.set(MapLayout.bucket(0, 0) + MapLayout.OVERFLOW, MapLayout.HEAP);
            assertThatThrownBy(() -> map.apply(new Change(keys[7], "splits"))).hasMessageContaining("damaged");
        }
    }

    /** Returns how many calls have found the damage. */
    private static int damageAndUse(ExposedMap map, long[] keys, Random random) {
        TreeSet<Long> stored = new TreeSet<>();
        map.beforeStore(stored::add);
        for (int i = 0; i < 150; i++) {
            map.apply(Change.random(random, keys[random.nextInt(keys.length)]));
        }
        map.beforeStore(_ -> {});
        Long[] words = stored.toArray(Long[]::new);
        for (int wrong = 1 + random.nextInt(30); wrong > 0; wrong--) {
            long offset = words[random.nextInt(words.length)];
            long other = words[random.nextInt(words.length)];
            map.set(
                    offset,
                    switch (random.nextInt(5)) {
                        case 0 -> random.nextLong();
                        case 1 -> map.get(offset) ^ 1L << random.nextInt(Long.SIZE);
                        case 2 -> map.get(other);
                        case 3 -> (random.nextBoolean() ? offset - MapLayout.OVERFLOW : other) & -MapLayout.GRAIN;
                        default -> random.nextInt(3) - 1;
                    });
        }
        Index index = new Index(map);
        Scan scan = new Scan(map);
        int errors = 0;
        for (int i = 0; i < 200; i++) {
            long key = keys[random.nextInt(keys.length)];
            try {
                switch (random.nextInt(4)) {
                    case 0 -> index.get(Change.bytesOf(key), Change.bytesOf(0));
                    case 1 -> index.size();
                    case 2 -> scan.next();
                    default -> map.apply(Change.random(random, key));
                }
            } catch (RmaException e) {
                assertThat(e.errorClass()).as(e.getMessage()).isIn(ErrorClass.IO, ErrorClass.NO_MEM);
                errors++;
            }
        }
        return errors;
    }
}
