package dev.oriel.ipc.journal;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Adds up each job's traffic and waits. A rank's restarts count as that rank. */
final class Summary implements Analysis {
    private static final String TRAFFIC_ROW = "%6s %6s %12s %15s %15s %15s%n";

    private static final class Traffic {
        long accesses;
        long put;
        long got;
        long atomic;
    }

    private static final class Totals {
        final Map<Integer, Traffic> byTarget = new TreeMap<>();
        final long[] waitedNanos = new long[Waits.KINDS.size()];
    }

    private final Journal journal;
    private final Map<Rank.Job, Map<Integer, Totals>> jobs = new LinkedHashMap<>();
    private final List<Totals> totalsByRank = new ArrayList<>();
    private final Waits waits = new Waits();
    private final List<String> endings = new ArrayList<>();

    Summary(Journal journal) {
        this.journal = journal;
        for (Rank rank : journal.ranks()) {
            totalsByRank.add(jobs.computeIfAbsent(rank.job(), _ -> new TreeMap<>())
                    .computeIfAbsent(rank.number(), _ -> new Totals()));
        }
    }

    @Override
    public void accept(Event event) {
        Totals totals = totalsByRank.get(event.rank().index());
        Event start = waits.accept(event);
        if (start != null) {
            totals.waitedNanos[Waits.KINDS.indexOf(Waits.kindOf(start))] += event.time() - start.time();
        }
        if (event.isAccess()) {
            Traffic traffic = totals.byTarget.computeIfAbsent(event.peer(), _ -> new Traffic());
            traffic.accesses++;
            switch (event.kind()) {
                case PUT, SIGNALLED_PUT -> traffic.put += event.bytes();
                case GET -> traffic.got += event.bytes();
                default -> traffic.atomic += event.bytes();
            }
        }
    }

    @Override
    public void end(Rank rank, boolean left) {
        if (!left) {
            List<String> kinds = waits.unfinished(rank).stream()
                    .map(Waits::kindOf)
                    .distinct()
                    .toList();
            endings.add("In job " + rank.job().name() + ", " + rank + " ended without leaving"
                    + (kinds.isEmpty() ? "." : ", while it waited in: " + String.join(", ", kinds) + "."));
        }
    }

    @Override
    public void lose(Rank rank) {
        endings.add("In job " + rank.job().name() + ", " + rank + " is counted up to the damage.");
    }

    void print(PrintWriter out) {
        jobs.forEach((job, ranks) -> {
            out.println("Job " + job.name() + ", of size " + job.size() + "\n");
            printTraffic(out, ranks);
            printWaits(out, ranks);
        });
        endings.forEach(out::println);
        out.println(journal.records() + " records.");
    }

    private static void printTraffic(PrintWriter out, Map<Integer, Totals> ranks) {
        out.printf(Locale.ROOT, TRAFFIC_ROW, "origin", "target", "accesses", "bytes put", "bytes got", "bytes atomic");
        ranks.forEach((origin, totals) -> totals.byTarget.forEach((target, sum) ->
                out.printf(Locale.ROOT, TRAFFIC_ROW, origin, target, sum.accesses, sum.put, sum.got, sum.atomic)));
    }

    private static void printWaits(PrintWriter out, Map<Integer, Totals> ranks) {
        out.print("\nMilliseconds spent waiting\n  rank");
        Waits.KINDS.forEach(kind -> out.printf(" %11s", kind));
        ranks.forEach((rank, totals) -> {
            out.printf(Locale.ROOT, "%n%6d", rank);
            for (long nanos : totals.waitedNanos) {
                out.printf(Locale.ROOT, " %11.3f", nanos / 1e6);
            }
        });
        out.print("\n\n");
    }
}
