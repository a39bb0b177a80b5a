package dev.oriel.cli.inspect;

import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.ipc.Snapshot.Backlog;
import dev.oriel.ipc.Snapshot.CounterValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Words an {@link Inspection} in Prometheus's text format. Users' names are only ever the values of labels. */
public final class Prometheus {
    private final StringBuilder text = new StringBuilder();
    private final String job;

    private Prometheus(String job) {
        this.job = job;
    }

    /** Returns the text, which is to be written in UTF-8. */
    public static String of(Inspection inspection) {
        Prometheus out = new Prometheus(inspection.job().name());
        out.add("memory_bytes", "gauge", List.of(inspection.job()), _ -> "", JobSnapshot::memoryBytes);

        List<JobSnapshot.Rank> ranks = inspection.job().ranks().stream()
                .filter(rank -> !rank.state().equals("absent"))
                .toList();
        Function<JobSnapshot.Rank, String> ofRank = rank -> label("rank", rank.rank()) + label("label", rank.label());
        out.add("rank_up", "gauge", ranks, ofRank, rank -> rank.state().equals("alive") ? 1 : 0);
        out.add("rank_stopped", "gauge", ranks, ofRank, rank -> rank.stopped() ? 1 : 0);
        out.add("rank_starts_total", "counter", ranks, ofRank, JobSnapshot.Rank::incarnation);
        out.add("rank_wait_seconds", "gauge", ranks, ofRank, rank -> rank.longestWaitMillis() / 1000.0);

        Function<Backlog, String> ofRing = ring -> label("name", ring.name())
                + label("session", ring.session())
                + label("sender", ring.sender())
                + label("receiver", ring.receiver());
        out.add("backlog_messages", "gauge", inspection.backlogs(), ofRing, Backlog::messages);
        out.add("backlog_bytes", "gauge", inspection.backlogs(), ofRing, Backlog::bytes);
        out.add("read_bytes_total", "counter", inspection.backlogs(), ofRing, Backlog::position);

        out.add(
                "map_entries",
                "gauge",
                inspection.mapSizes().entrySet(),
                map -> label("name", map.getKey()),
                Map.Entry::getValue);
        out.add(
                "counter",
                "untyped",
                inspection.counters(),
                count -> label("name", count.name()) + label("rank", count.rank()),
                CounterValue::value);
        return out.text.toString();
    }

    private <T> void add(
            String name, String type, Collection<T> subjects, Function<T, String> labels, Function<T, Number> value) {
        text.append("# TYPE oriel_" + name + " " + type + "\n");
        for (T subject : subjects) {
            // Prometheus keeps the label "job" for itself.
            String all = label("oriel_job", job).substring(1) + labels.apply(subject);
            text.append("oriel_" + name + "{" + all + "} " + value.apply(subject) + "\n");
        }
    }

    private static String label(String name, Object value) {
        String escaped =
                value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        return "," + name + "=\"" + escaped + "\"";
    }
}
