package dev.oriel.cli.inspect;

import dev.oriel.internal.inspect.Table;
import dev.oriel.ipc.Snapshot.Backlog;
import dev.oriel.ipc.Snapshot.CounterValue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Words the backlogs, maps and counters of one job. From the second look on, it gives their rates too. */
public final class Traffic {
    private Map<List<?>, Long> earlier = Map.of();
    private Map<List<?>, Long> latest = new HashMap<>();
    private long latestNanos;
    private double seconds;

    /** Returns tables, with the longest backlogs first and no more of them than {@code mostRings}. */
    public String describe(Inspection inspection, long nanos, int mostRings) {
        earlier = latest;
        latest = new HashMap<>();
        seconds = (nanos - latestNanos) / 1e9;
        latestNanos = nanos;

        Table maps = new Table("MAP", "ENTRIES");
        inspection.mapSizes().forEach((name, size) -> maps.add(name, withRate(size, name)));
        Table counters = new Table("COUNTER", "RANK", "VALUE");
        for (CounterValue count : inspection.counters()) {
            counters.add(count.name(), count.rank(), withRate(count.value(), count.name(), count.rank()));
        }
        return rings(inspection.backlogs(), mostRings) + maps.asSection() + counters.asSection();
    }

    private String rings(List<Backlog> unsorted, int most) {
        Table rings = new Table("CHANNEL OR SERVER", "SESSION", "FROM", "TO", "BACKLOG", "IN BYTES", "POSITION");
        List<Backlog> backlogs = unsorted.stream()
                .sorted(Comparator.comparingLong(Backlog::messages).reversed())
                .toList();
        for (int i = 0; i < backlogs.size(); i++) {
            Backlog ring = backlogs.get(i);
            String position = withRate(ring.position(), ring.name(), ring.session(), ring.sender(), ring.receiver());
            if (i < most) {
                rings.add(
                        ring.name(),
                        ring.session() == 0 ? "-" : ring.session(),
                        rank(ring.sender()),
                        rank(ring.receiver()),
                        ring.messages(),
                        ring.bytes(),
                        position);
            }
        }
        return rings.asSection() + (backlogs.size() > most ? "and " + (backlogs.size() - most) + " more\n" : "");
    }

    private static Object rank(int rank) {
        return rank == Backlog.NO_RANK ? "-" : rank;
    }

    private String withRate(long value, Object... subject) {
        latest.put(List.of(subject), value);
        Long before = earlier.get(List.of(subject));
        return value + (before == null ? "" : String.format(Locale.ROOT, " (%+.0f/s)", (value - before) / seconds));
    }
}
