package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.array.ShapedArray;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Draws a field as a PNG, a pixel for each cell, in bands of equal temperature. */
final class HeatMap {
    /** From cold to hot. */
    private static final int[] COLOURS = {0x05051e, 0x32146e, 0x9b2873, 0xe6553c, 0xfaaa28, 0xfffac8};

    private static final int BANDS = 32;

    private HeatMap() {}

    static void write(ShapedArray field, Path file) throws IOException {
        double hottest = Double.MIN_VALUE;
        for (long cell = 0; cell < field.shape().size(); cell++) {
            hottest = Math.max(hottest, field.memory().getAtIndex(JAVA_DOUBLE, cell));
        }
        BufferedImage image = new BufferedImage(
                (int) field.shape().extent(1), (int) field.shape().extent(0), BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < image.getHeight(); y++) {
            for (int x = 0; x < image.getWidth(); x++) {
                image.setRGB(x, y, colour(Math.floor(field.getDouble(y, x) / hottest * BANDS) / BANDS));
            }
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            ImageIO.write(image, "png", out);
        }
    }

    private static int colour(double heat) {
        double position = heat * (COLOURS.length - 1);
        int below = Math.min((int) position, COLOURS.length - 2);
        int rgb = 0;
        for (int shift = 0; shift <= 16; shift += Byte.SIZE) {
            int from = (COLOURS[below] >> shift) & 0xff;
            int to = (COLOURS[below + 1] >> shift) & 0xff;
            rgb |= (int) (from + (to - from) * (position - below)) << shift;
        }
        return rgb;
    }
}
