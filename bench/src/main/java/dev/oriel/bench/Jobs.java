package dev.oriel.bench;

import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.jmh.BenchmarkJob;
import java.util.HashMap;
import java.util.Map;

/**
 * The jobs of the mixed workload, which outlive a JMH trial so that their other ranks have a past too. They are
 * static because JMH builds the benchmark's state, and can hand it only strings.
 */
final class Jobs {
    private record Shape(int ranks, boolean pinned) {}

    private static final Map<Shape, BenchmarkJob> RUNNING = new HashMap<>();

    private Jobs() {}

    static BenchmarkJob start(Cast cast, int ranks) {
        return cast == Cast.CROWD ? BenchmarkJob.unpinned(ranks) : BenchmarkJob.pinned(ranks);
    }

    static synchronized BenchmarkJob shared(Cast cast, int ranks) {
        Shape shape = new Shape(ranks, cast != Cast.CROWD);
        BenchmarkJob job = RUNNING.get(shape);
        if (job == null) {
            // Sleeping ranks still wake now and then to look for deaths, and a crowd of them would be felt.
            dismissCrowds();
            job = start(cast, ranks);
            RUNNING.put(shape, job);
        }
        return job;
    }

    static synchronized void dismissCrowds() {
        RUNNING.entrySet().removeIf(entry -> {
            if (!entry.getKey().pinned()) {
                entry.getValue().close();
            }
            return !entry.getKey().pinned();
        });
    }

    static synchronized void closeAll() {
        try {
            RUNNING.values().forEach(BenchmarkJob::close);
        } finally {
            RUNNING.clear();
        }
    }
}
