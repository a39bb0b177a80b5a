package dev.oriel.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.testing.ClassArchive;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs examples as {@code oriel example} does, in the sandbox and under a deadline. */
public final class Examples {
    /** Marks a test that takes the number of ranks. */
    @ParameterizedTest(name = "{0} ranks")
    @ValueSource(ints = {1, 2, 5})
    @Retention(RetentionPolicy.RUNTIME)
    public @interface WithOneTwoAndFiveRanks {}

    /** What a job that has ended left behind. */
    public record Result(int exitCode, String out, String err) {}

    private Examples() {}

    /** Returns the standard output of an example that has to succeed. */
    public static String output(String name, int ranks, String... arguments) throws Exception {
        Result result = run(name, ranks, arguments);
        assertThat(result.exitCode()).as("the exit code of %s", result).isZero();
        return result.out();
    }

    /** Runs an example that may fail. Bad options throw {@link UsageException}. */
    public static Result run(String name, int ranks, String... arguments) throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Catalogue.find(name)
                .launch(
                        ranks,
                        List.of(arguments),
                        launcher -> launcher.output(out, err)
                                .environment("ORIEL_DIR", Suite.directory().toString())
                                .jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
                                .jvmOptions(ClassArchive.JVM_OPTIONS.toArray(String[]::new))
                                .timeout(Duration.ofMinutes(2), _ -> {}));
        return new Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }
}
