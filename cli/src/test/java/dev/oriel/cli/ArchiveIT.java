package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.testing.Sandbox;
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
    }

    private static Result oriel(Map<String, String> environment, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("./oriel").directory(directory.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("ORIEL_DIR", Sandbox.directory().toString());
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
    void theLibrarysClassPathLeavesOutTheCommandsOwnJars() throws Exception {
        assertThat(oriel(Map.of(), "classpath").out())
                .contains("oriel-shm-core")
                .doesNotContain("picocli", "jmh", "oriel-cli");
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
