package dev.oriel.bench.workloads;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.jmh.Workload;
import java.lang.foreign.Arena;

/** A nine-point star and a second sweep in one method, which is as much as the JIT is willing to inline, or more. */
public final class HandWrittenLoops {
    private static final int ROWS = 1000;
    private static final int COLUMNS = 2000;

    private HandWrittenLoops() {}

    public static Workload accessors() {
        ShapedArray u = ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, Shape.of(ROWS, COLUMNS));
        ShapedArray v = ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, u.shape());
        return steps -> {
            for (int step = 0; step < steps; step++) {
                sweep(u, v, ROWS, COLUMNS);
            }
        };
    }

    public static Workload arrays() {
        double[] u = new double[ROWS * COLUMNS];
        double[] v = new double[u.length];
        return steps -> {
            for (int step = 0; step < steps; step++) {
                sweep(u, v, ROWS, COLUMNS);
            }
        };
    }

    private static void sweep(ShapedArray u, ShapedArray v, long rows, long columns) {
        for (long i = 2; i < rows - 2; i++) {
            for (long j = 2; j < columns - 2; j++) {
                double near =
                        u.getDouble(i + 1, j) - u.getDouble(i - 1, j) + u.getDouble(i, j + 1) - u.getDouble(i, j - 1);
                double far =
                        u.getDouble(i + 2, j) - u.getDouble(i - 2, j) + u.getDouble(i, j + 2) - u.getDouble(i, j - 2);
                v.setDouble(i, j, v.getDouble(i, j) + 0.25 * near + 0.125 * far);
            }
        }
        for (long i = 0; i < rows; i++) {
            for (long j = 0; j < columns; j++) {
                u.setDouble(i, j, u.getDouble(i, j) + 1);
            }
        }
    }

    private static void sweep(double[] u, double[] v, int rows, int columns) {
        for (int i = 2; i < rows - 2; i++) {
            for (int j = 2; j < columns - 2; j++) {
                int c = i * columns + j;
                double near = u[c + columns] - u[c - columns] + u[c + 1] - u[c - 1];
                double far = u[c + 2 * columns] - u[c - 2 * columns] + u[c + 2] - u[c - 2];
                v[c] = v[c] + 0.25 * near + 0.125 * far;
            }
        }
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                u[i * columns + j] += 1;
            }
        }
    }
}
