package dev.oriel.affinity.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.affinity.Topology;
import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.affinity.Topology.Node;
import dev.oriel.internal.launch.RankBinder.Seat;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
    private MadeUpMachine machine;

    @BeforeEach
    void startWithAnEmptyTree(@TempDir Path root) {
        machine = new MadeUpMachine(root);
    }

    private static List<Integer> ids(Topology topology, String plan, int count) {
        return topology.plan(plan, count).stream().map(Cpu::id).toList();
    }

    @Test
    void compactFillsEveryCoreBeforeAnySibling() {
        assertThat(ids(machine.twoSockets().allowing("0-15"), "compact", 10))
                .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @Test
    void scatterTakesTurnsAmongNodesAndThenCaches() {
        assertThat(ids(machine.twoSockets().allowing("0-15"), "scatter", 10))
                .containsExactly(0, 4, 2, 6, 1, 5, 3, 7, 8, 12);
    }

    @Test
    void followsTheHardwareAndNotTheNumbering() {
        machine.file("cpu/online", "0-1,16-17,64-65,300-301").file("node/online", "0,8");
        machine.node(0, "0-1,64-65", 8).core("0-1", "0-1,64-65", 0).core("64-65", "0-1,64-65", 0);
        machine.node(8, "16-17,300-301", 8).core("16-17", "16-17", 1).core("300-301", "300-301", 1);
        Topology topology = machine.allowing("0-511");

        assertThat(ids(topology, "compact", 9)).containsExactly(0, 64, 16, 300, 1, 65, 17, 301, 0);
        assertThat(topology.cpus().getLast()).isEqualTo(new Cpu(301, 300, 300, 1, 8, false));
    }

    @Test
    void plansStayInsideAnyAllowedSetAndUseItEvenly() {
        machine.twoSockets().file("cpu/isolated", "3,6,14");
        assertThat(ids(machine.allowing("2,4"), "compact", 3)).containsExactly(2, 4, 2);
        Random random = new Random(7);
        for (int round = 0; round < 100; round++) {
            BitSet allowed = BitSet.valueOf(new long[] {random.nextInt(1, 1 << 16)});
            Topology topology = machine.allowing(CpuList.format(allowed));
            int cores = (int) topology.cpus().stream().map(Cpu::core).distinct().count();
            for (String plan : List.of("compact", "scatter")) {
                assertThat(CpuList.of(topology.plan(plan, allowed.cardinality())))
                        .isEqualTo(allowed);
                assertThat(topology.plan(plan, cores)).extracting(Cpu::core).doesNotHaveDuplicates();
                assertThat(new Planner(topology).onCores(plan, 20).seats())
                        .allSatisfy(seat ->
                                assertThat(CpuList.inOrder(seat.processCpus())).allMatch(allowed::get));
            }
        }
    }

    @Test
    void aNodeWithoutMemoryIsUsedLast() {
        Topology topology = machine.twoSockets().node(0, "0-3,8-11", 0).allowing("0-15");

        assertThat(ids(topology, "scatter", 5)).containsExactly(4, 6, 5, 7, 0);
        assertThat(ids(topology, "compact", 5)).containsExactly(4, 5, 6, 7, 0);
    }

    @Test
    void isolatedCpusGoToMainThreadsAndToNothingElse() {
        Planner planner =
                new Planner(machine.twoSockets().file("cpu/isolated", "2-3").allowing("0-7"));

        assertThat(planner.onCores("compact", 2).seats()).containsExactly(new Seat("0-1", "2"), new Seat("0-1", "3"));
        assertThat(planner.onNodes("scatter", 3).seats())
                .extracting(Seat::processCpus)
                .containsExactly("0-1", "4-7", "0-1");
    }

    @Test
    void jvmThreadsLeaveANodeThatHasNoRoomBesideTheMainThread() {
        assertThat(new Planner(machine.twoSockets().allowing("2,4-5"))
                        .onCores("compact", 2)
                        .seats())
                .containsExactly(new Seat("2,4-5", "2"), new Seat("4-5", "4"));
    }

    @Test
    void sharingIsReported() {
        Planner planner = new Planner(machine.twoSockets().allowing("0-15"));

        assertThat(planner.onCores("compact", 8).shortfall()).isNull();
        assertThat(planner.onCores("0,8", 2).shortfall()).isNull();
        assertThat(planner.onCores("compact", 9).shortfall())
                .isEqualTo("9 ranks are bound to 8 cores: rank 8 shares core 0 with rank 0");
        assertThat(planner.onCores("5", 3).shortfall())
                .isEqualTo("3 ranks are bound to 1 CPU: rank 1 shares CPU 5 with rank 0, and 1 more must share too");
    }

    @Test
    void aListIsFollowedInItsOrderButNotOutOfTheAllowedSet() {
        Topology topology = machine.twoSockets().allowing("2-7");

        assertThat(ids(topology, " 6-7, 2", 4)).containsExactly(6, 7, 2, 6);
        assertThatThrownBy(() -> topology.plan("2,9", 1))
                .hasMessage("The list names CPU 9, but this process may use only CPUs 2-7");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1,", "3-1", "-1", "0-99999999999", "spread", "0x3"})
    void refusesAMalformedPlan(String plan) {
        assertThatThrownBy(() -> machine.allowing("0-3").plan(plan, 1))
                .isInstanceOf(RmaException.class)
                .hasMessageContaining("\"" + plan + "\"");
    }

    @Test
    void anEmptyTreeIsOneNodeOfPlainCores() {
        assertThat(machine.allowing("1,3"))
                .isEqualTo(new Topology(
                        List.of(new Cpu(1, 1, 0, 0, 0, false), new Cpu(3, 3, 0, 0, 0, false)),
                        List.of(new Node(0, 0))));
    }

    @Test
    void drawsWhatIsAllowed() {
        machine.twoSockets().file("cpu/isolated", "9").file("node/online", "0-2");
        machine.node(1, "4-7,12-15", 0).node(2, "", 512);

        assertThat(machine.allowing("0-2,4,8-9") + "\n").isEqualTo("""
                3 nodes, 2 sockets, 4 cores; allowed: CPUs 0-2,4,8-9
                +- node 0: 64.0 GiB
                |  `- socket 0
                |     +- last-level cache: CPUs 0-1,8-9
                |     |  +- core 0: CPUs 0,8
                |     |  `- core 1: CPUs 1,9 (isolated: 9)
                |     `- last-level cache: CPU 2
                |        `- core 2: CPU 2
                +- node 1: no memory
                |  `- socket 1
                |     `- last-level cache: CPU 4
                |        `- core 4: CPU 4
                `- node 2: 512.0 GiB, no allowed CPU
                """);
    }
}
