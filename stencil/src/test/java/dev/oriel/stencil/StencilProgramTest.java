package dev.oriel.stencil;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The 3-D stencil that opens the manual's page on halos. */
class StencilProgramTest {
    private static final int EXTENT = 30;
    private static final int STEPS = 100;

    @Test
    void fitsInFortyLinesAndGivesTheSerialAnswer(@TempDir Path folder) throws Exception {
        String program = Files.readString(Path.of("../docs/halo.md")).split("```(java)?\n", -1)[1];
        assertThat(program.lines()).hasSizeLessThanOrEqualTo(40);

        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Launcher launcher = Launcher.of(Files.writeString(folder.resolve("Diffusion.java"), program)
                        .toString())
                .environment("ORIEL_DIR", Suite.directory().toString())
                .timeout(Duration.ofMinutes(2), _ -> {})
                .output(out, out);
        try (RunningJob job = launcher.start(4)) {
            assertThat(job.await()).as("exit code after %s", out).isZero();
        }
        assertThat(out.toString(UTF_8)).isEqualTo("at the origin: " + serialAnswer() + "\n");
    }

    private static double serialAnswer() {
        double[] now = new double[EXTENT * EXTENT * EXTENT];
        now[0] = 1e6;
        for (int step = 0; step < STEPS; step++) {
            double[] next = new double[now.length];
            for (int cell = 0; cell < now.length; cell++) {
                for (int stride = EXTENT * EXTENT; stride > 0; stride /= EXTENT) {
                    int index = cell / stride % EXTENT;
                    next[cell] += now[cell + (Math.floorMod(index - 1, EXTENT) - index) * stride];
                    next[cell] += now[cell + (Math.floorMod(index + 1, EXTENT) - index) * stride];
                }
                next[cell] /= 6;
            }
            now = next;
        }
        return now[0];
    }
}
