package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.oriel.cli.OrielProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Repeats commands that were recorded with release 0.1.0, on the class files and the data that it made, and expects the
 * same results. The script {@code record} beside them says how they were made.
 */
class EarlierReleaseTest {
    private static final Path RELEASED = Path.of("src/test/released/0.1.0");
    private static final String PAGE_SIZE = "the stored jobs have x86-64's page size";

    @TempDir
    private Path directory;

    /** What a command printed with the release, and what it prints now. */
    private record Outputs(String then, String now) {}

    @BeforeEach
    void unpack() throws IOException, InterruptedException {
        Files.copy(RELEASED.resolve("programs.jar"), directory.resolve("programs.jar"));
        String stored = RELEASED.resolve("stored.tar.gz").toString();
        Result tar = OrielProcess.finish(
                new ProcessBuilder("tar", "--no-same-owner", "-xzf", stored, "-C", directory.toString()).start());
        assertThat(tar.exitCode()).as(tar.err()).isZero();
        OrielProcess.confineChronicleTo(directory);
    }

    @ParameterizedTest
    @ValueSource(strings = {"manual", "examples", "settings", "launcher", "benchmark"})
    void itsProgramsPrintTheSame(String name) throws Exception {
        Outputs outputs = repeat(name);
        assertThat(steadyLines(outputs.now())).containsExactlyElementsOf(steadyLines(outputs.then()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"counter", "depot"})
    @EnabledOnOs(architectures = "amd64", disabledReason = PAGE_SIZE)
    void itsStoredJobsOpenWithAllTheirBytesLocksAndMessages(String name) throws Exception {
        Outputs outputs = repeat(name);
        assertThat(outputs.now()).isEqualTo(outputs.then());
    }

    @Test
    @EnabledOnOs(architectures = "amd64", disabledReason = PAGE_SIZE)
    void inspectSeesTheSameInItsStoredJob() throws Exception {
        Outputs outputs = repeat("inspect");
        assertHolds("job", JsonParser.parseString(outputs.now()), JsonParser.parseString(outputs.then()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"check", "summary"})
    void itsJournalGivesTheSameReports(String name) throws Exception {
        Outputs outputs = repeat(name);
        assertThat(outputs.now()).isEqualTo(outputs.then());
    }

    @Test
    void itsJournalGivesTheSameTimeline() throws Exception {
        repeat("timeline");
        assertHolds(
                "timeline",
                JsonParser.parseString(Files.readString(directory.resolve("timeline.json"))),
                JsonParser.parseString(Files.readString(RELEASED.resolve("expected/timeline.json"))));
    }

    /** A recording is a line of arguments, a line with the exit code, and the output. */
    private Outputs repeat(String name) throws IOException, InterruptedException {
        String[] recording =
                Files.readString(RELEASED.resolve("expected/" + name + ".txt")).split("\n", 3);
        ProcessBuilder command = OrielProcess.builder(recording[0].split(" ", -1));
        command.environment().put("ORIEL_DIR", directory.resolve("jobs").toString());
        // The examples format their numbers in the locale.
        command.environment().put("LC_ALL", "C");
        Result result =
                OrielProcess.finish(command.directory(directory.toFile()).start());
        assertThat(result.exitCode()).as(result.out() + result.err()).isEqualTo(Integer.parseInt(recording[1]));
        return new Outputs(recording[2], result.out().replace(directory.toRealPath() + "/", ""));
    }

    /** Returns each rank's lines in their order, without what depends on the machine or on which rank was faster. */
    private static List<String> steadyLines(String output) {
        return Stream.of(output.split("\n"))
                .map(line -> line.replaceAll(" *[\\d,.]+ (us|s|million)\\b", " _ $1")
                        .replaceAll("(by rank|CPU \\d+, pages on node) .*", "_")
                        .replaceAll("(pi is about .{12}).*", "$1"))
                .sorted(Comparator.comparing(line -> line.substring(0, line.indexOf(']') + 1)))
                .toList();
    }

    /** Later releases may add keys. How much memory a file takes is up to the file system. */
    private static void assertHolds(String path, JsonElement now, JsonElement then) {
        assertThat(now).as(path).isNotNull();
        if (then.isJsonObject()) {
            then.getAsJsonObject()
                    .asMap()
                    .forEach((key, value) ->
                            assertHolds(path + "." + key, now.getAsJsonObject().get(key), value));
        } else if (then.isJsonArray()) {
            List<JsonElement> elements = then.getAsJsonArray().asList();
            assertThat(now.getAsJsonArray().asList()).as(path).hasSameSizeAs(elements);
            for (int i = 0; i < elements.size(); i++) {
                assertHolds(path + "[" + i + "]", now.getAsJsonArray().get(i), elements.get(i));
            }
        } else if (!path.endsWith(".memoryBytes")) {
            assertThat(now).as(path).isEqualTo(then);
        }
    }
}
