package dev.oriel.array;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InliningTest {
    /** The rows are so long that C2 compiles the method during its first loop. */
    static final class TwoLoops {
        private TwoLoops() {}

        static void main() {
            sweep(ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, Shape.of(40, 20_000)));
        }

        private static void sweep(ShapedArray u) {
            for (long i = 0; i < 40; i++) {
                for (long j = 0; j < 20_000; j++) {
                    u.setDouble(i, j, u.getDouble(i, j) + 1);
                }
            }
            for (long i = 0; i < 40; i++) {
                for (long j = 0; j < 20_000; j++) {
                    u.setDouble(i, j, u.getDouble(i, j) * 2);
                }
            }
        }
    }

    @Test
    void aRankInlinesAccessorsInLoopsThatHaveNotRunYet() throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Launcher launcher = Launcher.of(TwoLoops.class.getName())
                .environment("ORIEL_DIR", Suite.directory().toString())
                .jvmOptions("-Xbatch", "-XX:-TieredCompilation", "-XX:+UnlockDiagnosticVMOptions")
                .jvmOptions("-XX:CompileCommand=PrintInlining,*TwoLoops::sweep")
                .timeout(Duration.ofMinutes(2), _ -> {})
                .output(out, out);
        try (RunningJob job = launcher.start(1)) {
            assertThat(job.await()).as("exit code after %s", out).isZero();
        }
        assertThat(out.toString(UTF_8)
                        .lines()
                        .filter(line -> line.matches(".*@ \\d+ +\\S+ShapedArray::[gs]etDouble .*")))
                .hasSizeGreaterThanOrEqualTo(4)
                .noneMatch(line -> line.contains("failed to inline"));
    }
}
