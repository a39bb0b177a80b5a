package dev.oriel.affinity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.affinity.internal.CpuList;
import dev.oriel.affinity.internal.Masks;
import dev.oriel.junit.Peer;
import dev.oriel.launch.BindTo;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The launcher runs in a JVM that {@code taskset} gives two cores of one node, whatever the machine has. */
class BoundRanksTest {
    /** Overrides the launcher's choice with a CPU that the kernel refuses. */
    private static final String NO_SUCH_CPU = "-Doriel.rank.cpus=1023";

    private static Peer twoCores;
    private static int first;
    private static int second;
    private static int node;

    private record Result(int exitCode, List<String> out, List<String> err) implements Serializable {}

    @BeforeAll
    static void startLauncher() {
        List<Cpu> cpus = Topology.current().plan("compact", 2);
        first = cpus.getFirst().id();
        second = cpus.getLast().id();
        node = cpus.getFirst().node();
        assumeTrue(cpus.getFirst().core() != cpus.getLast().core(), "needs two cores");
        assumeTrue(node == cpus.getLast().node(), "needs two cores on one node");
        twoCores = Suite.peer().prefix("taskset", "-c", first + "," + second).start();
    }

    @AfterAll
    static void stopLauncher() {
        if (twoCores != null) {
            twoCores.close();
        }
    }

    private static Launcher launcher(BindTo unit) {
        return Launcher.of(ThreadMasks.class.getName()).bindTo(unit).tagOutput(true);
    }

    private static Result run(Launcher launcher, int size) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        try (RunningJob job = launcher.output(out, err)
                .timeout(Duration.ofMinutes(2), _ -> {})
                .start(size)) {
            return new Result(
                    job.await(),
                    out.toString().lines().toList(),
                    err.toString().lines().toList());
        }
    }

    private static String both() {
        return twoCores.call(() -> CpuList.format(Masks.ofProcess()));
    }

    @Test
    void pinsMainThreadsApartAndLeavesTheJvmsThreadsFree() {
        Result result = twoCores.call(() -> run(
                launcher(BindTo.CORE)
                        .strictBinding(true)
                        .jvmOptions("-XX:+UseG1GC", "-XX:ParallelGCThreads=4", "-Xms512m", "-Xmx512m"),
                2));

        assertThat(result.err()).isEmpty();
        assertThat(result.out()).contains("[0] main=" + first, "[1] main=" + second);
        assertThat(result.out())
                .as("with the workers that the first collection adds")
                .anyMatch(line -> line.contains("GC Thread#1"))
                .anyMatch(line -> line.contains("C2 Compiler"))
                .filteredOn(line -> line.matches(".*(GC|G1|Compiler|VM Thread).*"))
                .allMatch(line -> line.endsWith("=" + both()));
    }

    @Test
    void aThirdRankOnTwoCoresIsReported() {
        Result result = twoCores.call(() -> run(launcher(BindTo.CORE).reportBindings(true), 3));

        assertThat(result.exitCode()).isZero();
        assertThat(result.err())
                .hasSize(4)
                .contains("oriel: 3 ranks are bound to 2 CPUs: rank 2 shares CPU " + first + " with rank 0")
                .contains("[1] oriel: rank 1: main thread on CPU %d (node %d), JVM threads on CPUs %s (node %d)"
                        .formatted(second, node, both(), node));
    }

    @Test
    void strictBindingRefusesAThirdRank() {
        twoCores.run(() -> assertThatThrownBy(() -> run(launcher(BindTo.CORE).strictBinding(true), 3))
                .hasMessageStartingWith("Binding is strict, but 3 ranks are bound to 2 CPUs"));
    }

    @Test
    void staysInsideTaskset() {
        int outside = first;
        try (Peer oneCore = Suite.peer().prefix("taskset", "-c", "" + second).start()) {
            Result result = oneCore.call(() -> run(launcher(BindTo.CORE).reportBindings(true), 1));

            assertThat(result.out()).isNotEmpty().allMatch(line -> line.endsWith("=" + second));
            assertThat(result.err())
                    .containsExactly("[0] oriel: rank 0: all threads on CPU " + second + " (node " + node + ")");
            oneCore.run(() -> assertThatThrownBy(() -> run(launcher(BindTo.CORE).cpus("" + outside), 1))
                    .hasMessageStartingWith("The list names CPU " + outside));
        }
    }

    @Test
    void aRankThatCannotPinSaysSoAndFailsOnlyIfStrict() {
        Result lenient = twoCores.call(() -> run(launcher(BindTo.CORE).jvmOptions(NO_SUCH_CPU), 1));
        Result strict = twoCores.call(
                () -> run(launcher(BindTo.CORE).jvmOptions(NO_SUCH_CPU).strictBinding(true), 1));

        assertThat(lenient.exitCode()).isZero();
        assertThat(lenient.out()).contains("[0] main=" + both());
        assertThat(lenient.err().getFirst()).contains("rank 0 is not pinned");
        assertThat(strict.exitCode()).isOne();
        assertThat(strict.out()).isEmpty();
        assertThat(strict.err().getFirst()).contains("rank 0 is not pinned");
    }

    /** On one node, only a launcher that is itself pinned has to move to start a rank. */
    @Test
    void aRankGetsItsNodeAndNotTheLaunchersPin() {
        int cpu = second;
        Result result = twoCores.call(() -> {
            Pinning.pin(cpu);
            try {
                return run(launcher(BindTo.NUMA).cpus("scatter"), 1);
            } finally {
                Pinning.unpin();
            }
        });

        String both = both();
        assertThat(result.out()).isNotEmpty().allMatch(line -> line.endsWith("=" + both));
    }

    @Test
    void pinningARankDoesNotLoadJna() {
        Result result = twoCores.call(() -> run(launcher(BindTo.CORE).jvmOptions("-verbose:class"), 1));

        assertThat(result.out()).contains("[0] main=" + first).noneMatch(line -> line.contains(" com.sun.jna."));
    }

    @Test
    void bindingToTheOnlyNodeLoadsNothingOfThisModule() {
        assumeTrue(Topology.current().nodes().size() == 1, "needs a machine with one node");
        Result result = run(
                launcher(BindTo.NUMA)
                        .environment("ORIEL_DIR", Suite.directory().toString())
                        .jvmOptions("-verbose:class"),
                1);

        assertThat(result.out())
                .anyMatch(line -> line.contains("RankMain"))
                .noneMatch(line -> line.matches(".* (com.sun.jna|net.openhft|dev.oriel.affinity.internal).*"));
    }
}
