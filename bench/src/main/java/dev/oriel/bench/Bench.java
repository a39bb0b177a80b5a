package dev.oriel.bench;

import dev.oriel.RmaException;
import dev.oriel.affinity.Topology;
import dev.oriel.bench.reports.Report;
import dev.oriel.bench.reports.Report.Footprint;
import dev.oriel.bench.reports.Report.RateRun;
import dev.oriel.bench.reports.ReportFolder;
import dev.oriel.bench.reports.Result;
import dev.oriel.bench.reports.Tables;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Section;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The program behind {@code oriel bench}. Progress goes to standard error, and the tables to standard output. */
final class Bench {
    private static final int FAILURE = 1;
    private static final int USAGE = 2;

    private final Request request;
    private final PrintStream out;
    private final PrintStream err;
    private final List<String> failures = new ArrayList<>();

    private interface Measurement<T> {
        List<T> run() throws IOException;
    }

    Bench(Request request, PrintStream out, PrintStream err) {
        this.request = request;
        this.out = out;
        this.err = err;
    }

    static void main(String[] filters) {
        System.exit(new Bench(Request.of(List.of(filters), System.getProperties()), System.out, System.err).run());
    }

    /** Returns the exit code. */
    int run() {
        List<Row> all = Rows.all();
        for (String filter : request.filters()) {
            if (all.stream().noneMatch(row -> Request.selects(filter, row.section(), row.name()))
                    && !List.of(Costs.MEMORY, Costs.START, FixedRates.NAME).contains(filter)) {
                err.println("oriel: No row matches '" + filter + "' (see oriel bench --list)");
                return USAGE;
            }
        }
        List<Row> rows = all.stream()
                .filter(row -> request.wants(row.section(), row.name()))
                .toList();
        if (request.list()) {
            rows.forEach(row -> out.printf("%-34s%s%n", row.name(), row.title()));
            if (wantsLatency()) {
                out.printf("%-34s%s%n", FixedRates.NAME, "channel at fixed rates, one way and round trip");
            }
            Stream.of(Costs.MEMORY, Costs.START).filter(this::wantsCost).forEach(out::println);
            return 0;
        }
        try {
            if (Topology.current().cpus().size() < 2) {
                err.println("oriel: The benchmarks need 2 CPUs, but this process may use only 1");
                return FAILURE;
            }
            prepareFiles();
            Report report = measure(rows);
            out.print(Tables.of(report));
            write(report);
            return failures.isEmpty() ? 0 : FAILURE;
        } catch (IOException | RmaException e) {
            err.println("oriel: " + e);
            return FAILURE;
        }
    }

    private boolean wantsLatency() {
        return request.wants(Section.MAIN, FixedRates.NAME);
    }

    private boolean wantsCost(String name) {
        return request.wants(Section.SCALING, name);
    }

    /** Finds out now, and not after minutes of measuring, if the results cannot be written. */
    private void prepareFiles() throws IOException {
        Path json = request.json();
        if (json != null) {
            Files.newOutputStream(json, StandardOpenOption.CREATE, StandardOpenOption.APPEND)
                    .close();
        }
        Path folder = request.report();
        if (folder != null) {
            Files.createDirectories(folder);
            Files.delete(Files.createTempFile(folder, null, null));
        }
    }

    private Report measure(List<Row> rows) throws IOException {
        List<Result> results = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        List<RateRun> latency = List.of();
        String machine;
        try (Session session = new Session(request)) {
            notes.addAll(session.notes());
            notes.forEach(err::println);
            machine = machine(session.mpiVersion());
            long start = System.nanoTime();
            for (int i = 0; i < rows.size(); i++) {
                Row row = rows.get(i);
                long seconds = (System.nanoTime() - start) / 1_000_000_000;
                err.printf("[%d/%d, %d s] %s%n", i + 1, rows.size(), seconds, row.name());
                results.addAll(measure(session, row.name(), () -> session.measure(row)));
            }
            if (wantsLatency()) {
                err.println(FixedRates.NAME);
                latency = measure(session, FixedRates.NAME, session::measureLatency);
            }
        }
        List<Footprint> memory = new ArrayList<>();
        if (wantsCost(Costs.MEMORY)) {
            err.println(Costs.MEMORY);
            for (int ranks : new int[] {2, 8, 32, 128, 256}) {
                memory.add(Costs.controlMemory(ranks));
            }
        }
        Double startMillis = null;
        if (wantsCost(Costs.START)) {
            err.println(Costs.START);
            startMillis = Costs.startMillis(request.lib());
        }
        notes.addAll(failures);
        return new Report(request.command(), machine, notes, results, latency, memory, startMillis);
    }

    /** One row's failure does not cost the others' results. */
    private <T> List<T> measure(Session session, String row, Measurement<T> measurement) {
        try {
            return measurement.run();
        } catch (IOException | RmaException e) {
            e.printStackTrace(err);
            failures.add("The row " + row + " has failed.");
            session.reset();
            return List.of();
        }
    }

    private static String machine(@Nullable String mpi) throws IOException {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return Topology.current().cpus().size() + " CPUs (" + processor + "), Linux " + System.getProperty("os.version")
                + ", Java " + Runtime.version() + (mpi == null ? "" : ", " + mpi);
    }

    private void write(Report report) throws IOException {
        Path json = request.json();
        if (json != null) {
            Files.writeString(json, report.json());
        }
        Path folder = request.report();
        if (folder != null) {
            ReportFolder.write(report, folder);
        }
    }
}
