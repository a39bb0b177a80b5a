package dev.oriel.bench;

import com.google.gson.Gson;
import dev.oriel.bench.peers.AeronIpc;
import dev.oriel.bench.peers.Programs;
import dev.oriel.bench.reports.Report.RateRun;
import dev.oriel.bench.workloads.Channels;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.jmh.BenchmarkJob;
import dev.oriel.jmh.Endpoint;
import dev.oriel.jmh.Latency;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.HdrHistogram.Histogram;

/** The latency of a channel and of Aeron at fixed rates. Each is measured by this class's main, in fresh JVMs. */
final class FixedRates {
    static final String NAME = "latency";
    static final String ORIEL = "Oriel";

    private static final int[] RATES = {10_000, 100_000, 1_000_000};
    private static final String MARK = "run ";

    private FixedRates() {}

    static List<RateRun> measure(String transport, int seconds, List<String> jvmOptions) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), FixedRates.class.getName()));
        command.addAll(List.of(transport, Integer.toString(seconds)));
        return Programs.output(command.toArray(String[]::new))
                .lines()
                .filter(line -> line.startsWith(MARK))
                .map(line -> new Gson().fromJson(line.substring(MARK.length()), RateRun.class))
                .toList();
    }

    /** Takes the transport and the seconds for each rate, and prints a line for each run. */
    static void main(String[] args) {
        String transport = args[0];
        Duration duration = Duration.ofSeconds(Long.parseLong(args[1]));
        Endpoint.Factory factory = comm -> Rig.buildEndpoint(
                comm, rig -> transport.equals(ORIEL) ? Channels.endpoint(rig) : AeronIpc.endpoint(rig));
        try (BenchmarkJob job = BenchmarkJob.pinned(2)) {
            print(transport + " one way", Latency.oneWay(job, factory, duration, RATES));
            print(transport + " round trip", Latency.roundTrip(job, factory, duration, RATES));
        }
    }

    private static void print(String sweep, SortedMap<Integer, Histogram> byRate) {
        byRate.forEach(
                (rate, histogram) -> System.out.println(MARK + new Gson().toJson(RateRun.of(sweep, rate, histogram))));
    }
}
