package dev.oriel.examples.matrix;

import dev.oriel.Communicator;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/**
 * Computes C = A B on {@link GlobalArray}s. A task is one product of two tiles: a rank draws it from the
 * {@link WorkCounter}, gets the tiles, and accumulates the result into C, perhaps while another rank does the same.
 */
public final class MatrixProduct implements Example {
    private final int size;
    private final int tileSize;
    private final int tiles;

    public MatrixProduct(Options options) {
        size = options.integer("--size", 600, 1, 20_000, "Rows and columns of each matrix");
        tileSize = options.integer("--tile", 64, 1, 2_048, "Rows and columns of a tile");
        tiles = Math.ceilDiv(size, tileSize);
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world();
                GlobalArray a = new GlobalArray(world, size, size);
                GlobalArray b = new GlobalArray(world, size, size);
                GlobalArray c = new GlobalArray(world, size, size);
                WorkCounter counter = new WorkCounter(world)) {
            fill(world, a, MatrixProduct::elementOfA);
            fill(world, b, MatrixProduct::elementOfB);

            long startNs = System.nanoTime();
            long tasks = multiply(a, b, c, counter);
            c.sync();
            double seconds = (System.nanoTime() - startNs) / 1e9;

            check(world, c);
            long[] tasksByRank = world.allGatherLong(tasks);
            if (world.rank() == 0) {
                System.out.printf(
                        "%d tasks, by rank %s%n", Arrays.stream(tasksByRank).sum(), Arrays.toString(tasksByRank));
                System.out.printf("The %d x %d product took %.3f s, and every element is right%n", size, size, seconds);
            }
        }
    }

    /** Small whole numbers keep every sum exact, in whatever order the ranks add. */
    private static int elementOfA(int row, int column) {
        return (3 * row + 7 * column) % 19 - 9;
    }

    private static int elementOfB(int row, int column) {
        return (5 * row + 2 * column) % 23 - 11;
    }

    /** The ranks take the rows in turn, whoever holds them. */
    private void fill(Communicator world, GlobalArray array, IntBinaryOperator formula) {
        double[] values = new double[size];
        for (int row = world.rank(); row < size; row += world.size()) {
            for (int column = 0; column < size; column++) {
                values[column] = formula.applyAsInt(row, column);
            }
            array.put(new Patch(row, 0, 1, size), values);
        }
        array.sync();
    }

    /** Works until no task is left, and returns how many this rank has done. */
    private long multiply(GlobalArray a, GlobalArray b, GlobalArray c, WorkCounter counter) {
        double[] left = new double[tileSize * tileSize];
        double[] right = new double[left.length];
        double[] product = new double[left.length];
        long done = 0;
        for (long task = counter.next(); task < (long) tiles * tiles * tiles; task = counter.next(), done++) {
            int i = (int) (task / tiles / tiles);
            int j = (int) (task / tiles % tiles);
            int k = (int) (task % tiles);
            a.get(tile(i, k), left);
            b.get(tile(k, j), right);
            multiplyTiles(left, right, product, width(i), width(k), width(j));
            c.accumulate(tile(i, j), product);
        }
        return done;
    }

    private static void multiplyTiles(
            double[] left, double[] right, double[] product, int rows, int inner, int columns) {
        Arrays.fill(product, 0);
        for (int row = 0; row < rows; row++) {
            for (int k = 0; k < inner; k++) {
                double factor = left[row * inner + k];
                for (int column = 0; column < columns; column++) {
                    product[row * columns + column] += factor * right[k * columns + column];
                }
            }
        }
    }

    private Patch tile(int down, int across) {
        return new Patch(down * tileSize, across * tileSize, width(down), width(across));
    }

    /** The last tile of a row or column may be narrower. */
    private int width(int index) {
        return Math.min(tileSize, size - index * tileSize);
    }

    private void check(Communicator world, GlobalArray c) {
        double[] values = new double[size];
        for (int row = world.rank(); row < size; row += world.size()) {
            c.get(new Patch(row, 0, 1, size), values);
            for (int column = 0; column < size; column++) {
                int expected = 0;
                for (int k = 0; k < size; k++) {
                    expected += elementOfA(row, k) * elementOfB(k, column);
                }
                if (values[column] != expected) {
                    throw new IllegalStateException(
                            "C[" + row + "][" + column + "] is " + values[column] + ", not " + expected);
                }
            }
        }
    }
}
