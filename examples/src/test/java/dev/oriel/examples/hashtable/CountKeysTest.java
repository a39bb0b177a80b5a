package dev.oriel.examples.hashtable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.junit.RankTest;

class CountKeysTest {
    @WithOneTwoAndFiveRanks
    void eachKeyIsInsertedOnceAndNoUpdateIsLost(int ranks) throws Exception {
        assertThat(Examples.output("hashtable", ranks, "--keys", "501", "--updates", "20000"))
                .contains(20_000 * ranks + " updates", "501 keys, each inserted once");
    }

    @RankTest(ranks = 2)
    void aFullTableRefusesNewKeysAndKeepsItsOwn(Communicator comm) {
        try (DistributedHashTable table = new DistributedHashTable(comm, 8)) {
            for (long key = -8; key < 0; key++) {
                table.add(key, key);
            }
            comm.barrier();
            assertThatThrownBy(() -> table.add(1, 1)).hasMessageContaining("all 8 slots");
            assertThatThrownBy(() -> table.add(0, 1)).isInstanceOf(IllegalArgumentException.class);
            assertThat(table.get(1)).isZero();
            for (long key = -8; key < 0; key++) {
                assertThat(table.get(key)).isEqualTo(2 * key);
            }
        }
    }
}
