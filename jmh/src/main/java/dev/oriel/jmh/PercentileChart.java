package dev.oriel.jmh;

import dev.oriel.jmh.internal.Svg;
import dev.oriel.jmh.internal.Units;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import org.HdrHistogram.Histogram;

/** Draws latency over percentile, with a panel for each rate. Both axes are logarithmic, so that the tail shows. */
final class PercentileChart {
    private static final List<String> NINES = List.of("0%", "90%", "99%", "99.9%", "99.99%", "99.999%");
    private static final int POINTS_PER_NINE = 20;
    private static final int LEFT = 80;
    private static final int NINE_WIDTH = 100;
    private static final int RIGHT = LEFT + NINE_WIDTH * (NINES.size() - 1);
    private static final int TOP = 50;
    private static final int PANEL_HEIGHT = 250;
    private static final int PLOT_HEIGHT = 190;
    private static final int LEGEND_PITCH = 20;

    private final Svg svg;
    /** The powers of ten at the bottom and the top of every panel. */
    private final int low;

    private final int high;

    private PercentileChart(Svg svg, List<Histogram> all) {
        this.svg = svg;
        low = (int) log(all.stream().mapToLong(Histogram::getMinValue).min().orElse(1));
        high = (int) log(all.stream().mapToLong(Histogram::getMaxValue).max().orElse(1)) + 1;
    }

    static String of(Map<String, SortedMap<Integer, Histogram>> sweeps) {
        List<Integer> rates = sweeps.values().stream()
                .flatMap(byRate -> byRate.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        int height = TOP + Math.max(PANEL_HEIGHT * rates.size(), LEGEND_PITCH * (sweeps.size() + 1));
        Svg svg = new Svg(RIGHT + 280, height, "Latency by percentile, from when each message was due");
        PercentileChart chart = new PercentileChart(
                svg,
                sweeps.values().stream()
                        .flatMap(byRate -> byRate.values().stream())
                        .toList());
        for (int panel = 0; panel < rates.size(); panel++) {
            chart.drawAxes(panel, rates.get(panel));
        }
        int index = 0;
        for (Map.Entry<String, SortedMap<Integer, Histogram>> sweep : sweeps.entrySet()) {
            String colour = Svg.COLOURS.get(index % Svg.COLOURS.size());
            boolean dashed = index / Svg.COLOURS.size() % 2 == 1;
            int y = TOP + LEGEND_PITCH * ++index;
            svg.line(RIGHT + 30, y, RIGHT + 50, y, colour, 2, dashed);
            svg.label(RIGHT + 57, y, "start", sweep.getKey());
            sweep.getValue()
                    .forEach((rate, histogram) -> chart.drawCurve(rates.indexOf(rate), histogram, colour, dashed));
        }
        return svg.finish();
    }

    private void drawAxes(int panel, int rate) {
        svg.label(LEFT, y(panel, high) - 14, "start", String.format(Locale.ROOT, "%,d messages per second", rate));
        for (int power = low; power <= high; power++) {
            svg.line(LEFT, y(panel, power), RIGHT, y(panel, power), Svg.GRID, 1, false);
            svg.label(LEFT - 6, y(panel, power), "end", Units.time(Math.pow(10, power)));
        }
        for (int nines = 0; nines < NINES.size(); nines++) {
            int x = LEFT + NINE_WIDTH * nines;
            svg.line(x, y(panel, low), x, y(panel, high), Svg.GRID, 1, false);
            svg.label(x, y(panel, low) + 14, "middle", NINES.get(nines));
        }
    }

    /** A curve ends where its samples do: a thousand messages say nothing about one in ten thousand. */
    private void drawCurve(int panel, Histogram histogram, String colour, boolean dashed) {
        int points = (int) (POINTS_PER_NINE * Math.min(NINES.size() - 1, log(histogram.getTotalCount()))) + 1;
        double[] xs = new double[points];
        double[] ys = new double[points];
        for (int point = 0; point < points; point++) {
            double nines = (double) point / POINTS_PER_NINE;
            xs[point] = LEFT + NINE_WIDTH * nines;
            ys[point] = y(panel, log(histogram.getValueAtPercentile(100 - 100 * Math.pow(10, -nines))));
        }
        svg.curve(xs, ys, colour, dashed);
    }

    private double y(int panel, double power) {
        return TOP + 20 + PANEL_HEIGHT * panel + PLOT_HEIGHT * (high - power) / (high - low);
    }

    private static double log(long value) {
        return Math.log10((double) Math.max(1, value));
    }
}
