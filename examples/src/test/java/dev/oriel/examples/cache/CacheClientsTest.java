package dev.oriel.examples.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.testing.Peer;
import dev.oriel.testing.Ranks;
import dev.oriel.testing.Sandbox;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CacheClientsTest {
    @WithOneTwoAndFiveRanks
    void answersStayRightWhileThreadsEvictEachOthersEntries(int ranks) throws Exception {
        assertThat(Examples.output("cache", ranks, "--requests", "2000", "--keys", "200", "--buckets", "7"))
                .contains(8_000 * ranks + " requests", "every answer was right");
    }

    @Test
    void keysThatFitAreLoadedOnceInTheWholeJob() throws Exception {
        assertThat(Examples.output("cache", 2, "--requests", "1000", "--keys", "4", "--buckets", "1"))
                .contains("\n4 loads");
    }

    @Test
    void aTextThatIsTooLongEvictsNothing() {
        Ranks.run(1, comm -> {
            try (SharedCache cache = new SharedCache(comm, 1)) {
                String longest = "x".repeat(SharedCache.MAX_TEXT_BYTES);
                for (long key = 0; key < SharedCache.WAYS; key++) {
                    cache.get(key, _ -> longest);
                }
                assertThatThrownBy(() -> cache.get(9, _ -> longest + "x")).hasMessageContaining("119 bytes");
                assertThat(cache.get(0, _ -> "loaded again")).isEqualTo(longest);
            }
        });
    }

    @Test
    void aLoaderThatDiesIsReplacedByTheNextThread() {
        String job = Sandbox.newJobName();
        try (Peer victim = Peer.start()) {
            CompletableFuture<String> _ = victim.submit(() -> {
                Communicator comm = Communicator.join(job, 1, 2);
                return new SharedCache(comm, 1).get(1, _ -> {
                    comm.barrier();
                    Runtime.getRuntime().halt(9);
                    return "lost";
                });
            });
            Ranks.run(1, _ -> {
                try (Communicator comm = Communicator.join(job, 0, 2);
                        SharedCache cache = new SharedCache(comm, 1)) {
                    comm.barrier();
                    assertThat(cache.get(1, _ -> "loaded")).isEqualTo("loaded");
                    assertThat(cache.get(1, _ -> "loaded again")).isEqualTo("loaded");
                }
            });
        }
    }
}
