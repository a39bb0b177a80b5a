package dev.oriel.examples.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.examples.Examples;
import dev.oriel.examples.UsageException;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowRoundPlateTest {
    @TempDir
    private Path folder;

    private String run(int ranks, int steps, String name) throws Exception {
        return Examples.output(
                "flow",
                ranks,
                "--rows=33",
                "--steps=" + steps,
                "--checkpoints=" + folder.resolve(name),
                "--image=" + folder.resolve(name + ".png"));
    }

    @Test
    void aRunThatRestartsOnOtherRanksEndsWithTheSameBits() throws Exception {
        assertThat(run(1, 40, "at once")).contains("from step 0 to 40", "The mass is conserved");
        run(2, 15, "in two");
        Path unfinished = Files.createDirectory(folder.resolve("in two/step-30"));
        Files.copy(folder.resolve("in two/step-15/f0.npy"), unfinished.resolve("f0.npy"));
        assertThat(run(5, 25, "in two")).contains("from step 15 to 40", "The mass is conserved");

        for (int q = 0; q < Flow.X.length; q++) {
            String file = "/step-40/f" + q + ".npy";
            assertThat(folder.resolve("in two" + file)).hasSameBinaryContentAs(folder.resolve("at once" + file));
        }
        BufferedImage image = ImageIO.read(folder.resolve("in two.png").toFile());
        assertThat(new int[] {image.getHeight(), image.getWidth()}).containsExactly(33, 99);
        assertThat(image.getRGB(20, 16)).as("behind the plate").isNotEqualTo(image.getRGB(70, 2));
    }

    @ParameterizedTest
    @ValueSource(doubles = {999.999, Double.NaN})
    void theCheckSeesLostFluid(double mass) {
        assertThatThrownBy(() -> FlowRoundPlate.checkedDrift(mass, 1000)).hasMessageContaining("The mass is");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--rows=16", "--checkpoints=/dev/null", "--image=/"})
    void aBadOptionIsRefusedBeforeAnyRankStarts(String option) {
        assertThatThrownBy(() -> Examples.run("flow", 17, option))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll(option.split("="));
    }

    @Test
    void theSolverFitsInAHundredLines() throws Exception {
        assertThat(Files.readAllLines(Path.of("src/main/java/dev/oriel/examples/flow/Flow.java")))
                .hasSizeLessThanOrEqualTo(100);
    }
}
