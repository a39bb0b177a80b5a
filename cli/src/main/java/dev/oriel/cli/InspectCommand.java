package dev.oriel.cli;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.cli.inspect.Reports;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "inspect", description = "Show a job's ranks, windows and locks, and who waits for whom.")
final class InspectCommand implements Runnable {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Parameters(paramLabel = "JOB", description = "The job's name, as oriel ps shows it.")
    private String job = "";

    @Override
    public void run() {
        JobFolder folder = JobFolder.of(JobFolder.defaultBase(), job);
        if (!folder.exists()) {
            throw folder.noSuchJob();
        }
        JobSnapshot report = JobSnapshot.of(folder);
        if (report.problem() != null) {
            throw new RmaException(ErrorClass.IO, report.problem());
        }
        System.out.print(json ? Reports.json(report) + "\n" : Reports.details(report));
    }
}
