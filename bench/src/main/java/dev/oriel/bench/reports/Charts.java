package dev.oriel.bench.reports;

import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.reports.Result.Verdict;
import dev.oriel.bench.reports.Result.Versus;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.bench.workloads.Sweep;
import dev.oriel.jmh.internal.Svg;
import dev.oriel.jmh.internal.Units;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleBiFunction;

/** Draws a report.  */
final class Charts {

    private static final double LONGEST_BAR = 2;

    private record Bar(String label, double ratio, double target, boolean met) {}

    private record Point(Result result, Figure figure) {}

    private Charts() {}

    /** Returns the charts for which the report has figures, by name. */
    static Map<String, String> of(Report report) {
        Map<String, String> charts = new LinkedHashMap<>();
        for (Jvm jvm : Jvm.values()) {
            String name = jvm.name().toLowerCase(Locale.ROOT);
            charts.put(
                    "ratios-" + name, ratios("Oriel's time over its peer's, " + jvm.description(), bars(report, jvm)));
        }
        for (Sweep.Operation operation : Sweep.Operation.values()) {
            String name = operation.name().toLowerCase(Locale.ROOT);
            List<Result> sweep = report.of(Section.SWEEP).stream()
                    .filter(result -> result.series().startsWith(name))
                    .toList();
            charts.put(name, curves("Bandwidth of " + name, sweep, Charts::bandwidth, Charts::bandwidthLabel));
        }
        charts.put("scaling", curves("Time of a step", report.of(Section.SCALING), (_, it) -> it.nanos(), Units::time));
        charts.values().removeIf(String::isEmpty);
        return charts;
    }

    static double bandwidth(Result result, Figure figure) {
        return result.bytes() / figure.nanos();
    }

    private static String bandwidthLabel(double gigabytesPerSecond) {
        return Units.number(gigabytesPerSecond) + " GB/s";
    }

    private static List<Bar> bars(Report report, Jvm jvm) {
        List<Bar> bars = new ArrayList<>();
        for (Result result : report.of(Section.MAIN)) {
            Versus versus = result.versus();
            if (result.jvm() == jvm && versus != null && versus.ratio() != null && versus.target() != null) {
                Double line = result.oriel().lineNanos();
                String label = result.title() + (line == null ? "" : " (line " + Units.time(line) + ")");
                boolean met = versus.verdict() == Verdict.MET;
                bars.add(new Bar(label + " / " + versus.peer(), versus.ratio(), versus.target(), met));
            }
        }
        return bars;
    }

    private static String ratios(String title, List<Bar> bars) {
        if (bars.isEmpty()) {
            return "";
        }
        int top = 70;
        int pitch = 20;
        int bottom = top + pitch * bars.size();
        DoubleUnaryOperator x = ratio -> 400 + 170 * Math.min(ratio, LONGEST_BAR);
        Svg svg = new Svg(920, bottom + 36, title);
        svg.label(16, 46, "start", "Shorter is faster. The black mark is the target. Bars and marks stop at 2.");
        for (int half = 0; half <= 2 * LONGEST_BAR; half++) {
            double at = x.applyAsDouble(half / 2.0);
            svg.line(at, top - 4, at, bottom, Svg.GRID, 1, false);
            svg.label(at, bottom + 14, "middle", Units.number(half / 2.0));
        }
        double left = x.applyAsDouble(0);
        double y = top + pitch / 2.0;
        for (Bar bar : bars) {
            svg.label(left - 8, y, "end", bar.label());
            svg.box(left, y - 6, x.applyAsDouble(bar.ratio()) - left, 12, bar.met() ? Svg.BLUE : Svg.RED);
            double mark = x.applyAsDouble(bar.target());
            svg.line(mark, y - 9, mark, y + 9, Svg.INK, 2, false);
            String verdict = (bar.met() ? " meets " : " misses ") + Units.number(bar.target());
            svg.label(x.applyAsDouble(LONGEST_BAR) + 14, y, "start", Tables.ratio(bar.ratio()) + verdict);
            y += pitch;
        }
        return svg.finish();
    }

    /** Both axes are logarithmic. */
    private static String curves(
            String title, List<Result> results, ToDoubleBiFunction<Result, Figure> value, DoubleFunction<String> unit) {
        if (results.isEmpty()) {
            return "";
        }
        List<Point> ours = new ArrayList<>();
        List<Point> theirs = new ArrayList<>();
        DoubleSummaryStatistics xs = new DoubleSummaryStatistics();
        DoubleSummaryStatistics ys = new DoubleSummaryStatistics();
        for (Result result : results) {
            xs.accept(Math.log10((double) result.x()));
            ours.add(new Point(result, result.oriel()));
            ys.accept(Math.log10(value.applyAsDouble(result, result.oriel())));
            Versus versus = result.versus();
            if (versus != null && versus.ratio() != null) {
                theirs.add(new Point(result, versus.figure()));
                ys.accept(Math.log10(value.applyAsDouble(result, versus.figure())));
            }
        }
        int low = (int) Math.floor(ys.getMin());
        int high = (int) Math.floor(ys.getMax()) + 1;
        double span = Math.max(xs.getMax() - xs.getMin(), 0.1);
        DoubleUnaryOperator x = it -> 100 + 520 * (Math.log10(it) - xs.getMin()) / span;
        DoubleUnaryOperator y = it -> 360 - 300 * (Math.log10(it) - low) / (high - low);
        Svg svg = new Svg(800, 400, title + (theirs.isEmpty() ? "" : ": Oriel solid, Open MPI dashed"));
        for (int power = low; power <= high; power++) {
            double at = y.applyAsDouble(Math.pow(10, power));
            svg.line(90, at, 630, at, Svg.GRID, 1, false);
            svg.label(84, at, "end", unit.apply(Math.pow(10, power)));
        }
        Map<String, Long> ticks = new LinkedHashMap<>();
        results.forEach(result -> ticks.put(result.xLabel(), result.x()));
        ticks.forEach((label, at) -> svg.label(x.applyAsDouble((double) at), 378, "middle", label));
        List<String> series = results.stream().map(Result::series).distinct().toList();
        for (int i = 0; i < series.size(); i++) {
            String name = series.get(i);
            String colour = Svg.COLOURS.get(i % Svg.COLOURS.size());
            svg.line(645, 70 + 20 * i, 665, 70 + 20 * i, colour, 2, false);
            svg.label(672, 70 + 20 * i, "start", name);
            for (boolean dashed : new boolean[] {true, false}) {
                List<double[]> path = (dashed ? theirs : ours)
                        .stream()
                                .filter(point -> point.result().series().equals(name))
                                .map(point -> new double[] {
                                    x.applyAsDouble((double) point.result().x()),
                                    y.applyAsDouble(value.applyAsDouble(point.result(), point.figure()))
                                })
                                .toList();
                draw(svg, path, colour, dashed);
            }
        }
        return svg.finish();
    }

    private static void draw(Svg svg, List<double[]> path, String colour, boolean dashed) {
        for (int i = 0; i < path.size(); i++) {
            double[] to = path.get(i);
            double[] from = path.get(Math.max(i - 1, 0));
            svg.line(from[0], from[1], to[0], to[1], colour, dashed ? 1.2 : 2, dashed);
            if (!dashed) {
                svg.box(to[0] - 2.5, to[1] - 2.5, 5, 5, colour);
            }
        }
    }
}
