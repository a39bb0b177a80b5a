package dev.oriel.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(90)
class LauncherTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @TempDir
    private Path directory;

    private Launcher launcher(Object program) {
        return Launcher.of(program instanceof Class<?> type ? type.getName() : program.toString())
                .jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
                .environment("ORIEL_DIR", Suite.directory().toString())
                .output(out, err);
    }

    private static int run(Launcher launcher, int size) {
        try (RunningJob job = launcher.start(size)) {
            int exitCode = job.await();
            assertThat(Suite.directory().toFile().list()).noneMatch(name -> name.contains(job.name()));
            return exitCode;
        }
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    @Test
    void runsACompactSourceFileWithoutAnyWarning() throws IOException {
        Path source = write("with space/Hello.java", """
                void main(String[] args) {
                    try (var world = dev.oriel.Communicator.world()) {
                        world.barrier();
                        IO.println(world.rank() + "/" + world.size() + List.of(args)
                                + System.getProperty("p") + System.getenv("V"));
                    }
                }
                """);
        Launcher launcher =
                launcher(source).arguments("a b", "", "@c").jvmOptions("-Dp=x").environment("V", "y");
        assertThat(run(launcher, 2)).isZero();
        assertThat(out.toString().lines()).containsExactlyInAnyOrder("0/2[a b, , @c]xy", "1/2[a b, , @c]xy");
        assertThat(err.toString()).isEmpty();
    }

    @Test
    void compilesTheNeighboursOfASourceFileInAPackage() throws IOException {
        write("a/c/Greeting.java", "package a.c; public class Greeting { public static String text = \"hi\"; }");
        Path source = write("a/b/my-app.java", """
                package a.b;
                record Other() {}
                public class App { static void main() { IO.print(a.c.Greeting.text); } }
                """);
        assertThat(run(launcher(source), 1)).isZero();
        assertThat(out).hasToString("hi");
    }

    @Test
    void runsAJarAndMergesOutputByWholeTaggedLines() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Main-Class", Programs.Chatter.class.getName());
        Path jar = directory.resolve("app.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();

        assertThat(run(launcher(jar).tagOutput(true), 2)).isZero();
        for (String rank : List.of("0", "1")) {
            String tag = "[" + rank + "] ";
            List<String> expected = new ArrayList<>();
            for (int line = 0; line < 200; line++) {
                expected.add(tag + rank.repeat(10 * line));
            }
            expected.add(tag + "end");
            assertThat(out.toString().lines().filter(line -> line.startsWith(tag)))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({"throw, 1, the real cause", "7, 7, code 7", "kill, 137, SIGKILL"})
    void blamesTheRankThatFailedFirstThoughItExitsLast(String how, int exitCode, String message) {
        try (RunningJob job =
                launcher(Programs.SlowCulprit.class).arguments(how).start(2)) {
            assertThat(job.await()).isEqualTo(exitCode);
            assertThat(job.failedRank()).hasValue(1);
        }
        assertThat(err.toString()).contains(message, "oriel: rank 1").doesNotContain("RankFailedException", "\0");
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, true"})
    void blamesTheRankThatAbortedAndNotThoseThatItHalted(int culprit, boolean keepGoing) {
        Launcher launcher = launcher(Programs.Aborts.class)
                .arguments(Integer.toString(culprit))
                .keepGoing(keepGoing);
        try (RunningJob job = launcher.start(2)) {
            assertThat(job.await()).isEqualTo(2);
            assertThat(job.failedRank()).hasValue(culprit);
        }
        assertThat(err.toString().lines().filter(line -> !line.endsWith("because another rank aborted")))
                .singleElement()
                .asString()
                .contains("oriel: rank " + culprit, "exited with code 2");
    }

    @Test
    void tellsARankThatAnotherWillNeverJoin() {
        assertThat(run(launcher(Programs.NeverJoins.class), 2)).isEqualTo(1);
        assertThat(err.toString()).contains("RankFailedException", "oriel: rank 0");
    }

    @Test
    void aFailureEndsEvenRanksThatResist() {
        assertThat(run(launcher(Programs.Stubborn.class), 2)).isEqualTo(1);
        assertThat(err.toString()).contains("gave up").doesNotContain("RankMain");
    }

    @Test
    void aTimeOutShowsTheLivingRanksBeforeItEndsThem() {
        AtomicBoolean wasAlive = new AtomicBoolean();
        Launcher launcher = launcher(Programs.Hangs.class)
                .timeout(
                        Duration.ofMillis(200),
                        job -> wasAlive.set(job.process(0).isAlive()));
        assertThat(run(launcher, 1)).isEqualTo(124);
        assertThat(wasAlive).isTrue();
    }

    @Test
    void aJobOutlivesTheThreadThatStartedItAndEndsWhenClosed() throws InterruptedException {
        List<RunningJob> jobs = new ArrayList<>();
        Thread.ofPlatform()
                .start(() -> jobs.add(launcher(Programs.Hangs.class).start(1)))
                .join();
        RunningJob job = jobs.getFirst();
        assertThatThrownBy(() -> job.restart(0)).hasMessageContaining("keeps going");
        assertThatThrownBy(() -> job.process(1)).hasMessageContaining("Rank 1");
        job.close();
        assertThat(job.process(0).isAlive()).isFalse();
        assertThat(job.await()).isEqualTo(143);
    }

    @Test
    void aJobThatKeepsGoingCanRestartARankAndStillReportsItsExit() throws IOException {
        Launcher launcher = launcher(Programs.NeedsRestart.class)
                .arguments(directory.toString())
                .keepGoing(true);
        try (RunningJob job = launcher.start(2)) {
            job.process(1).onExit().join();
            write("repaired", "");
            job.restart(1);
            assertThat(job.await()).isZero();
            assertThatThrownBy(() -> job.restart(1)).hasMessageContaining("has ended");
        }
        assertThat(err.toString()).containsOnlyOnce("exited with code 3");
    }

    @Test
    void saysOnceThatAClassIsMissing() {
        assertThat(run(launcher("no.Such"), 2)).isEqualTo(1);
        assertThat(err.toString().lines()).singleElement().asString().contains("no.Such", "no such class");
    }

    @Test
    void refusesWhatCannotStart() throws IOException {
        Path broken = write("Broken.java", "void main() { int x = \"\"; }");
        Path notAJar = write("text.jar", "text");
        assertThatThrownBy(() -> launcher(broken).start(1))
                .isInstanceOf(RmaException.class)
                .hasMessageContaining("Broken.java:1");
        assertThatThrownBy(() -> launcher(notAJar).start(1)).hasMessageContaining("not a jar");
        assertThatThrownBy(() -> launcher("Missing.java").start(1)).hasMessage("There is no file Missing.java");
        assertThatThrownBy(() -> launcher("Main").start(257)).hasMessageContainingAll("256", "257");
        assertThatThrownBy(() -> launcher("Main").environment("ORIEL_RANK", "1"))
                .hasMessageContaining("ORIEL_RANK");
    }

    @Test
    void outputThatCannotBeWrittenFailsTheJobAndTheRanksWrites() throws IOException {
        Path source = write("Loud.java", "void main() { while (!System.out.checkError()) { IO.println(1); } }");
        try (PrintStream full = new PrintStream("/dev/full")) {
            assertThat(run(launcher(source).output(full, err), 2)).isOne();
        }
        assertThat(err.toString()).contains("output could not be written");
    }

    @Test
    void aProgressLineShowsBeforeItEndsAndARankThatOutlastsItsGraceIsNamed() throws IOException {
        Path source = write("Slow.java", """
                void main() throws Exception {
                    Runtime.getRuntime().addShutdownHook(new Thread(new Semaphore(0)::acquireUninterruptibly));
                    System.err.print("\\r50%");
                    new Semaphore(0).acquire();
                }
                """);
        try (RunningJob _ = launcher(source).grace(Duration.ofMillis(100)).start(1)) {
            while (!err.toString().contains("50%")) {
                LockSupport.parkNanos(1_000_000);
            }
        }
        assertThat(err.toString()).containsPattern("rank 0 .* was killed, since it still ran 0.1 s after SIGTERM");
    }

    @Test
    void optionsThatAffectCompilingReachTheCompiler() throws IOException {
        Path source = write(
                "Preview.java", "void main() { IO.println(1L instanceof int && jdk.internal.misc.VM.isBooted()); }");
        Launcher launcher = launcher(source)
                .jvmOptions("--enable-preview", "--add-exports", "java.base/jdk.internal.misc=ALL-UNNAMED");
        assertThat(run(launcher, 1)).isZero();
        assertThat(out.toString()).isEqualTo("true\n");
    }

    @Test
    void aChildOfARankIsAJobOfItsOwn() throws IOException {
        Path source = write("Parent.java", """
                void main(String[] args) throws Exception {
                    if (args.length == 0) {
                        new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1",
                                "-cp", System.getProperty("java.class.path"), "Parent", "child")
                                .inheritIO().start().waitFor();
                    }
                    try (var world = dev.oriel.Communicator.world()) {
                        IO.println(args.length + " " + world.size());
                    }
                }
                """);
        assertThat(run(launcher(source), 2)).isZero();
        assertThat(out.toString().lines()).containsExactlyInAnyOrder("1 1", "1 1", "0 2", "0 2");
    }
}
