package dev.oriel.cli.inspect;

import com.google.gson.GsonBuilder;
import dev.oriel.internal.inspect.JobSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Words {@link JobSnapshot}s, for people and as JSON. */
public final class Reports {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private Reports() {}

    /** Returns JSON in ASCII, which is right whatever the terminal's encoding. */
    public static String json(Object reports) {
        String json = new GsonBuilder()
                .setPrettyPrinting()
                .serializeNulls()
                .disableHtmlEscaping()
                .create()
                .toJson(reports);
        return json.chars()
                .mapToObj(c -> c < 0x80 ? Character.toString(c) : String.format("\\u%04x", c))
                .collect(Collectors.joining());
    }

    /** Returns a line for each job. */
    public static String list(List<JobSnapshot> jobs) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("JOB", "STATE", "RANKS UP", "WINDOWS", "MEMORY", "CREATED"));
        for (JobSnapshot job : jobs) {
            rows.add(List.of(
                    job.name(),
                    state(job),
                    job.aliveRanks() + " of " + job.ranks().size(),
                    Integer.toString(job.windows().size()),
                    bytes(job.memoryBytes()),
                    Objects.requireNonNullElse(job.created(), "-")));
        }
        return table(rows);
    }

    /** Returns all that is known of one job. */
    public static String details(JobSnapshot job) {
        StringBuilder text = new StringBuilder("Job \"" + job.name() + "\": " + state(job) + ", " + job.aliveRanks()
                + " of " + job.ranks().size() + " ranks up, " + bytes(job.memoryBytes()) + " in " + job.path() + "\n");
        if (!job.ranks().isEmpty()) {
            text.append('\n').append(ranks(job));
        }
        for (JobSnapshot.Window window : job.windows()) {
            text.append("\nWindow " + title(window) + ": " + window.flavor() + ", schema " + window.schema() + ", "
                    + bytes(window.memoryBytes()) + ", open in " + rankList(window.openIn()) + "\n");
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

    private static String state(JobSnapshot job) {
        return job.state() + (job.persistent() && job.state().equals("live") ? " (persistent)" : "");
    }

    private static String ranks(JobSnapshot job) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("RANK", "STATE", "PID", "STARTS", "WAITING"));
        for (JobSnapshot.Rank rank : job.ranks()) {
            List<String> waits =
                    rank.waits().stream().map(wait -> waiting(job, wait)).toList();
            rows.add(List.of(
                    Integer.toString(rank.rank()),
                    rank.state(),
                    Objects.toString(rank.pid(), "-"),
                    Integer.toString(rank.incarnation()),
                    waits.isEmpty() ? "-" : waits.getFirst()));
            waits.stream().skip(1).forEach(wait -> rows.add(List.of("", "", "", "", wait)));
        }
        return table(rows);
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

    private static String title(JobSnapshot.Window window) {
        return window.name().isEmpty() ? window.id() : "\"" + window.name() + "\"";
    }

    private static String rankList(List<Integer> ranks) {
        String numbers = ranks.stream().map(Object::toString).collect(Collectors.joining(", "));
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

    private static String table(List<List<String>> rows) {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length - 1; column++) {
                table.append(row.get(column))
                        .repeat(' ', widths[column] + 2 - row.get(column).length());
            }
            table.append(row.getLast()).append('\n');
        }
        return table.toString();
    }
}
