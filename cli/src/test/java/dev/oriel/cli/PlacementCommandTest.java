package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.affinity.Pinning;
import dev.oriel.affinity.Topology;
import dev.oriel.cli.OrielProcess.Result;
import org.junit.jupiter.api.Test;

class PlacementCommandTest {
    private static final String PROGRAM = PrintsItsCpus.class.getName();

    static final class PrintsItsCpus {
        public static void main(String[] args) {
            System.out.println(Pinning.cpus());
        }
    }

    @Test
    void aListPinsRanksAndNothingElseReachesTheTerminal() throws Exception {
        int cpu = Topology.current().cpus().getLast().id();

        assertThat(OrielProcess.run("run", "-n", "1", "--cpus", "" + cpu, "--strict-binding", PROGRAM))
                .isEqualTo(new Result(0, "[" + cpu + "]\n", ""));
    }

    @Test
    void reportsRanksThatAreNotBound() throws Exception {
        Result result = OrielProcess.run("run", "-n", "1", "--bind-to", "none", "--report-bindings", PROGRAM);

        assertThat(result.out()).isEqualTo(Pinning.cpus() + "\n");
        assertThat(result.err()).startsWith("oriel: rank 0: all threads on CPU").hasLineCount(1);
    }

    @Test
    void cpusWithoutBindingAreRefusedInOneLine() throws Exception {
        assertThat(OrielProcess.run("run", "-n", "1", "--bind-to", "none", "--cpus", "0", PROGRAM))
                .isEqualTo(new Result(1, "", "oriel: The CPUs are given as \"0\", but ranks are bound to none\n"));
    }

    @Test
    void drawsTheTopology() throws Exception {
        assertThat(OrielProcess.run("topology")).isEqualTo(new Result(0, Topology.current() + "\n", ""));
    }
}
