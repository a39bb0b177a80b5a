package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.testing.Suite;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a user's project that depends only on {@code oriel-shm-core}, and starts it with plain {@code java}. */
class MavenProjectIT {
    @TempDir
    private static Path project;

    private static UserProject user;

    @BeforeAll
    static void build() throws Exception {
        user = new UserProject(project);
        Path template = Path.of("src/test/project");
        user.add("pom.xml", Files.readString(template.resolve("pom.xml")));
        user.add("src/main/java/com/example/Ring.java", Files.readString(template.resolve("Ring.java")));
        user.add("src/main/java/module-info.java", Files.readString(template.resolve("module-info.java")));
        user.run("mvn -Doriel.version=" + UserProject.VERSION + " compile");
    }

    @Test
    void runsOnTheClassPath() throws Exception {
        runTwoRanks("--enable-native-access=ALL-UNNAMED", "-cp", path(), "com.example.Ring");
    }

    @Test
    void runsOnTheModulePath() throws Exception {
        runTwoRanks("--enable-native-access=dev.oriel", "-p", path(), "-m", "com.example/com.example.Ring");
    }

    @Test
    void runsFromOneMergedJarWithAnAheadOfTimeCache() throws Exception {
        Files.copy(UserProject.jar("shm-core"), project.resolve("core.jar"));
        user.run("""
                PATH=$JAVA_HOME/bin:$PATH
                mkdir merged && cd merged && jar xf ../core.jar && cp -r ../target/classes/com . && rm module-info.class
                jar cf ../app.jar . && cd ..
                ring="--enable-native-access=ALL-UNNAMED -cp $PWD/app.jar com.example.Ring training"
                java $ring 1 &
                java -XX:AOTCacheOutput=app.aot $ring 0
                wait
                """);
        runTwoRanks(
                "--enable-native-access=ALL-UNNAMED",
                "-XX:AOTMode=on",
                "-XX:AOTCache=" + project.resolve("app.aot"),
                "-cp",
                project.resolve("app.jar").toString(),
                "com.example.Ring");
    }

    private static String path() {
        return UserProject.jar("shm-core") + File.pathSeparator + project.resolve("target/classes");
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
