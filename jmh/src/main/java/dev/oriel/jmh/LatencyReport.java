package dev.oriel.jmh;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.jmh.internal.Table;
import dev.oriel.jmh.internal.Units;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/** The results of {@link Latency} sweeps, side by side: as a table, as HdrHistogram logs and as a percentile chart. */
public final class LatencyReport {
    private static final double[] PERCENTILES = {50, 90, 99, 99.9, 100};

    private final Map<String, SortedMap<Integer, Histogram>> sweeps = new LinkedHashMap<>();

    /** Makes an empty report. */
    public LatencyReport() {}

    /**
     * Adds a sweep under a name, and returns this report.
     *
     * @throws RmaException of class {@code ARG} if the name is taken or a histogram is empty
     */
    public LatencyReport add(String name, SortedMap<Integer, Histogram> byRate) {
        if (byRate.values().stream().anyMatch(histogram -> histogram.getTotalCount() == 0)) {
            throw new RmaException(ErrorClass.ARG, "The sweep \"" + name + "\" has a histogram without values");
        }
        if (sweeps.putIfAbsent(Objects.requireNonNull(name, "name"), new TreeMap<>(byRate)) != null) {
            throw new RmaException(ErrorClass.ARG, "The report has a sweep called \"" + name + "\" already");
        }
        return this;
    }

    /**
     * Writes {@code percentiles.svg} into a folder, and {@code NAME-RATE.hlog} for each histogram. The name is encoded
     * as in a URL, and the values are nanoseconds. It makes the folder if need be, and replaces files of those names.
     */
    public void write(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (Map.Entry<String, SortedMap<Integer, Histogram>> sweep : sweeps.entrySet()) {
            String name = URLEncoder.encode(sweep.getKey(), StandardCharsets.UTF_8);
            for (Map.Entry<Integer, Histogram> run : sweep.getValue().entrySet()) {
                Files.write(folder.resolve(name + "-" + run.getKey() + ".hlog"), log(run.getValue()));
            }
        }
        Files.writeString(folder.resolve("percentiles.svg"), PercentileChart.of(sweeps));
    }

    private static byte[] log(Histogram histogram) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        HistogramLogWriter log = new HistogramLogWriter(new PrintStream(text, true, StandardCharsets.UTF_8));
        log.outputLogFormatVersion();
        // A histogram that was never given its times starts at Long.MAX_VALUE and ends at 0.
        long end = histogram.getEndTimeStamp();
        long start = Math.min(histogram.getStartTimeStamp(), end);
        log.outputStartTime(start);
        log.outputLegend();
        log.outputIntervalHistogram(0, (double) (end - start) / 1000, histogram);
        return text.toByteArray();
    }

    /** Returns a table in Markdown, with a line for each sweep and rate. */
    @Override
    public String toString() {
        Table table =
                new Table("Latency at a fixed rate", List.of("", "per second", "p50", "p90", "p99", "p99.9", "max"));
        sweeps.forEach((name, byRate) -> byRate.forEach((rate, histogram) -> {
            List<String> cells = new ArrayList<>(List.of(cell(name), String.format(Locale.ROOT, "%,d", rate)));
            for (double percentile : PERCENTILES) {
                cells.add(Units.time((double) histogram.getValueAtPercentile(percentile)));
            }
            table.add(cells);
        }));
        return table.render();
    }

    private static String cell(String name) {
        return name.replace("\\", "\\\\").replace("|", "\\|").replaceAll("\\p{Cc}", " ");
    }
}
