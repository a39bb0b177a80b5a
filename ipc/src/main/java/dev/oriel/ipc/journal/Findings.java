package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the race check has found, and what it could not judge, in words. A loop's repeats are counted as one. */
final class Findings {
    private static final int MAX_RACES_SHOWN = 50;
    private static final int MAX_WINDOWS_SHOWN = 10;

    private record Call(int rank, TraceEvent kind, String site) {
        Call(Event event) {
            this(event.rank().index(), event.kind(), event.site());
        }
    }

    private record Pair(long window, int target, Set<Call> calls) {}

    private static final class Race {
        final String description;
        long times;

        Race(String description) {
            this.description = description;
        }
    }

    private final Journal journal;
    private final Map<Pair, Race> races = new LinkedHashMap<>();
    private final Set<Long> doubtfulWindows = new LinkedHashSet<>();
    private final Set<Long> directWindows = new LinkedHashSet<>();
    private final List<String> gaps = new ArrayList<>();
    private long accesses;
    private long unshown;
    private long doubtful;
    private long forgotten;
    private boolean sitesLacking;

    Findings(Journal journal) {
        this.journal = journal;
    }

    void judged() {
        accesses++;
    }

    /** Notes a conflict. If the earlier call did come first, all that it lacked was completion. */
    void conflict(History.Conflict conflict, Event later, boolean issuedBefore) {
        if (!conflict.certain()) {
            doubtful++;
            note(doubtfulWindows, later.scope());
            return;
        }
        Event earlier = conflict.earlier().event();
        Pair pair = new Pair(later.scope(), later.peer(), Set.of(new Call(earlier), new Call(later)));
        if (races.size() == MAX_RACES_SHOWN && !races.containsKey(pair)) {
            unshown++;
            return;
        }
        races.computeIfAbsent(pair, _ -> new Race(describe(earlier, later, conflict.bytes(), issuedBefore))).times++;
        sitesLacking |= earlier.site().isEmpty() || later.site().isEmpty();
    }

    private String describe(Event earlier, Event later, Footprint bytes, boolean issuedBefore) {
        return "Race on bytes " + bytes.start() + "-" + (bytes.end() - 1) + " of rank " + later.peer() + "'s part of "
                + journal.windowName(later.scope()) + "\n" + describe(earlier) + describe(later)
                + (issuedBefore
                        ? "  The first came first, but no flush or end of its epoch completed it in time.\n"
                        : "");
    }

    private static String describe(Event event) {
        String call = event.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return "  " + event.rank() + ": " + call + (event.site().isEmpty() ? "" : " at " + event.site()) + "\n";
    }

    void direct(long window) {
        note(directWindows, window);
    }

    private static void note(Set<Long> windows, long window) {
        if (windows.size() <= MAX_WINDOWS_SHOWN) {
            windows.add(window);
        }
    }

    void forgotten(int count) {
        forgotten += count;
    }

    void missing(Rank.Job job, BitSet ranks) {
        gaps.add("ranks " + ranks + " of job " + job.name() + ", which have no journal here, and order through them");
    }

    void blinded(Rank rank) {
        gaps.add("all that follows the damage to the journal of " + rank);
    }

    boolean hasRace() {
        return !races.isEmpty();
    }

    void print(PrintWriter out) {
        for (Race race : races.values()) {
            out.println(race.description + (race.times > 1 ? "  These calls raced " + race.times + " times.\n" : ""));
        }
        String verdict = races.isEmpty() ? "No race" : races.size() + (races.size() == 1 ? " race" : " races");
        out.println(verdict + (unshown > 0 ? " shown, and " + unshown + " more conflicts," : "") + " in " + accesses
                + " accesses (" + journal.records() + " records).");
        if (sitesLacking) {
            out.println("For the source lines, run with --trace-sites or ORIEL_TRACE_SITES=true.");
        }
        if (doubtful > 0) {
            out.println("Not judged: at least " + doubtful + (doubtful == 1 ? " conflict" : " conflicts") + " in "
                    + names(doubtfulWindows) + " that atomics, signals, messages or a rank's end may have ordered.");
        }
        if (!directWindows.isEmpty()) {
            out.println("Not judged: direct loads and stores in " + names(directWindows) + ".");
        }
        if (forgotten > 0) {
            out.println("Not judged: later conflicts with " + forgotten + " accesses, which were too many to keep.");
        }
        gaps.forEach(gap -> out.println("Not judged: " + gap + "."));
    }

    private String names(Set<Long> windows) {
        List<String> shown = windows.stream()
                .limit(MAX_WINDOWS_SHOWN)
                .map(journal::windowName)
                .toList();
        return String.join(", ", shown) + (windows.size() > shown.size() ? " and more" : "");
    }
}
