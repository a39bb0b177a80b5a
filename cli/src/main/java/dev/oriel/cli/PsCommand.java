package dev.oriel.cli;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.cli.inspect.Inspection;
import dev.oriel.cli.inspect.Reports;
import dev.oriel.internal.inspect.JobReport;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "ps", description = "List the jobs in ORIEL_DIR, live or stale, and their memory.")
final class PsCommand implements Runnable {
    @Option(names = "--json", description = "Print an array of what inspect --json prints.")
    private boolean json;

    @Override
    public void run() {
        Path base = JobFolder.defaultBase();
        if (Files.exists(base) && !Files.isReadable(base)) {
            throw new RmaException(ErrorClass.IO, "Cannot list " + base + ": permission denied");
        }
        List<JobFolder> jobs = JobFolder.list(base);
        if (json) {
            System.out.println(Reports.json(jobs.stream().map(Inspection::of).toList()));
        } else {
            System.out.print(
                    jobs.isEmpty()
                            ? "No jobs in " + base + "\n"
                            : JobReport.list(jobs.stream().map(JobSnapshot::of).toList()));
        }
    }
}
