package dev.oriel.examples.cg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import org.junit.jupiter.api.Test;

class ConjugateGradientsTest {
    @WithOneTwoAndFiveRanks
    void findsTheKnownSolution(int ranks) throws Exception {
        assertThat(Examples.output("cg", ranks, "--unknowns=6001"))
                .contains("6,001 unknowns", "Every unknown is within");
    }

    @Test
    void aRankMayHaveNoRows() throws Exception {
        assertThat(Examples.output("cg", 3, "--unknowns=2")).contains("Every unknown is within");
    }

    @Test
    void anUnfinishedSolutionFailsTheCheck() throws Exception {
        Examples.Result result = Examples.run("cg", 2, "--unknowns=6001", "--iterations=3");
        assertThat(result.exitCode()).isNotZero();
        assertThat(result.err()).contains("is wrong by");
    }
}
