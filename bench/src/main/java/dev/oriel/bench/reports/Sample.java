package dev.oriel.bench.reports;

/**
 * One timed stretch of steps. What was not measured is NaN.
 *
 * @param nanos the time of a step
 * @param lineBefore a cache line's round trip just before the sample
 */
public record Sample(
        double nanos, double lineBefore, double lineAfter, double allocatedBytes, double p50, double p99, double p999) {
    /** The host's states differ about fourfold, and readings within one state by far less than this. */
    private static final double SAME_STATE = 1.5;

    public static Sample of(double nanos, double lineBefore, double lineAfter) {
        return new Sample(nanos, lineBefore, lineAfter, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
    }

    /** Returns a sample of one step, which began at that {@link System#nanoTime} and has just ended. */
    public static Sample since(long startNanos) {
        return once((double) (System.nanoTime() - startNanos));
    }

    /** Returns a sample of one step that took so long. */
    public static Sample once(double nanos) {
        return of(nanos, Double.NaN, Double.NaN);
    }

    /** Returns whether a cache line took about this long both before and after the sample. */
    boolean takenAt(double lineNanos) {
        return alike(lineBefore, lineNanos) && alike(lineAfter, lineNanos);
    }

    private static boolean alike(double a, double b) {
        return Math.max(a, b) <= SAME_STATE * Math.min(a, b);
    }
}
