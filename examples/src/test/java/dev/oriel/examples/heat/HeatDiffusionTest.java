package dev.oriel.examples.heat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.examples.UsageException;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeatDiffusionTest {
    @TempDir
    private Path folder;

    private void assertSolvedAndDrawn(int ranks, String sync) throws Exception {
        Path file = folder.resolve("my plate.png");
        assertThat(Examples.output("halo", ranks, "--grid=37x43", "--steps=51", "--sync=" + sync, "--image=" + file))
                .contains("[##########]", "Time per step", "All 1,591 cells match");
        BufferedImage image = ImageIO.read(file.toFile());
        assertThat(new int[] {image.getHeight(), image.getWidth()}).containsExactly(37, 43);
        assertThat(image.getRGB(21, 18)).isNotEqualTo(image.getRGB(0, 0));
    }

    @WithOneTwoAndFiveRanks
    void theLibraryGivesTheBitsOfOneProcess(int ranks) throws Exception {
        assertSolvedAndDrawn(ranks, "library");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fence", "pscw", "lock"})
    void soDoPutsOfRowsAndColumns(String sync) throws Exception {
        assertSolvedAndDrawn(4, sync);
    }

    @ParameterizedTest
    @ValueSource(strings = {"halo", "hybrid"})
    void aGridThatIsTooSmallForTheRanksIsRefused(String example) {
        assertThatThrownBy(() -> Examples.run(example, 5, "--grid=4"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("--grid");
    }

    @Test
    void theCheckSeesOneBit() {
        Plate plate = new Plate(5, 5, 3);
        ShapedArray spoiled = plate.solveAlone();
        spoiled.setDouble(4, 2, Math.nextUp(spoiled.getDouble(4, 2)));
        assertThatThrownBy(() -> Plate.check(spoiled, Shape.of(5, 5), plate.solveAlone()))
                .hasMessageContaining("Cell (4, 2)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--grid=0", "--grid=3x", "--grid=20000", "--image=/", "--image=/no/such/folder/a.png"})
    void aBadGridOrImageIsRefusedBeforeAnyRankStarts(String option) {
        assertThatThrownBy(() -> Examples.run("halo", 2, option))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll(option.split("="));
    }
}
