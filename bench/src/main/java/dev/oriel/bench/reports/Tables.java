package dev.oriel.bench.reports;

import dev.oriel.bench.reports.Report.Footprint;
import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.reports.Result.Verdict;
import dev.oriel.bench.reports.Result.Versus;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.jmh.internal.Table;
import dev.oriel.jmh.internal.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays a report out as tables. */
public final class Tables {
    private static final double START_TARGET_MILLIS = 700;

    private Tables() {}

    /** Returns every table. */
    public static String of(Report report) {
        return origin(report) + details(report) + report.latencyReport();
    }

    /** Returns the headline rows in one table, and the latencies. */
    static String summary(Report report) {
        Table table = new Table("Headline rows", List.of("work", "Oriel", "peer", "its time", "ratio", "mixed JVM"));
        for (String name : Row.HEADLINES) {
            Result fresh = headline(report, name, Jvm.FRESH);
            Result mixed = headline(report, name, Jvm.ORDINARY);
            if (fresh != null) {
                List<String> cells = new ArrayList<>(
                        List.of(fresh.title(), Units.time(fresh.oriel().nanos())));
                cells.addAll(cells(fresh.versus()).subList(0, 3));
                cells.add(mixed == null ? "" : cells(mixed.versus()).get(2));
                table.add(cells);
            }
        }
        return origin(report) + table.render() + report.latencyReport();
    }

    /** Returns the result against the row's first peer, in the state of the host that has the most samples. */
    private static @Nullable Result headline(Report report, String name, Jvm jvm) {
        List<Result> results = report.results().stream()
                .filter(result -> result.name().equals(name) && result.jvm() == jvm)
                .toList();
        return results.stream()
                .filter(result -> peer(result).equals(peer(results.getFirst())))
                .max(Comparator.comparingInt(Result::support))
                .orElse(null);
    }

    private static String peer(Result result) {
        return cells(result.versus()).getFirst();
    }

    private static String origin(Report report) {
        return "`" + report.command() + "` on " + report.machine() + ".\n\n"
                + report.notes().stream().map(note -> note + "\n\n").collect(Collectors.joining());
    }

    /** Returns every row, in each kind of JVM and each state of the host. */
    static String details(Report report) {
        List<Result> main = report.of(Section.MAIN);
        List<Result> sweep = report.of(Section.SWEEP);
        return rows(main, Jvm.FRESH)
                + rows(main, Jvm.ORDINARY)
                + percentiles(main)
                + grid("Latency by size", sweep, Tables::timeAndRatio)
                + grid(
                        "Bandwidth by size, in GB/s",
                        sweep,
                        result -> Units.number(Charts.bandwidth(result, result.oriel())))
                + grid("Reconciling a separate-model window", report.of(Section.RECONCILE), Tables::timeAndRatio)
                + grid("Scaling, unpinned", report.of(Section.SCALING), Tables::timeAndRatio)
                + footprints(report.controlMemory())
                + start(report.startMillis());
    }

    private static String rows(List<Result> results, Jvm jvm) {
        Table table = new Table(
                "Rows " + jvm.description(),
                List.of("row", "work", "Oriel", "B/op", "line", "peer", "its time", "ratio", "at most", ""));
        for (Result result : results) {
            if (result.jvm() == jvm) {
                Figure ours = result.oriel();
                List<String> cells = new ArrayList<>(List.of(
                        result.name(),
                        result.title(),
                        Units.time(ours.nanos()),
                        cell(ours.allocatedBytes(), bytes -> Long.toString(Math.round(bytes))),
                        cell(ours.lineNanos(), Units::time)));
                cells.addAll(cells(result.versus()));
                table.add(cells);
            }
        }
        return table.render();
    }

    private static List<String> cells(@Nullable Versus versus) {
        if (versus == null) {
            return List.of("", "", "", "", "");
        }
        return List.of(
                versus.peer(),
                Units.time(versus.figure().nanos()),
                cell(versus.ratio(), Tables::ratio),
                cell(versus.target(), Units::number),
                word(versus.verdict()));
    }

    private static String word(Verdict verdict) {
        return switch (verdict) {
            case MET -> "met";
            case MISSED -> "MISSED";
            case NO_TARGET -> "";
            case NOT_COMPARABLE -> "states differ";
        };
    }

    private static String percentiles(List<Result> results) {
        Table table = new Table(
                "Round trips, one by one",
                List.of("work", "JVM", "line", "p50", "p99", "p99.9", "peer", "its p99.9", "ratio"));
        for (Result result : results) {
            Figure ours = result.oriel();
            Double tail = ours.p999Nanos();
            if (tail != null) {
                List<String> cells =
                        new ArrayList<>(List.of(result.title(), result.jvm() == Jvm.FRESH ? "fresh" : "mixed"));
                Stream.of(ours.lineNanos(), ours.p50Nanos(), ours.p99Nanos(), tail)
                        .forEach(nanos -> cells.add(cell(nanos, Units::time)));
                Versus versus = result.versus();
                Double theirs = versus == null ? null : versus.figure().p999Nanos();
                cells.addAll(
                        versus == null || theirs == null
                                ? List.of("", "", "")
                                : List.of(versus.peer(), Units.time(theirs), ratio(tail / theirs)));
                table.add(cells);
            }
        }
        return table.render();
    }

    /** A line for each series, and a column for each size or number of ranks. */
    private static String grid(String title, List<Result> results, Function<Result, String> cell) {
        List<String> columns = results.stream()
                .sorted(Comparator.comparingLong(Result::x))
                .map(Result::xLabel)
                .distinct()
                .toList();
        Table table =
                new Table(title, Stream.concat(Stream.of(""), columns.stream()).toList());
        for (String series : results.stream().map(Result::series).distinct().toList()) {
            List<String> cells = new ArrayList<>(List.of(series));
            for (String column : columns) {
                cells.add(results.stream()
                        .filter(result -> result.series().equals(series)
                                && result.xLabel().equals(column))
                        .findAny()
                        .map(cell)
                        .orElse(""));
            }
            table.add(cells);
        }
        return table.render();
    }

    private static String timeAndRatio(Result result) {
        Versus versus = result.versus();
        return Units.time(result.oriel().nanos())
                + cell(versus == null ? null : versus.ratio(), ratio -> " (" + ratio(ratio) + ")");
    }

    private static String footprints(List<Footprint> footprints) {
        Table table = new Table("Control memory", List.of("ranks", "the job", "each window", "both, per rank"));
        for (Footprint one : footprints) {
            table.add(List.of(
                    Integer.toString(one.ranks()),
                    Units.bytes(one.jobBytes()),
                    Units.bytes(one.windowBytes()),
                    Units.bytes((one.jobBytes() + one.windowBytes()) / one.ranks())));
        }
        return table.render();
    }

    private static String start(@Nullable Double millis) {
        Table table = new Table("Start-up", List.of("work", "time", "at most", ""));
        if (millis != null) {
            table.add(List.of(
                    "from `oriel run -n 2` to the first barrier",
                    Units.time(millis * 1e6),
                    Units.time(START_TARGET_MILLIS * 1e6),
                    word(millis <= START_TARGET_MILLIS ? Verdict.MET : Verdict.MISSED)));
        }
        return table.render();
    }

    static String ratio(double ratio) {
        return ratio < 0.1 ? String.format(Locale.ROOT, "%.2g", ratio) : String.format(Locale.ROOT, "%.2f", ratio);
    }

    private static String cell(@Nullable Double value, DoubleFunction<String> format) {
        return value == null ? "" : format.apply(value);
    }
}
