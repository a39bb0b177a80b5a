package dev.oriel.examples.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.junit.RankTest;

class CacheClientsTest {
    @WithOneTwoAndFiveRanks
    void answersStayRightWhileThreadsEvictEachOthersEntries(int ranks) throws Exception {
        assertThat(Examples.output("cache", ranks, "--requests", "2000", "--keys", "200", "--buckets", "7"))
                .contains(8_000 * ranks + " requests", "28 entries", "every answer was right");
    }

    @RankTest(ranks = 2)
    void whatOneRankHasLoadedIsAHitInAnother(Communicator comm) {
        try (SharedCache cache = new SharedCache(comm, 1)) {
            for (long key = 0; key < SharedCache.WAYS && comm.rank() == 0; key++) {
                cache.get(key, number -> "text " + number);
            }
            comm.barrier();
            for (long key = 0; key < SharedCache.WAYS; key++) {
                assertThat(cache.get(key, _ -> "loaded again")).isEqualTo("text " + key);
            }
        }
    }
}
