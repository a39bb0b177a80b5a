package dev.oriel.internal.inspect;

import dev.oriel.internal.job.JobFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Describes a {@link JobSnapshot} to people: in {@code oriel inspect}, and in the failure of a test that hangs. */
public final class JobReport {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private JobReport() {}

    /** Returns the ranks, the windows and the locks of every job in a directory. */
    public static String ofAllIn(Path directory) {
        return JobFolder.list(directory).stream()
                .map(JobSnapshot::of)
                .map(job -> overview(job) + windows(job, JobReport::heading))
                .collect(Collectors.joining("\n"));
    }

    /** Returns a line for each job. */
    public static String list(List<JobSnapshot> jobs) {
        Table table = new Table("JOB", "STATE", "RANKS UP", "WINDOWS", "MEMORY", "CREATED");
        for (JobSnapshot job : jobs) {
            table.add(
                    job.name(),
                    state(job),
                    job.aliveRanks() + " of " + job.ranks().size(),
                    job.windows().size(),
                    bytes(job.memoryBytes()),
                    Objects.requireNonNullElse(job.created(), "-"));
        }
        return table.toString();
    }

    /** Returns a line on the job, and its ranks with what they wait for. */
    public static String overview(JobSnapshot job) {
        return "Job \"" + job.name() + "\": " + state(job) + ", " + job.aliveRanks() + " of "
                + job.ranks().size() + " ranks up, " + bytes(job.memoryBytes()) + " in " + job.path() + "\n"
                + ranks(job);
    }

    /** Returns each window with the locks on it, and then a cycle of waits if there is one. */
    public static String windows(JobSnapshot job, Function<JobSnapshot.Window, String> heading) {
        StringBuilder text = new StringBuilder();
        for (JobSnapshot.Window window : job.windows()) {
            text.append("\n" + heading.apply(window) + "\n");
            for (JobSnapshot.Lock lock : window.locks()) {
                text.append("  lock on rank " + lock.target() + ": " + lock.state()
                        + (lock.state().equals("abandoned") ? " by " : ", held by ") + rankList(lock.holders()) + "\n");
            }
        }
        if (!job.cycle().isEmpty()) {
            String chain = job.cycle().stream().map(rank -> rank + " -> ").collect(Collectors.joining());
            text.append("\nRanks wait for one another in a cycle: " + chain
                    + job.cycle().getFirst()
                    + ". Unless another thread or a time-out breaks it, this is a deadlock.\n");
        }
        return text.toString();
    }

    public static String heading(JobSnapshot.Window window) {
        return "Window " + title(window) + ": "
                + (window.sparse()
                        ? bytes(window.memoryBytes())
                        : window.flavor() + ", schema " + window.schema() + ", " + use(window));
    }

    /** Returns a window's memory, and the ranks that have it open. */
    public static String use(JobSnapshot.Window window) {
        return bytes(window.memoryBytes()) + ", open in " + rankList(window.openIn());
    }

    private static String state(JobSnapshot job) {
        return job.state() + (job.persistent() && job.state().equals("live") ? " (persistent)" : "");
    }

    private static String ranks(JobSnapshot job) {
        Table table = new Table("RANK", "STATE", "PID", "STARTS", "LABEL", "WAITING");
        List<Integer> absent = new ArrayList<>();
        for (JobSnapshot.Rank rank : job.ranks()) {
            if (rank.state().equals("absent")) {
                absent.add(rank.rank());
                continue;
            }
            List<String> waits =
                    rank.waits().stream().map(wait -> waiting(job, wait)).toList();
            table.add(
                    rank.rank(),
                    rank.stopped() ? "stopped" : rank.state(),
                    Objects.toString(rank.pid(), "-"),
                    rank.incarnation(),
                    rank.label().isEmpty() ? "-" : rank.label(),
                    waits.isEmpty() ? "-" : waits.getFirst());
            waits.stream().skip(1).forEach(wait -> table.add("", "", "", "", "", wait));
        }
        return table.asSection() + (absent.isEmpty() ? "" : "Absent: " + rankList(absent) + "\n");
    }

    private static String waiting(JobSnapshot job, JobSnapshot.Wait wait) {
        String window = job.windows().stream()
                .filter(candidate -> candidate.id().equals(wait.window()))
                .map(found -> " of window " + title(found))
                .findFirst()
                .orElse("");
        return String.format(
                        Locale.ROOT,
                        "%.1f s in %s",
                        wait.millis() / 1000.0,
                        wait.kind().replace('_', ' '))
                + (wait.target() == null ? "" : " on rank " + wait.target())
                + window
                + (wait.waitsFor().isEmpty() ? "" : ", for " + rankList(wait.waitsFor()));
    }

    public static String title(JobSnapshot.Window window) {
        return window.name().isEmpty() ? window.id() : "\"" + Table.shown(window.name()) + "\"";
    }

    private static String rankList(List<Integer> ranks) {
        StringJoiner numbers = new StringJoiner(", ");
        for (int first = 0, last; first < ranks.size(); first = last + 1) {
            last = first;
            while (last + 1 < ranks.size() && ranks.get(last + 1) == ranks.get(last) + 1) {
                last++;
            }
            last = last - first < 2 ? first : last;
            numbers.add(ranks.get(first) + (last == first ? "" : "-" + ranks.get(last)));
        }
        return ranks.isEmpty() ? "no rank" : (ranks.size() == 1 ? "rank " : "ranks ") + numbers;
    }

    public static String bytes(long bytes) {
        double amount = bytes / 1024.0;
        int unit = 0;
        for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
            amount /= 1024;
        }
        return String.format(Locale.ROOT, "%.1f %s", amount, UNITS.get(unit));
    }
}
