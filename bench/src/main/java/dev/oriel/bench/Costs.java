package dev.oriel.bench;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.Window;
import dev.oriel.bench.peers.Programs;
import dev.oriel.bench.reports.Figure;
import dev.oriel.bench.reports.Report.Footprint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** What a job costs before it does any work. */
final class Costs {
    static final String MEMORY = "scaling/memory";
    static final String START = "scaling/start";

    private static final int STARTS = 7;

    private Costs() {}

    /** Counts the pages that the job's files really take. The ranks are threads, which need the same as processes. */
    static Footprint controlMemory(int size) throws IOException {
        Path folder = Files.createTempDirectory(Path.of("/dev/shm"), "oriel-bench");
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<CompletableFuture<Footprint>> ranks = IntStream.range(0, size)
                    .mapToObj(rank -> CompletableFuture.supplyAsync(() -> footprint(folder, rank, size), threads))
                    .toList();
            return ranks.getFirst().join();
        } finally {
            Programs.deleteTree(folder);
        }
    }

    private static Footprint footprint(Path folder, int rank, int size) {
        JobOptions options = JobOptions.defaults().withDirectory(folder);
        try (Communicator comm = Communicator.join("footprint", rank, size, options)) {
            long job = usage(comm, folder);
            try (Window window = Window.open(comm, "empty", 0, 1)) {
                return new Footprint(size, job, usage(comm, folder) - job);
            }
        }
    }

    private static long usage(Communicator comm, Path folder) {
        comm.barrier();
        try {
            String kibibytes = comm.rank() == 0 ? Programs.output("du", "-sk", folder.toString()) : "0\t";
            return comm.broadcastLong(0, 1024 * Long.parseLong(kibibytes.substring(0, kibibytes.indexOf('\t'))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the median of several starts, which passes over the first: that one may have classes to archive. */
    static double startMillis(Path lib) throws IOException {
        List<Long> times = new ArrayList<>();
        while (times.size() < STARTS) {
            long start = System.currentTimeMillis();
            String output = Programs.runTwoRanks(lib, FirstBarrier.class, List.of());
            times.add(Long.parseLong(output.lines().toList().getLast()) - start);
        }
        return Figure.median(times, Long::doubleValue);
    }

    /** Prints the time at which its first barrier has ended. */
    static final class FirstBarrier {
        private FirstBarrier() {}

        static void main() {
            try (Communicator world = Communicator.world()) {
                world.barrier();
                if (world.rank() == 0) {
                    System.out.println(System.currentTimeMillis());
                }
            }
        }
    }
}
