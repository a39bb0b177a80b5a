package dev.oriel.examples.epochs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;

class EpochsTest {
    @WithOneTwoAndFiveRanks
    void everyNumberArrives(int ranks) throws Exception {
        assertThat(Examples.output("epochs", ranks, "--rounds", "103"))
                .contains("fence: every number arrived after 103", "PSCW: every number arrived after 103");
    }
}
