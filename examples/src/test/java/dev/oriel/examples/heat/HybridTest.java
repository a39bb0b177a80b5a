package dev.oriel.examples.heat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;

class HybridTest {
    @WithOneTwoAndFiveRanks
    void twoGroupsUnderMpirunGiveTheBitsOfOneProcess(int ranks) throws Exception {
        assumeTrue(Mpirun.isInstalled(), "Open MPI's mpirun is not on the PATH (Debian: openmpi-bin)");
        assertThat(Examples.output("hybrid", ranks, "--grid=37x43", "--steps=51"))
                .contains("ranks: " + ranks + ", hosts: " + Math.min(ranks, 2), "All 1,591 cells match");
    }
}
