package dev.oriel.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.array.ShapedArray;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import javax.imageio.ImageIO;

/** A PNG file that shows a field: a pixel for each cell, in bands of equal value. */
public final class Picture {
    /** From 0 to the greatest value. */
    private static final int[] COLOURS = {0x05051e, 0x32146e, 0x9b2873, 0xe6553c, 0xfaaa28, 0xfffac8};

    private static final int BANDS = 32;

    private final Path file;

    private Picture(Path file) {
        this.file = file.toAbsolutePath();
    }

    /** Returns the picture that the option {@code --image} names. */
    public static Picture from(Options options, String fallback) {
        String name = options.text("--image", "FILE", "Where the PNG goes (default: " + fallback + ")");
        return new Picture(Path.of(Objects.requireNonNullElse(name, fallback)));
    }

    /** Throws a {@link UsageException} now if {@link #draw} would fail after all the work. */
    public void checkWritable() {
        Path folder = file.getParent();
        boolean canCreate = folder != null && Files.isDirectory(folder) && Files.isWritable(folder);
        if (Files.exists(file) ? Files.isDirectory(file) || !Files.isWritable(file) : !canCreate) {
            throw new UsageException("The image cannot be written to '" + file + "'; name another file with --image");
        }
    }

    /** Writes the file. The field holds doubles that are not negative, and its indices start at 0. */
    public void draw(ShapedArray field) throws IOException {
        double greatest = Double.MIN_VALUE;
        for (long cell = 0; cell < field.shape().size(); cell++) {
            greatest = Math.max(greatest, field.memory().getAtIndex(JAVA_DOUBLE, cell));
        }
        BufferedImage image = new BufferedImage(
                (int) field.shape().extent(1), (int) field.shape().extent(0), BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < image.getHeight(); y++) {
            for (int x = 0; x < image.getWidth(); x++) {
                image.setRGB(x, y, colour(Math.floor(field.getDouble(y, x) / greatest * BANDS) / BANDS));
            }
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            ImageIO.write(image, "png", out);
        }
        IO.println("Wrote " + file);
    }

    private static int colour(double level) {
        double position = level * (COLOURS.length - 1);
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
