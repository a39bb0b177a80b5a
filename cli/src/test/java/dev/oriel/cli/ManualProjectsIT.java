package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saves each block of a page that follows a comment {@code file: NAME}, and runs the page's shell commands. */
class ManualProjectsIT {
    private static final Pattern FILE = Pattern.compile("<!-- file: (\\S+) -->\\n```\\w+\\n(.*?)```", Pattern.DOTALL);
    private static final Pattern COMMANDS = Pattern.compile("```sh\\n(.*?)```", Pattern.DOTALL);

    @TempDir
    private Path folder;

    private String follow(String page) throws Exception {
        String text = Files.readString(Path.of("../docs", page));
        UserProject project = new UserProject(folder);
        for (MatchResult file : FILE.matcher(text).results().toList()) {
            project.add(file.group(1), file.group(2));
        }
        return project.run(
                COMMANDS.matcher(text).results().findFirst().orElseThrow().group(1));
    }

    @Test
    void theTestsPassWithoutAWarningFromTheJvm() throws Exception {
        assertThat(follow("testing.md"))
                .contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0")
                .doesNotContain("java.lang.foreign");
    }

    @Test
    @Tag("long")
    void theBenchmarksRunAndBringNothingOfOurs() throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() >= 2, "needs two CPUs");
        assertThat(follow("benchmarking.md"))
                .containsPattern("FenceBenchmark.fence +8 +thrpt +3 ")
                .containsPattern("channel +\\| 100,000 ")
                .doesNotContain("RowBenchmark");
        assertThat(folder.resolve("latency").toFile().list())
                .containsExactlyInAnyOrder("channel-10000.hlog", "channel-100000.hlog", "percentiles.svg");
        assertThat(folder.resolve("target/dependency").toFile().list())
                .noneMatch(jar -> jar.matches("(gson|aeron|chronicle|junit|oriel-bench).*"));
    }
}
