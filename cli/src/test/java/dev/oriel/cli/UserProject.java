package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.testing.Suite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A user's Maven project. It gets a local repository of its own, with this build's artifacts in it, so nothing is
 * installed for the user. All else comes from what this build has downloaded.
 */
final class UserProject {
    static final String VERSION = System.getProperty("oriel.version");

    private static final String CACHE =
            """
            <id>cache</id><url>%s</url><releases><checksumPolicy>ignore</checksumPolicy></releases>
            """.formatted(Path.of(System.getProperty("maven.repository")).toUri());

    /** Maven's own defaults for these differ by its version, and may not be in the cache. */
    private static final String PLUGINS = """
            <pluginManagement><plugins>
              <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
              <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
            </plugins></pluginManagement>
            """;

    private final Path folder;

    UserProject(Path folder) throws IOException {
        this.folder = folder;
        install("parent", Path.of("../pom.xml"), "pom");
        for (String module : List.of("shm-core", "affinity", "ipc", "junit", "jmh")) {
            install(module, Path.of("..", module, "pom.xml"), "pom");
            install(module, jar(module), "jar");
        }
        add(".mvn/maven.config", "-B\n-Dmaven.repo.local=repository\n");
    }

    static Path jar(String module) {
        return Path.of("..", module, "target", "oriel-" + module + "-" + VERSION + ".jar");
    }

    private void install(String module, Path file, String extension) throws IOException {
        String artifact = "oriel-" + module;
        Path home = Files.createDirectories(folder.resolve("repository/dev/oriel/" + artifact + "/" + VERSION));
        Files.copy(file, home.resolve(artifact + "-" + VERSION + "." + extension));
    }

    void add(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        String repositories = "<repositories><repository>" + CACHE + "</repository></repositories>"
                + "<pluginRepositories><pluginRepository>" + CACHE + "</pluginRepository></pluginRepositories>";
        Files.writeString(
                folder.resolve(name),
                name.equals("pom.xml") ? text.replace("<build>", repositories + "<build>" + PLUGINS) : text);
    }

    /** Runs shell commands in the project, and returns all that they have printed. */
    String run(String commands) throws IOException, InterruptedException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-ec", commands)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        String maven = Path.of(System.getProperty("maven.home"), "bin").toString();
        shell.environment().merge("PATH", maven, (path, first) -> first + File.pathSeparator + path);
        shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
        shell.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
        shell.environment().put("ORIEL_DIR", Suite.directory().toString());
        // JMH takes a lock in the temporary directory, and leaves the file.
        shell.environment().put("JDK_JAVA_OPTIONS", "-Djava.io.tmpdir=" + folder);
        Result result = OrielProcess.finish(shell.start());
        assertThat(result.exitCode()).as(result.out()).isZero();
        return result.out();
    }
}
