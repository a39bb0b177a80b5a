package dev.oriel.ipc.map;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WriterLocksTest {
    private final String job = Suite.newJobName();

    /** Starts a put, and returns once it holds its shard's lock and the heap's. It goes on when it gets a permit. */
    private static Thread holdLocks(ExposedMap map, long key, Thread.Builder builder, Semaphore resume) {
        Semaphore held = new Semaphore(0);
        map.beforeStore(offset -> {
            if (offset == MapLayout.HEAP_TOP) {
                map.beforeStore(_ -> {});
                held.release();
                resume.acquireUninterruptibly();
            }
        });
        Thread holder = builder.start(() -> map.apply(new Change(key, "held")));
        held.acquireUninterruptibly();
        return holder;
    }

    /** Growth reads files and enters monitors, so the holder of the heap's lock can lose its carrier. */
    @Test
    void virtualThreadsLeaveACarrierForTheHolderOfTheHeap() throws InterruptedException {
        try (Communicator comm = Communicator.open(job, 0, 1);
                ExposedMap map = ExposedMap.open(comm, "map")) {
            Semaphore resume = new Semaphore(0);
            List<Thread> threads = new ArrayList<>(List.of(holdLocks(map, -1, Thread.ofVirtual(), resume)));
            for (long key : ExposedMap.keysInShards(MapLayout.SHARDS, 100)) {
                threads.add(Thread.startVirtualThread(() -> map.apply(new Change(key, "waits"))));
            }
            Thread.sleep(100);
            resume.release();
            for (Thread thread : threads) {
                assertThat(thread.join(Duration.ofSeconds(15))).isTrue();
            }
            assertThat(map.contents()).hasSize(101);
        }
    }

    @Test
    void aRankTakesOverItsOwnLocksWhenAPersistentJobIsOpenedAgain() {
        String name = job;
        try (Peer victim = Suite.startPeer()) {
            victim.run(() -> {
                ExposedMap map = ExposedMap.open(openPersistent(name), "map");
                map.apply(new Change(1, "kept"));
                holdLocks(map, 2, Thread.ofPlatform().daemon(), new Semaphore(0));
            });
            victim.kill();
        }
        try (Communicator comm = openPersistent(name);
                ExposedMap map = ExposedMap.open(comm, "map")) {
            map.apply(new Change(2, "again"));
            map.assertNoLeak();
            assertThat(map.contents()).isEqualTo(Map.of(1L, "kept", 2L, "again"));
        }
    }

    private static Communicator openPersistent(String name) {
        return Communicator.open(name, 0, 1, JobOptions.defaults().withPersistence(true));
    }
}
