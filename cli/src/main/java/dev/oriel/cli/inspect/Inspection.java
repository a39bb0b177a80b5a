package dev.oriel.cli.inspect;

import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.RmaException;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.ipc.Snapshot;
import java.util.List;
import java.util.Map;

/** A look at a job, and at what its windows hold. The names of all but the first are further keys of {@code --json}. */
public record Inspection(
        JobSnapshot job,
        List<String> channels,
        List<String> servers,
        List<Snapshot.Backlog> backlogs,
        Map<String, Long> mapSizes,
        List<Snapshot.CounterValue> counters) {

    /** Reads a job. If it cannot, the snapshot says why. */
    public static Inspection of(JobFolder folder) {
        JobSnapshot job = JobSnapshot.of(folder);
        JobOptions options = JobOptions.defaults().withDirectory(folder.base());
        try {
            Snapshot contents = Snapshot.of(folder.name(), options);
            return new Inspection(
                    job,
                    contents.channels(),
                    contents.servers(),
                    contents.backlogs(),
                    contents.mapSizes(),
                    contents.counters());
        } catch (RmaException goneOrUnreadable) {
            return new Inspection(job, List.of(), List.of(), List.of(), Map.of(), List.of());
        }
    }

    /** Reads the job that a user has named, or throws why it cannot. */
    public static Inspection ofExisting(String name) {
        JobFolder folder = JobFolder.of(JobFolder.defaultBase(), name);
        if (!folder.existsToRead()) {
            throw folder.noSuchJob();
        }
        Inspection inspection = of(folder);
        String problem = inspection.job.problem();
        if (problem != null) {
            throw new RmaException(ErrorClass.IO, problem);
        }
        return inspection;
    }
}
