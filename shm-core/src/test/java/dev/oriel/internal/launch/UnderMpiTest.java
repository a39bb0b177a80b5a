package dev.oriel.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs ranks under the MPI launchers that are on the {@code PATH}. */
class UnderMpiTest {
    private static final String OPEN_MPI = "mpirun --allow-run-as-root --oversubscribe --bind-to none";
    private static final String HYDRA = "mpiexec.hydra -launcher fork";

    private final List<Process> started = new ArrayList<>();

    @TempDir
    private Path logs;

    /** Prints what it learns of its job. Given a meeting's name, it stays until the other launch has come as far. */
    static final class Rank {
        public static void main(String[] args) {
            int launch = Integer.parseInt(args[0]);
            try (Communicator node = Communicator.node()) {
                if (args.length > 1) {
                    Communicator.join(args[1], 2 * launch + node.rank(), 4).close();
                }
                String all = Arrays.toString(node.allGatherLong(10L * launch + node.rank()));
                System.out.println("rank " + node.rank() + " of " + all + ", " + world());
            }
        }

        private static String world() {
            try (Communicator world = Communicator.world()) {
                return "world of " + world.size();
            } catch (RmaException e) {
                return e.getMessage().contains("node()") ? "no world" : e.toString();
            }
        }
    }

    @AfterEach
    void endLaunchers() {
        started.forEach(Process::destroy);
    }

    @Test
    void twoOpenMpiLaunchesAtOnceStayApart() throws Exception {
        assumeInstalled("mpirun", "Open MPI");
        assertApart(OPEN_MPI);
    }

    @Test
    void twoMpichLaunchesAtOnceStayApart() throws Exception {
        assumeInstalled("mpiexec.hydra", "HYDRA");
        assertApart(HYDRA);
    }

    @Test
    void eachHostOfAnMpichLaunchIsAJob() throws Exception {
        assumeInstalled("mpiexec.hydra", "HYDRA");

        assertThat(output(start(HYDRA + " -hosts localhost:2,127.0.0.1:1 -n 3", "0")))
                .containsExactlyInAnyOrder(
                        "rank 0 of [0, 1], no world", "rank 1 of [0, 1], no world", "rank 0 of [0], no world");
    }

    @Test
    void aNodeOfAMadeUpSlurmStepIsAJob() throws Exception {
        String task = "env SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=5 SLURM_STEP_TASKS_PER_NODE=3,2"
                + " SLURM_NODEID=1 SLURM_LOCALID=";
        Process first = start(task + 0, "0");
        Process second = start(task + 1, "0");

        assertThat(output(first)).containsExactly("rank 0 of [0, 1], no world");
        assertThat(output(second)).containsExactly("rank 1 of [0, 1], no world");
    }

    private void assertApart(String launcher) throws Exception {
        String meeting = Suite.newJobName();
        Process first = start(launcher + " -n 2", "0", meeting);
        Process second = start(launcher + " -n 2", "1", meeting);

        assertThat(output(first))
                .containsExactlyInAnyOrder("rank 0 of [0, 1], world of 2", "rank 1 of [0, 1], world of 2");
        assertThat(output(second))
                .containsExactlyInAnyOrder("rank 0 of [10, 11], world of 2", "rank 1 of [10, 11], world of 2");
    }

    private static void assumeInstalled(String command, String maker) {
        try {
            Process version = new ProcessBuilder(command, "--version").start();
            assumeTrue(version.inputReader().readAllAsString().contains(maker), command + " is not " + maker + "'s");
        } catch (IOException e) {
            abort(command + " is not on the PATH");
        }
    }

    /** A shell stands between launcher and JVM, as a user's start script would. */
    private Process start(String launcher, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(launcher.split(" ")));
        command.addAll(List.of("sh", "-c", "\"$@\"; exit $?", "sh"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Rank.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log(started.size()).toFile());
        builder.environment().put("ORIEL_DIR", Suite.directory().toString());
        // Two mpiruns that create one session folder at the same moment can trip over each other.
        builder.environment()
                .put("TMPDIR", Files.createTempDirectory(logs, "tmp").toString());
        started.add(builder.start());
        return started.getLast();
    }

    private Path log(int index) {
        return logs.resolve(index + ".log");
    }

    private List<String> output(Process process) throws IOException, InterruptedException {
        boolean ended = process.waitFor(2, TimeUnit.MINUTES);
        List<String> lines = Files.readAllLines(log(started.indexOf(process)));
        assertThat(ended && process.exitValue() == 0).as("success of %s", lines).isTrue();
        return lines.stream().filter(line -> line.startsWith("rank ")).toList();
    }
}
