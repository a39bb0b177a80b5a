package dev.oriel.jmh.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes a report as a page, its charts and its JSON. Whatever else the page already says is kept. */
final class ReportFolder {
    private static final String BEGIN = "<!-- Written by oriel bench, from here -->\n";
    private static final String END = "<!-- to here. -->\n";

    private ReportFolder() {}

    static void write(Report report, Path folder) throws IOException {
        Path figures = Files.createDirectories(folder.resolve("performance"));
        Files.writeString(figures.resolve("results.json"), report.json());
        StringBuilder results = new StringBuilder(BEGIN + "\n" + Tables.of(report));
        for (Map.Entry<String, String> chart : Charts.of(report).entrySet()) {
            Files.writeString(figures.resolve(chart.getKey() + ".svg"), chart.getValue());
            results.append("![Chart: %1$s](performance/%1$s.svg)\n\n".formatted(chart.getKey()));
        }
        Path page = folder.resolve("performance.md");
        String old = Files.exists(page) ? Files.readString(page) : "";
        int begin = old.indexOf(BEGIN);
        int end = begin < 0 ? -1 : old.indexOf(END, begin);
        Files.writeString(page, end < 0 ? old + results + END : old.substring(0, begin) + results + old.substring(end));
    }
}
