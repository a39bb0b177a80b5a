package dev.oriel.examples;

import java.util.function.IntConsumer;

/** Runs the time steps, and reports on each tenth of them. */
public final class Progress {
    private static final int STAGES = 10;

    private Progress() {}

    /** Calls {@code step} with each step's number, and prints the times if {@code reports}. */
    public static void run(int steps, boolean reports, IntConsumer step) {
        int stages = Math.min(STAGES, steps);
        double totalMicros = 0;
        double bestMicros = Double.POSITIVE_INFINITY;
        int done = 0;
        for (int stage = 1; stage <= stages; stage++) {
            int count = (int) ((long) steps * stage / stages) - done;
            long startNs = System.nanoTime();
            for (int i = 0; i < count; i++) {
                step.accept(done++);
            }
            double micros = (System.nanoTime() - startNs) / 1e3;
            totalMicros += micros;
            bestMicros = Math.min(bestMicros, micros / count);
            if (reports) {
                String bar = "#".repeat(stage) + ".".repeat(stages - stage);
                System.out.printf("  [%s] step %,7d  %,10.1f us per step%n", bar, done, micros / count);
            }
        }
        if (reports) {
            System.out.printf(
                    "Time per step: %,.1f us in the fastest stage, %,.1f us overall, with the JIT's warm-up%n",
                    bestMicros, totalMicros / steps);
        }
    }
}
