package dev.oriel.bench.reports;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Writes a report's summary into {@code performance.md}, and keeps whatever else that page says. Every row, the charts,
 * the latency logs and the JSON go into a folder beside it.
 */
public final class ReportFolder {
    private static final String BEGIN = "<!-- Written by oriel bench, from here -->\n";
    private static final String END = "<!-- to here. -->\n";

    private ReportFolder() {}

    public static void write(Report report, Path folder) throws IOException {
        Path figures = Files.createDirectories(folder.resolve("performance"));
        Files.writeString(figures.resolve("results.json"), report.json());
        StringBuilder rows = new StringBuilder(
                "# Every row\n\nThese are the details of the run in [performance.md](../performance.md).\n\n"
                        + Tables.details(report));
        for (Map.Entry<String, String> chart : Charts.of(report).entrySet()) {
            Files.writeString(figures.resolve(chart.getKey() + ".svg"), chart.getValue());
            rows.append("![Chart: %1$s](%1$s.svg)\n\n".formatted(chart.getKey()));
        }
        Files.writeString(figures.resolve("rows.md"), rows);
        String results = BEGIN + "\n" + Tables.summary(report);
        if (!report.latency().isEmpty()) {
            report.latencyReport().write(figures.resolve("latency"));
            results += "![Latency by percentile](performance/latency/percentiles.svg)\n\n";
        }
        Path page = folder.resolve("performance.md");
        String old = Files.exists(page) ? Files.readString(page) : "";
        int begin = old.indexOf(BEGIN);
        int end = begin < 0 ? -1 : old.indexOf(END, begin);
        Files.writeString(page, end < 0 ? old + results + END : old.substring(0, begin) + results + old.substring(end));
    }
}
