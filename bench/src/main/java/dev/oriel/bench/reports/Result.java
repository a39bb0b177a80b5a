package dev.oriel.bench.reports;

import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Rival;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.jmh.internal.Units;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line of a table: a row in one kind of JVM and one state of the host, beside at most one rival. */
public record Result(
        Section section,
        String name,
        String title,
        String series,
        long bytes,
        int ranks,
        Jvm jvm,
        Figure oriel,
        @Nullable Versus versus) {

    public enum Jvm {
        /** A JMH fork that sees this one row. */
        FRESH("in a fresh JVM"),
        /** One JVM that has been on the {@code Tour}, and has run all the rows before this one. */
        ORDINARY("in a JVM warmed by a mixed workload");

        private final String description;

        Jvm(String description) {
            this.description = description;
        }

        String description() {
            return description;
        }
    }

    public enum Verdict {
        MET,
        MISSED,
        NO_TARGET,
        /** The two sides were never measured in the same state of the host. */
        NOT_COMPARABLE
    }

    /** The ratio is Oriel's time over the peer's. */
    public record Versus(
            String peer,
            Figure figure,
            @Nullable Double ratio,
            @Nullable Double target,
            Verdict verdict) {}

    /** Returns the number of samples on the side that has fewer. */
    int support() {
        return versus == null
                ? oriel.samples()
                : Math.min(oriel.samples(), versus.figure().samples());
    }

    /** Returns what grows along this result's curve. */
    long x() {
        return section == Section.SCALING ? ranks : bytes;
    }

    String xLabel() {
        return section == Section.SCALING ? ranks + " ranks" : Units.bytes(bytes);
    }

    public static List<Result> alone(Row row, Jvm jvm, List<Sample> ours) {
        List<Match> states = Match.find(ours, ours);
        List<Match> shown = states.isEmpty() ? List.of(new Match(ours, ours)) : chosen(row, states);
        return shown.stream().map(state -> of(row, jvm, state.ours(), null)).toList();
    }

    public static List<Result> against(Row row, Jvm jvm, List<Sample> ours, Rival rival, List<Sample> theirs) {
        List<Match> matches = Match.find(ours, theirs);
        if (matches.isEmpty()) {
            Versus apart = new Versus(rival.name(), Figure.of(theirs), null, rival.target(), Verdict.NOT_COMPARABLE);
            return List.of(of(row, jvm, ours, apart));
        }
        return chosen(row, matches).stream()
                .map(match -> of(row, jvm, match.ours(), judge(rival, match)))
                .toList();
    }

    /** A point of a curve can show only one state. */
    private static List<Match> chosen(Row row, List<Match> matches) {
        return row.section() == Section.MAIN
                ? matches
                : matches.stream().max(Comparator.comparingInt(Match::support)).stream()
                        .toList();
    }

    private static Versus judge(Rival rival, Match match) {
        Figure theirs = Figure.of(match.theirs());
        double ratio = Figure.of(match.ours()).nanos() / theirs.nanos();
        Double target = rival.target();
        Verdict verdict = target == null ? Verdict.NO_TARGET : ratio <= target ? Verdict.MET : Verdict.MISSED;
        return new Versus(rival.name(), theirs, ratio, target, verdict);
    }

    private static Result of(Row row, Jvm jvm, List<Sample> ours, @Nullable Versus versus) {
        return new Result(
                row.section(),
                row.name(),
                row.title(),
                row.series(),
                row.bytes(),
                row.ranks(),
                jvm,
                Figure.of(ours),
                versus);
    }
}
