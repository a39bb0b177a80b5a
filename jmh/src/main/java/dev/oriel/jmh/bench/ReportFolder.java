package dev.oriel.jmh.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes a report as files. */
final class ReportFolder {
    private ReportFolder() {}

    static void write(Report report, Path folder) throws IOException {
        Files.writeString(folder.resolve("results.json"), report.json());
        Files.writeString(folder.resolve("results.md"), Tables.of(report));
    }
}
