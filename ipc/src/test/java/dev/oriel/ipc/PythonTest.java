package dev.oriel.ipc;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the module in {@code python/}, with Debian's Python and NumPy, against jobs of this JVM. */
@Timeout(60)
class PythonTest {
    private static final String JOB = "märkt ~1";

    private final Path base = Suite.directory().resolve(Suite.newJobName());
    private final JobOptions options = JobOptions.defaults().withDirectory(base);

    @BeforeAll
    static void needsNumPy() throws IOException, InterruptedException {
        assumeTrue(
                new ProcessBuilder("sh", "-c", "/usr/bin/python3 -c 'import numpy'")
                                .start()
                                .waitFor()
                        == 0,
                "needs python3-numpy");
    }

    private Process start(String script) throws IOException {
        Path file = Files.writeString(
                Files.createTempFile(Suite.directory(), "script", ".py"),
                "import oriel, numpy\nJOB = '" + JOB + "'\n" + script);
        ProcessBuilder builder =
                new ProcessBuilder("/usr/bin/python3", "-Bu", file.toString()).redirectErrorStream(true);
        builder.environment().put("PYTHONPATH", "../python");
        builder.environment().put("ORIEL_DIR", base.toString());
        return builder.start();
    }

    private String run(String script) throws IOException {
        return start(script).inputReader().readAllAsString();
    }

    @Test
    void numPyFollowsLiveDataAndCannotWriteIt() throws IOException {
        try (Communicator comm = Communicator.open(JOB, 1, 2, options);
                Window window = Window.open(comm, "quotes %", 16, 8)) {
            window.local().setAtIndex(JAVA_DOUBLE, 1, 1.5);
            Process python = start("""
                    with oriel.observe(JOB, 'quotes %') as window:
                        prices = numpy.frombuffer(window.part(1), 'f8')
                    print(oriel.jobs() == [JOB], window.size, prices.tolist(), prices.flags.writeable)
                    input()
                    print(prices.tolist())
                    """);
            assertThat(python.inputReader().readLine()).isEqualTo("True 2 [0.0, 1.5] False");
            window.local().setAtIndex(JAVA_DOUBLE, 0, 7);
            try (var input = python.outputWriter()) {
                input.write("\n");
            }
            assertThat(python.inputReader().readLine()).isEqualTo("[7.0, 1.5]");
        }
    }

    @Test
    void itFindsAnAllocatedWindowByNameAndRefusesWhatHasNoPlainData() throws IOException {
        try (Communicator comm = Communicator.join(JOB, 0, 1, options);
                Window window = Window.allocate(
                        comm, 8, 8, WindowOptions.defaults().withName("field").withSchema(3));
                Window _ = Window.createDynamic(comm, WindowOptions.defaults().withName("dynamic"));
                SharedMap _ = SharedMap.open(comm, "map")) {
            window.local().setAtIndex(JAVA_DOUBLE, 0, 2.5);
            assertThat(run("w = oriel.observe(JOB, 'field'); print(w.schema, w.part(0).cast('d')[0])"))
                    .isEqualTo("3 2.5\n");
            assertThat(run("oriel.observe(JOB, 'field').part(-1)")).contains("OrielError", "ranks 0 to 0, not -1");
            assertThat(run("oriel.observe(JOB, 'map')")).contains("OrielError", "a map");
            assertThat(run("oriel.observe(JOB, 'dynamic')")).contains("OrielError", "lies elsewhere");
            assertThat(run("oriel.observe(JOB, 'other')")).contains("OrielError", "has no window 'other'");
            assertThat(run("oriel.observe('../x', 'field')")).contains("OrielError", "There is no job");
        }
    }

    @Test
    void aTruncatedForeignOrNewerFileIsRefusedWithTheReason() throws IOException {
        try (Communicator comm = Communicator.open("shop", 0, 1, options.withPersistence(true))) {
            Window.open(comm, "stock", 64, 1).close();
        }
        byte[] whole = Files.readAllBytes(base.resolve("shop.oriel/named-stock"));
        for (int length : new int[] {0, 5, 100, 270, 4096}) {
            assertThat(observe(whole, bytes -> Arrays.copyOf(bytes, length))).contains("truncated to " + length);
        }
        assertThat(observe(whole, bytes -> with(bytes, 0, 'X'))).contains("does not begin with ORIELWIN");
        assertThat(observe(whole, bytes -> with(bytes, 8, 9))).contains("layout version is 9");
        assertThat(observe(whole, bytes -> with(bytes, 15, -1))).contains("claims -");
        assertThat(observe(whole, bytes -> with(bytes, 263, -1))).contains("part 0 claims");
    }

    private static byte[] with(byte[] bytes, int offset, int value) {
        bytes[offset] = (byte) value;
        return bytes;
    }

    private String observe(byte[] whole, UnaryOperator<byte[]> damage) throws IOException {
        Files.write(base.resolve("shop.oriel/named-stock"), damage.apply(whole.clone()));
        return run("oriel.observe('shop', 'stock')");
    }
}
