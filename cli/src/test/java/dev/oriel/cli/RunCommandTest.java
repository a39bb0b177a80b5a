package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.cli.OrielProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunCommandTest {
    static final class Echo {
        void main(String[] args) {
            IO.println(IO.readln() + " " + List.of(args) + " " + System.getProperty("a") + System.getProperty("b")
                    + System.getenv("C") + " " + System.getenv("ORIEL_ERROR_HANDLER"));
        }
    }

    static final class Waits {
        void main() throws InterruptedException {
            Communicator.world().barrier();
            IO.println(ProcessHandle.current().pid());
            new CountDownLatch(1).await();
        }
    }

    @Test
    void passesOptionsToAllRanksAndInputToTheFirst() throws Exception {
        String options = "run -n 2 --tag-output -Da=1 -J-Db=2 -e C=3 --on-error abort ";
        Process oriel = OrielProcess.builder((options + Echo.class.getName() + " -n --help -- @x").split(" "))
                .start();
        oriel.outputWriter().append("typed\n").flush();
        Result result = OrielProcess.finish(oriel);
        assertThat(result.err()).isEmpty();
        assertThat(result.out().lines())
                .containsExactlyInAnyOrder(
                        "[0] typed [-n, --help, --, @x] 123 abort", "[1] null [-n, --help, --, @x] 123 abort");
        assertThat(result.exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143", "KILL, 137"})
    void aSignalToTheLauncherLeavesNoRank(String signal, int exitCode, @TempDir Path files) throws Exception {
        Process oriel = OrielProcess.builder("run", "-n", "2", "-e", "ORIEL_DIR=" + files, Waits.class.getName())
                .start();
        try {
            List<String> pids = oriel.inputReader().lines().limit(2).toList();
            assertThat(pids).hasSize(2);
            assertThat(files).isNotEmptyDirectory();

            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + oriel.pid())
                    .start()
                    .waitFor();
            assertThat(oriel.waitFor()).isEqualTo(exitCode);
            if (signal.equals("KILL")) {
                while (pids.stream().anyMatch(RunCommandTest::isRunning)) {
                    Thread.sleep(10);
                }
            } else {
                assertThat(pids).noneMatch(RunCommandTest::isRunning);
                assertThat(files).isEmptyDirectory();
            }
        } finally {
            oriel.destroyForcibly();
        }
    }

    /** An orphan stays a zombie for good where process 1 reaps nothing. */
    private static boolean isRunning(String pid) {
        try {
            return !Files.readString(Path.of("/proc", pid, "status")).contains("Z (zombie)");
        } catch (IOException gone) {
            return false;
        }
    }

    @Test
    void aTimeOutEndsTheJob() throws Exception {
        Result result = OrielProcess.run("run", "-n", "1", "--timeout", "300ms", Waits.class.getName());
        assertThat(result.exitCode()).isEqualTo(124);
        assertThat(result.err()).contains("0.3 s");
    }

    @ParameterizedTest
    @CsvSource({
        "rnu, 2, rnu",
        "help run, 2, no command 'help'",
        "rnu --help, 2, no command 'rnu'",
        "run Main, 2, --ranks",
        "run Main -n 2, 2, before the program",
        "run -n 2 -Xmx1g Main, 2, -J-Xmx1g",
        "run -n 2 --fast Main, 2, --fast",
        "run -n 0 Main, 1, 256",
        "run -n 1 --timeout soon Main, 1, soon",
        "run -n 1 Missing.java, 1, Missing.java"
    })
    void aMistakeGetsOneLine(String commandLine, int exitCode, String word) throws Exception {
        Result result = OrielProcess.run(commandLine.split(" "));
        assertThat(result.err().lines())
                .singleElement()
                .asString()
                .startsWith("oriel: ")
                .contains(word);
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void everyCommandHasHelpAndCanBeLoadedAlone() {
        Oriel.commandLine().getSubcommands().forEach((name, command) -> {
            assertThat(command.getUsageMessage()).contains("oriel " + name, "--help");
            assertThat(Oriel.commandLine(name).getSubcommands()).containsOnlyKeys(name);
        });
    }

    @Test
    void sigusr1ReachesTheRanks(@TempDir Path folder) throws IOException, InterruptedException {
        Path source = Files.writeString(folder.resolve("Saver.java"), """
                void main() throws Exception {
                    Semaphore asked = new Semaphore(0);
                    sun.misc.Signal.handle(new sun.misc.Signal("USR1"), _ -> asked.release());
                    try (var world = dev.oriel.Communicator.world()) {
                        world.barrier();
                        IO.println("ready");
                        asked.acquire();
                    }
                }
                """);
        Process command =
                OrielProcess.builder("run", "-n", "2", source.toString()).start();
        assertThat(command.inputReader().readLine()).isEqualTo("ready");
        new ProcessBuilder("sh", "-c", "kill -USR1 " + command.pid()).start().waitFor();
        assertThat(OrielProcess.finish(command).exitCode()).isZero();
    }
}
