package dev.oriel.internal.inspect;

import dev.oriel.RmaException;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.Liveness;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitRecord;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a {@link JobSnapshot}. */
final class JobReader {
    private JobReader() {}

    static JobSnapshot read(JobFolder folder) {
        try (JobFile file = folder.existsToRead() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
            return file == null ? empty(folder, "stale", null) : read(folder, file);
        } catch (RmaException e) {
            return empty(folder, "unreadable", e.getMessage());
        }
    }

    private static JobSnapshot empty(JobFolder folder, String state, @Nullable String problem) {
        String path = folder.path().toString();
        return new JobSnapshot(
                folder.name(), path, state, problem, false, null, memoryOf(folder), List.of(), List.of(), List.of());
    }

    private static JobSnapshot read(JobFolder folder, JobFile file) {
        List<JobSnapshot.Window> windows = WindowReader.readAll(folder, file);
        Map<String, JobSnapshot.Window> windowsById = windows.stream()
                .collect(Collectors.toMap(JobSnapshot.Window::id, window -> window, (first, _) -> first));
        List<JobSnapshot.Rank> ranks = new ArrayList<>();
        for (int rank = 0; rank < file.size(); rank++) {
            ranks.add(readRank(file, rank, windowsById));
        }
        boolean persistent = file.has(JobLayout.PERSISTENT);
        return new JobSnapshot(
                folder.name(),
                folder.path().toString(),
                file.hasProcesses() ? "live" : persistent ? "stored" : "stale",
                null,
                persistent,
                Instant.ofEpochMilli(file.createdMillis()).toString(),
                memoryOf(folder),
                ranks,
                windows,
                Cycles.find(ranks));
    }

    private static JobSnapshot.Rank readRank(JobFile file, int rank, Map<String, JobSnapshot.Window> windows) {
        Fate fate = Liveness.forObserver(file).ofLatest(rank);
        String state = fate.mayWrite() ? "alive" : fate.isDeath() ? "dead" : lowerCase(fate);
        List<JobSnapshot.Wait> waits = new ArrayList<>();
        for (int index = 0; fate.mayWrite() && index < WaitRecord.COUNT; index++) {
            WaitRecord wait = WaitRecord.read(file.field(rank, JobLayout.WAITS_OFFSET), index);
            if (wait != null) {
                waits.add(describe(wait, windows.get(Long.toHexString(wait.windowId()))));
            }
        }
        Long pid = fate == Fate.ABSENT ? null : Memory.getLong(file.field(rank, JobLayout.PID_OFFSET));
        String label = fate == Fate.ABSENT ? "" : file.label(rank, file.incarnation(rank));
        boolean stopped = fate.mayWrite() && isStopped(file, rank);
        return new JobSnapshot.Rank(rank, state, label, stopped, pid, file.incarnation(rank), waits);
    }

    /** The ids mean something else in another PID namespace, so the thread that they lead to must be a lifeline. */
    private static boolean isStopped(JobFile file, int rank) {
        long pid = Memory.getLong(file.field(rank, JobLayout.PID_OFFSET));
        long thread = Memory.getIntVolatile(file.field(rank, JobLayout.STATUS_OFFSET)) & Futex.OWNER_MASK;
        try {
            String stat = Files.readString(
                    Path.of("/proc/" + pid + "/task/" + thread + "/stat"), StandardCharsets.ISO_8859_1);
            return stat.toUpperCase(Locale.ROOT).startsWith(thread + " (ORIEL-LIFELINE) T");
        } catch (IOException outOfSight) {
            return false;
        }
    }

    private static JobSnapshot.Wait describe(WaitRecord wait, JobSnapshot.@Nullable Window window) {
        boolean hasTarget = window != null
                && wait.target() >= 0
                && wait.target() < window.ranks().size();
        return new JobSnapshot.Wait(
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
