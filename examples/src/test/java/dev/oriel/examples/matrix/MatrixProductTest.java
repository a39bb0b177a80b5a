package dev.oriel.examples.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.junit.RankTest;

class MatrixProductTest {
    @WithOneTwoAndFiveRanks
    void tilesThatStraddleRanksGiveTheExactProduct(int ranks) throws Exception {
        assertThat(Examples.output("matrix", ranks, "--size", "53", "--tile", "12"))
                .contains("125 tasks", "every element is right");
    }

    @RankTest(ranks = 2)
    void aPatchSpansOwnersButNotTheArraysEdge(Communicator comm) {
        try (GlobalArray array = new GlobalArray(comm, 3, 3)) {
            array.accumulate(new Patch(1, 1, 2, 2), new double[] {1, 2, 3, 4});
            assertThatThrownBy(() -> array.put(new Patch(0, 2, 1, 2), new double[] {9, 9}))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            array.sync();
            double[] all = new double[9];
            array.get(new Patch(0, 0, 3, 3), all);
            assertThat(all).containsExactly(0, 0, 0, 0, 2, 4, 0, 6, 8);
        }
    }
}
