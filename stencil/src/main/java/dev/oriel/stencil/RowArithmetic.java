package dev.oriel.stencil;

/**
 * Each operation as a loop of its own over arrays. They are so small that the JIT compiles them within milliseconds,
 * and so simple that it vectorises most of them by itself.
 *
 * <p>Floats are held as doubles. A double has more than twice a float's digits, so for the four basic operations and
 * the square root, rounding its result to a float gives the float's own result.
 */
final class RowArithmetic {
    private RowArithmetic() {}

    /** Computes a row from those of its operands, of which it may be one. */
    static void compute(Operation operation, double[] to, double[][] from, int cells, boolean floats) {
        switch (operation) {
            case ADD -> add(to, from[0], from[1], cells);
            case SUB -> sub(to, from[0], from[1], cells);
            case MUL -> mul(to, from[0], from[1], cells);
            case DIV -> div(to, from[0], from[1], cells);
            case MIN -> min(to, from[0], from[1], cells);
            case MAX -> max(to, from[0], from[1], cells);
            case ABS -> abs(to, from[0], cells);
            case SQRT -> sqrt(to, from[0], cells);
            case FMA -> fma(to, from[0], from[1], from[2], cells, floats);
            default -> choose(operation, to, from, cells);
        }
        if (floats) {
            roundToFloats(to, to, cells);
        }
    }

    private static void add(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = a[i] + b[i];
        }
    }

    private static void sub(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = a[i] - b[i];
        }
    }

    private static void mul(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = a[i] * b[i];
        }
    }

    private static void div(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = a[i] / b[i];
        }
    }

    private static void min(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = Math.min(a[i], b[i]);
        }
    }

    private static void max(double[] to, double[] a, double[] b, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = Math.max(a[i], b[i]);
        }
    }

    private static void abs(double[] to, double[] a, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = Math.abs(a[i]);
        }
    }

    private static void sqrt(double[] to, double[] a, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = Math.sqrt(a[i]);
        }
    }

    private static void roundToFloats(double[] to, double[] a, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = (float) a[i];
        }
    }

    private static void fma(double[] to, double[] a, double[] b, double[] c, int cells, boolean floats) {
        for (int i = 0; i < cells; i++) {
            to[i] = floats ? Math.fma((float) a[i], (float) b[i], (float) c[i]) : Math.fma(a[i], b[i], c[i]);
        }
    }

    private static void choose(Operation choice, double[] to, double[][] from, int cells) {
        boolean ifLess = choice != Operation.CHOOSE_EQ;
        boolean ifEqual = choice != Operation.CHOOSE_LT;
        double[] left = from[0];
        double[] right = from[1];
        for (int i = 0; i < cells; i++) {
            to[i] = from[(ifLess && left[i] < right[i]) || (ifEqual && left[i] == right[i]) ? 2 : 3][i];
        }
    }
}
