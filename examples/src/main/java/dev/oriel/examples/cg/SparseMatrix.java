package dev.oriel.examples.cg;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * One rank's rows of a symmetric, positive definite matrix, in compressed sparse row form: the Laplacian of an
 * irregular graph, with a little added to the diagonal.
 *
 * <p>Its columns are numbered as {@link dev.oriel.halo.Ghosts} lays a vector out: the rank's own entries come first,
 * and then those of {@link #remoteColumns}.
 */
final class SparseMatrix {
    /** A vertex may be linked to those that lie this far from it, either way. */
    private static final int[] DISTANCES = {1, 2, 17, 290, 4913};

    private static final double SHIFT = 0.01;

    private final long firstRow;
    private final int rows;
    private final long[] remoteColumns;
    private final int[] rowStarts;
    private final int[] columns;
    private final double[] values;

    SparseMatrix(long order, long firstRow, int rows) {
        this.firstRow = firstRow;
        this.rows = rows;
        rowStarts = new int[rows + 1];
        long[] global = new long[rows * (1 + 2 * DISTANCES.length)];
        values = new double[global.length];
        int count = 0;
        for (int row = 0; row < rows; row++) {
            long vertex = firstRow + row;
            int diagonal = count++;
            global[diagonal] = vertex;
            values[diagonal] = SHIFT;
            for (int link = 0; link < 2 * DISTANCES.length; link++) {
                long other = vertex + (link % 2 == 0 ? DISTANCES[link / 2] : -DISTANCES[link / 2]);
                double weight = other >= 0 && other < order ? weight(vertex, other) : 0;
                if (weight > 0) {
                    global[count] = other;
                    values[count++] = -weight;
                    values[diagonal] += weight;
                }
            }
            rowStarts[row + 1] = count;
        }
        remoteColumns = LongStream.of(global)
                .limit(count)
                .filter(this::isRemote)
                .distinct()
                .sorted()
                .toArray();
        columns = LongStream.of(global).limit(count).mapToInt(this::localColumn).toArray();
    }

    /** Both ends of a link compute the same weight. A third of the links are missing. */
    private static double weight(long a, long b) {
        return new SplittableRandom(Math.min(a, b) << Integer.SIZE | Math.max(a, b)).nextDouble(-0.5, 1);
    }

    private boolean isRemote(long column) {
        return column < firstRow || column >= firstRow + rows;
    }

    private int localColumn(long column) {
        return isRemote(column) ? rows + Arrays.binarySearch(remoteColumns, column) : (int) (column - firstRow);
    }

    /** Returns the global numbers of the other ranks' entries that these rows need. */
    long[] remoteColumns() {
        return remoteColumns.clone();
    }

    /** Multiplies by a vector whose ghosts are filled. */
    void multiply(double[] vector, double[] product) {
        for (int row = 0; row < rows; row++) {
            double sum = 0;
            for (int entry = rowStarts[row]; entry < rowStarts[row + 1]; entry++) {
                sum += values[entry] * vector[columns[entry]];
            }
            product[row] = sum;
        }
    }
}
