package dev.oriel.cli;

import dev.oriel.internal.inspect.JobReport;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "clean", description = "Remove the files of dead jobs. A live job is never touched.")
final class CleanCommand implements Runnable {
    @Parameters(
            arity = "0..1",
            paramLabel = "JOB",
            description = "Remove only this job, even if it is persistent or unreadable.")
    private @Nullable String job;

    @Override
    public void run() {
        Path base = JobFolder.defaultBase();
        if (job != null) {
            JobFolder folder = JobFolder.of(base, job);
            JobSnapshot report = JobSnapshot.of(folder);
            if (!folder.remove()) {
                throw folder.noSuchJob();
            }
            reportRemoval(report);
            return;
        }
        List<JobFolder> folders = JobFolder.list(base);
        if (folders.isEmpty()) {
            System.out.println("No jobs in " + base);
        }
        for (JobFolder folder : folders) {
            JobSnapshot report = JobSnapshot.of(folder);
            if (report.state().equals("stale") && folder.removeIfDead()) {
                reportRemoval(report);
            } else {
                System.out.println("Kept \"" + report.name() + "\": " + reasonToKeep(report));
            }
        }
    }

    private static String reasonToKeep(JobSnapshot report) {
        return switch (report.state()) {
            case "stored" -> "it is persistent; name it to remove it";
            case "unreadable" -> report.problem() + "; name it to remove it";
            default -> "it is live";
        };
    }

    private static void reportRemoval(JobSnapshot report) {
        System.out.println("Removed \"" + report.name() + "\": " + JobReport.bytes(report.memoryBytes()));
    }
}
