package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.examples.Options;
import dev.oriel.examples.UsageException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The problem: a warm plate with a spiral of hot spots, whose rim is held at 0. */
record Plate(int rows, int columns, int steps) {
    private static final int MAX_EXTENT = 16_384;
    private static final int SPOTS = 34;
    private static final double GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

    static Plate from(Options options) {
        String grid = Objects.requireNonNullElse(
                options.text("--grid", "SIZE", "Cells: N for a square, or ROWSxCOLUMNS (default: 512)"), "512");
        Matcher extents =
                Pattern.compile("([1-9]\\d{0,8})(?:x([1-9]\\d{0,8}))?").matcher(grid);
        if (extents.matches()) {
            int rows = Integer.parseInt(extents.group(1));
            int columns = extents.group(2) == null ? rows : Integer.parseInt(extents.group(2));
            if (Math.max(rows, columns) <= MAX_EXTENT) {
                return new Plate(rows, columns, options.integer("--steps", 3000, 1, Integer.MAX_VALUE, "Time steps"));
            }
        }
        throw new UsageException(
                "--grid is '" + grid + "', but must be N or ROWSxCOLUMNS, each from 1 to " + MAX_EXTENT);
    }

    boolean hasTilesFor(int ranks) {
        return IntStream.rangeClosed(1, rows).anyMatch(down -> ranks % down == 0 && ranks / down <= columns);
    }

    /** Returns the bounds of a field that holds a tile and one more cell on every side. */
    static Shape withHalo(Shape tile) {
        return Shape.between(
                new long[] {tile.lower(0) - 1, tile.lower(1) - 1}, new long[] {tile.upper(0) + 1, tile.upper(1) + 1});
    }

    /** Sets a tile's starting temperatures. No two neighbours are equal, so a cell that goes astray shows. */
    void heat(ShapedArray field, Shape tile) {
        for (long i = tile.lower(0); i <= tile.upper(0); i++) {
            for (long j = tile.lower(1); j <= tile.upper(1); j++) {
                field.setDouble(i, j, 10 + (double) i / rows + Math.sqrt((double) j / columns));
            }
        }
        for (int spot = 0; spot < SPOTS; spot++) {
            double distance = 0.42 * Math.sqrt((double) spot / SPOTS);
            double row = rows * (0.5 + distance * StrictMath.sin(spot * GOLDEN_ANGLE));
            double column = columns * (0.5 + distance * StrictMath.cos(spot * GOLDEN_ANGLE));
            long reach = 1L + Math.min(rows, columns) / 80;
            addSpot(field, tile, (long) row, (long) column, reach, 1000 - 18 * spot);
        }
    }

    private static void addSpot(ShapedArray field, Shape tile, long row, long column, long reach, double heat) {
        for (long i = Math.max(row - reach, tile.lower(0)); i <= Math.min(row + reach, tile.upper(0)); i++) {
            for (long j = Math.max(column - reach, tile.lower(1)); j <= Math.min(column + reach, tile.upper(1)); j++) {
                field.setDouble(i, j, field.getDouble(i, j) + heat);
            }
        }
    }

    /** Solves the whole problem in this process, with no exchange and no stencil. */
    ShapedArray solveAlone() {
        Shape whole = Shape.of(rows, columns);
        Shape shape = withHalo(whole);
        double[][] cells = new double[2][(int) shape.size()];
        heat(ShapedArray.of(MemorySegment.ofArray(cells[0]), JAVA_DOUBLE, shape), whole);
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < rows; i++) {
                int start = (int) shape.offset(i, 0);
                TimeStep.byHand(cells[step % 2], cells[1 - step % 2], start, start + columns, columns + 2);
            }
        }
        return ShapedArray.of(MemorySegment.ofArray(cells[steps % 2]), JAVA_DOUBLE, shape);
    }

    /** Throws unless a tile has exactly the bits that {@link #solveAlone} gave. */
    static void check(ShapedArray field, Shape tile, ShapedArray expected) {
        for (long i = tile.lower(0); i <= tile.upper(0); i++) {
            for (long j = tile.lower(1); j <= tile.upper(1); j++) {
                if (Double.doubleToRawLongBits(field.getDouble(i, j))
                        != Double.doubleToRawLongBits(expected.getDouble(i, j))) {
                    throw new IllegalStateException("Cell (" + i + ", " + j + ") is " + field.getDouble(i, j) + ", but "
                            + expected.getDouble(i, j) + " in a one-process run");
                }
            }
        }
    }

    void reportMatch() {
        System.out.printf("All %,d cells match a one-process run bit for bit%n", (long) rows * columns);
    }
}
