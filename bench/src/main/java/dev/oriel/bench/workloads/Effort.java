package dev.oriel.bench.workloads;

import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.bench.workloads.Row.Section;

/** How long a row is measured: in each round, a warm-up and then some samples. */
public record Effort(int rounds, int warmUpMillis, int samples, int sampleMillis) {
    public static Effort of(Row row, boolean thorough) {
        if (row.cast() == Cast.CROWD) {
            // Ranks take turns on the cores, so a sample has to span many time slices, and all have code to compile.
            return new Effort(1, (thorough ? 150 : 100) * row.ranks(), thorough ? 7 : 5, 60);
        }
        if (row.section() == Section.MAIN) {
            return thorough ? new Effort(3, 300, 15, 30) : new Effort(1, 300, 11, 20);
        }
        return thorough ? new Effort(1, 100, 5, 15) : new Effort(1, 50, 3, 10);
    }
}
