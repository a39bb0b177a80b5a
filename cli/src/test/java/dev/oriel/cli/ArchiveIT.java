package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.testing.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the archive as a user would: unpacked to a path with spaces, through a symlink, from another directory. */
class ArchiveIT {
    @TempDir
    private static Path directory;

    @BeforeAll
    static void unpack() throws Exception {
        Path home = Files.createDirectory(directory.resolve("my tools"));
        ProcessBuilder tar = new ProcessBuilder("tar", "-xzf", System.getProperty("archive"), "--strip-components=1");
        assertThat(OrielProcess.finish(tar.directory(home.toFile()).start()).exitCode())
                .isZero();
        Files.createSymbolicLink(directory.resolve("oriel"), Path.of("my tools/bin/oriel"));
        OrielProcess.confineChronicleTo(directory);
    }

    private static Result oriel(Map<String, String> environment, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("./oriel").directory(directory.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("ORIEL_DIR", Suite.directory().toString());
        builder.environment()
                .put("XDG_CACHE_HOME", directory.resolve("my cache").toString());
        builder.environment().putAll(environment);
        return OrielProcess.finish(builder.start());
    }

    @Test
    void runsASourceFile() throws Exception {
        Files.writeString(directory.resolve("Sum.java"), """
                import dev.oriel.*;

                void main() {
                    try (var world = Communicator.world()) {
                        IO.println(world.allReduceLong(world.rank() + 1, Op.SUM));
                    }
                }
                """);
        assertThat(oriel(Map.of(), "run", "-n", "2", "Sum.java")).isEqualTo(new Result(0, "3\n3\n", ""));
    }

    @Test
    void tracesQuietlyAndNamesTheLinesOfARace() throws Exception {
        assertThat(oriel(Map.of(), "classpath", "--trace").out())
                .contains("chronicle-queue")
                .doesNotContain("analytics");
        Files.writeString(directory.resolve("Racy.java"), """
                import dev.oriel.*;

                void main() {
                    try (var world = Communicator.world(); var window = Window.allocate(world, 16, 8)) {
                        window.fence();
                        window.putLong(0, 1, world.rank());
                        window.fence();
                    }
                }
                """);
        Path home = Files.createDirectory(directory.resolve("empty home"));
        String[] run = {"run", "-n", "2", "--trace", "my trace", "--trace-sites", "-Duser.home=" + home, "Racy.java"};
        assertThat(oriel(Map.of(), run)).isEqualTo(new Result(0, "", ""));
        assertThat(home).isEmptyDirectory();
        assertThat(oriel(Map.of(), run).err()).contains("holds a journal already");

        Result check = oriel(Map.of(), "trace", "check", "my trace");
        assertThat(check.exitCode()).isOne();
        assertThat(check.out()).contains("bytes 8-15", "rank 0: put at Racy.main(Racy.java:6)", "rank 1: put at");
        assertThat(oriel(Map.of(), "trace", "timeline", "my trace").exitCode()).isZero();
        assertThat(directory.resolve("my trace/timeline.json")).content().contains("fence epoch");

        Files.createDirectory(directory.resolve("my trace/rank-9"));
        Result damaged = oriel(Map.of(), "trace", "summary", "my trace");
        assertThat(damaged.exitCode()).isEqualTo(2);
        assertThat(damaged.out()).contains("bytes put");
        assertThat(damaged.err()).contains("Cannot read my trace/rank-9");
    }

    @Test
    void aRankWithoutChronicleIsToldWhichJarItLacks() throws Exception {
        Files.writeString(directory.resolve("Join.java"), "void main() { dev.oriel.Communicator.world().close(); }");
        assertThat(oriel(Map.of(), "run", "-n", "1", "-Doriel.trace=unused", "Join.java")
                        .err())
                .contains("tracing needs net.openhft:chronicle-queue on the class path");
    }

    @Test
    void theLibrarysClassPathLeavesOutTheCommandsOwnJars() throws Exception {
        assertThat(oriel(Map.of(), "classpath").out())
                .contains("oriel-shm-core")
                .doesNotContain("picocli", "chronicle", "slf4j", "jmh", "oriel-cli");
    }

    @Test
    void aRankCanReserveACpu(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Reserve.java"),
                "void main() { IO.println(dev.oriel.affinity.CpuReservation.tryReserve().isPresent()); }");
        assertThat(oriel(Map.of(), "run", "-n", "1", "-Djava.io.tmpdir=" + folder, source.toString())
                        .out())
                .isEqualTo("true\n");
    }

    @Test
    void findsItsBenchmarks() throws Exception {
        assertThat(oriel(Map.of(), "bench", "--list").out()).contains("put-8b", "latency", "sweep/put-flush/8");
    }

    @Test
    void holdsTheJavadocAndAllThatTheManualLinksTo() throws Exception {
        Path home = directory.resolve("my tools");
        for (Path page : DocsTest.pagesIn(home)) {
            DocsTest.assertLinksLeadSomewhere(page);
        }
        if (!Boolean.getBoolean("quick")) {
            for (String module : List.of("shm-core", "stencil", "affinity", "ipc", "junit", "jmh")) {
                assertThat(home.resolve("docs/api/" + module + "/index.html")).isNotEmptyFile();
            }
        }
    }

    @Test
    void knowsItsVersion() throws Exception {
        assertThat(oriel(Map.of(), "--version").out()).containsPattern("^oriel \\d+\\.\\d+\\.\\d+");
    }

    @Test
    void saysHowToGetAJdk() throws Exception {
        Result result = oriel(Map.of("JAVA25_HOME", directory.toString()), "--version");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err().lines()).singleElement().asString().contains("JDK 25", "https://");
    }
}
