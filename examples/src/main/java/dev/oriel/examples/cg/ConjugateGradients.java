package dev.oriel.examples.cg;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.halo.Ghosts;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Solves a sparse system whose solution is known, and compares the two. Each rank has a block of the rows. */
public final class ConjugateGradients implements Example {
    private static final double RESIDUAL_TOLERANCE = 1e-12;
    private static final double ERROR_TOLERANCE = 1e-6;

    private final int order;
    private final int mostIterations;

    public ConjugateGradients(Options options) {
        order = options.integer("--unknowns", 200_000, 1, 20_000_000, "The size of the system");
        mostIterations = options.integer("--iterations", 2000, 1, 1_000_000, "The most iterations to make");
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world()) {
            long first = (long) order * world.rank() / world.size();
            int rows = (int) (order * (world.rank() + 1L) / world.size() - first);
            SparseMatrix matrix = new SparseMatrix(order, first, rows);
            long[] wanted = matrix.remoteColumns();
            try (Ghosts ghosts = Ghosts.create(world, rows, wanted, JAVA_DOUBLE)) {
                double[] solution = new double[rows + wanted.length];
                Arrays.setAll(solution, i -> 2 + Math.sin((double) (i < rows ? first + i : wanted[i - rows])));
                double[] rightSide = new double[rows];
                matrix.multiply(solution, rightSide); // without an exchange, so that a faulty one cannot cancel out
                check(world, solve(world, matrix, ghosts, rightSide, solution.length), solution);
            }
        }
    }

    private double[] solve(Communicator world, SparseMatrix matrix, Ghosts ghosts, double[] rightSide, int entries) {
        long startNanos = System.nanoTime();
        int rows = rightSide.length;
        double[] x = new double[rows];
        double[] residual = rightSide.clone();
        double[] direction = Arrays.copyOf(residual, entries);
        MemorySegment exchanged = MemorySegment.ofArray(direction);
        double[] product = new double[rows];
        double squared = dot(world, residual, residual);
        double goal = squared * RESIDUAL_TOLERANCE * RESIDUAL_TOLERANCE;
        int iterations = 0;
        for (; squared > goal && iterations < mostIterations; iterations++) {
            ghosts.exchange(exchanged);
            matrix.multiply(direction, product);
            double length = squared / dot(world, product, direction);
            for (int i = 0; i < rows; i++) {
                x[i] += length * direction[i];
                residual[i] -= length * product[i];
            }
            double before = squared;
            squared = dot(world, residual, residual);
            for (int i = 0; i < rows; i++) {
                direction[i] = residual[i] + squared / before * direction[i];
            }
        }
        if (world.rank() == 0) {
            System.out.printf(
                    "Conjugate gradients: %,d unknowns; ranks: %d; %,d iterations in %,.0f ms%n",
                    order, world.size(), iterations, (System.nanoTime() - startNanos) / 1e6);
        }
        return x;
    }

    /** The second vector may have ghosts, which are left out. */
    private static double dot(Communicator world, double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return world.allReduceDouble(sum, Op.SUM);
    }

    private static void check(Communicator world, double[] found, double[] solution) {
        double error = 0;
        for (int i = 0; i < found.length; i++) {
            error = Math.max(error, Math.abs(found[i] - solution[i]));
        }
        if (Double.isNaN(error) || error > ERROR_TOLERANCE) {
            throw new IllegalStateException("An unknown of rank " + world.rank() + " is wrong by " + error);
        }
        double greatest = world.allReduceDouble(error, Op.MAX);
        if (world.rank() == 0) {
            System.out.printf("Every unknown is within %.1e of the known solution%n", greatest);
        }
    }
}
