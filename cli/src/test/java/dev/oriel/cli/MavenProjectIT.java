package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.testing.Suite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Builds a user's project that depends only on {@code oriel-shm-core}, and starts it with plain {@code java}. It gets a
 * local repository of its own, filled from this build's, so nothing is installed for the user.
 */
class MavenProjectIT {
    private static final String VERSION = System.getProperty("oriel.version");

    @TempDir
    private static Path project;

    private static Path core;

    @BeforeAll
    static void build() throws Exception {
        install("oriel-parent", "../pom.xml", "pom");
        install("oriel-shm-core", "../shm-core/pom.xml", "pom");
        core = install("oriel-shm-core", "../shm-core/target/oriel-shm-core-" + VERSION + ".jar", "jar");
        Path sources = Files.createDirectories(project.resolve("src/main/java/com/example"));
        Path template = Path.of("src/test/project");
        Files.copy(template.resolve("pom.xml"), project.resolve("pom.xml"));
        Files.copy(template.resolve("Ring.java"), sources.resolve("Ring.java"));
        Files.copy(template.resolve("module-info.java"), project.resolve("src/main/java/module-info.java"));

        ProcessBuilder maven = new ProcessBuilder(
                        Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
                        "-B",
                        "-q",
                        "-Dmaven.repo.local=" + project.resolve("repository"),
                        "-Dcache="
                                + Path.of(System.getProperty("maven.repository"))
                                        .toUri(),
                        "-Doriel.version=" + VERSION,
                        "compiler:compile")
                .directory(project.toFile());
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Result result = OrielProcess.finish(maven.start());
        assertThat(result.exitCode()).as(result.out()).isZero();
    }

    private static Path install(String artifact, String file, String extension) throws IOException {
        Path folder = Files.createDirectories(project.resolve("repository/dev/oriel/" + artifact + "/" + VERSION));
        return Files.copy(Path.of(file), folder.resolve(artifact + "-" + VERSION + "." + extension));
    }

    @Test
    void runsOnTheClassPath() throws Exception {
        runTwoRanks("--enable-native-access=ALL-UNNAMED", "-cp", path(), "com.example.Ring");
    }

    @Test
    void runsOnTheModulePath() throws Exception {
        runTwoRanks("--enable-native-access=dev.oriel", "-p", path(), "-m", "com.example/com.example.Ring");
    }

    private static String path() {
        return core + File.pathSeparator + project.resolve("target/classes");
    }

    private static void runTwoRanks(String... arguments) throws Exception {
        String job = Suite.newJobName();
        List<Process> ranks = new ArrayList<>();
        for (String rank : List.of("0", "1")) {
            ProcessBuilder java = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString());
            java.command().addAll(List.of(arguments));
            java.command().addAll(List.of(job, rank));
            java.environment().put("ORIEL_DIR", Suite.directory().toString());
            ranks.add(java.start());
        }
        assertThat(List.of(OrielProcess.finish(ranks.get(0)), OrielProcess.finish(ranks.get(1))))
                .containsExactly(new Result(0, "0 got 1.5\n", ""), new Result(0, "1 got 0.5\n", ""));
    }
}
