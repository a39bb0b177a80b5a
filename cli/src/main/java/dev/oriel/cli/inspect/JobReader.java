package dev.oriel.cli.inspect;

import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.RankState;
import dev.oriel.internal.job.WaitRecord;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Memory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a {@link JobReport}. The job runs on meanwhile, so the report is of a moment and not of an instant. */
public final class JobReader {
    private JobReader() {}

    public static JobReport read(JobFolder folder) {
        try (JobFile file = folder.exists() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
            return file == null ? empty(folder, "stale", null) : read(folder, file);
        } catch (RmaException e) {
            return empty(folder, "unreadable", e.getMessage());
        }
    }

    private static JobReport empty(JobFolder folder, String state, @Nullable String problem) {
        String path = folder.path().toString();
        return new JobReport(
                folder.name(), path, state, problem, false, null, memoryOf(folder), List.of(), List.of(), List.of());
    }

    private static JobReport read(JobFolder folder, JobFile file) {
        List<JobReport.Window> windows = WindowReader.readAll(folder, file);
        Map<String, JobReport.Window> windowsById =
                windows.stream().collect(Collectors.toMap(JobReport.Window::id, window -> window, (first, _) -> first));
        List<JobReport.Rank> ranks = new ArrayList<>();
        for (int rank = 0; rank < file.size(); rank++) {
            ranks.add(readRank(file, rank, windowsById));
        }
        boolean persistent = file.has(JobLayout.PERSISTENT);
        return new JobReport(
                folder.name(),
                folder.path().toString(),
                file.isAnyonePresent() ? "live" : persistent ? "stored" : "stale",
                null,
                persistent,
                Instant.ofEpochMilli(Memory.getLong(file.field(JobLayout.CREATED_OFFSET)))
                        .toString(),
                memoryOf(folder),
                ranks,
                windows,
                Cycles.find(ranks));
    }

    private static JobReport.Rank readRank(JobFile file, int rank, Map<String, JobReport.Window> windows) {
        RankState state = file.state(rank);
        if (state == RankState.ALIVE && !file.isPresent(rank)) { // the files were copied, or the host has restarted
            state = RankState.DEAD;
        }
        List<JobReport.Wait> waits = new ArrayList<>();
        for (int index = 0; state == RankState.ALIVE && index < JobLayout.WAIT_RECORDS; index++) {
            WaitRecord wait = WaitRecord.read(file, rank, index);
            if (wait != null) {
                waits.add(describe(wait, windows.get(Long.toHexString(wait.windowId()))));
            }
        }
        Long pid = state == RankState.ABSENT ? null : Memory.getLong(file.field(rank, JobLayout.PID_OFFSET));
        return new JobReport.Rank(rank, lowerCase(state), pid, file.incarnation(rank), waits);
    }

    private static JobReport.Wait describe(WaitRecord wait, JobReport.@Nullable Window window) {
        boolean hasTarget = window != null
                && wait.target() >= 0
                && wait.target() < window.ranks().size();
        return new JobReport.Wait(
                lowerCase(wait.kind()),
                window == null ? null : window.id(),
                window != null && hasTarget ? window.ranks().get(wait.target()) : null,
                wait.blockers().stream().boxed().toList(),
                Instant.ofEpochMilli(wait.sinceMillis()).toString(),
                Math.max(0, System.currentTimeMillis() - wait.sinceMillis()));
    }

    static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static long memoryOf(JobFolder folder) {
        return folder.files("").stream().mapToLong(JobReader::memoryOf).sum();
    }

    static long memoryOf(Path path) {
        try (Descriptor file = Descriptor.openIfPresent(path, Descriptor.Mode.READ)) {
            return file == null ? 0 : file.allocatedBytes();
        } catch (RmaException notOurs) {
            return 0;
        }
    }
}
