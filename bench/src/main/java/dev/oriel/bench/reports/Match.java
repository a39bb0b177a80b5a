package dev.oriel.bench.reports;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Samples of Oriel and of a rival that may be compared, because the host was in the same state for them. */
public record Match(List<Sample> ours, List<Sample> theirs) {
    /** Fewer than this on either side could be one disturbed sample. */
    private static final int MIN_SAMPLES = 2;

    /** Returns a match for each state in which both sides have samples, nearest cores first. */
    public static List<Match> find(List<Sample> ours, List<Sample> theirs) {
        if (Double.isNaN(ours.getFirst().lineBefore())) {
            return List.of(new Match(ours, theirs));
        }
        List<Match> matches = new ArrayList<>();
        List<Sample> oursLeft = new ArrayList<>(ours);
        List<Sample> theirsLeft = new ArrayList<>(theirs);
        while (!oursLeft.isEmpty()) {
            Match best = oursLeft.stream()
                    .map(anchor -> new Match(at(oursLeft, anchor), at(theirsLeft, anchor)))
                    .max(Comparator.comparingInt(Match::support))
                    .orElseThrow();
            if (best.support() < MIN_SAMPLES) {
                break;
            }
            matches.add(best);
            oursLeft.removeAll(best.ours);
            theirsLeft.removeAll(best.theirs);
        }
        matches.sort(Comparator.comparingDouble(match -> match.ours.getFirst().lineBefore()));
        return matches;
    }

    private static List<Sample> at(List<Sample> samples, Sample anchor) {
        return samples.stream()
                .filter(sample -> sample.takenAt(anchor.lineBefore()))
                .toList();
    }

    int support() {
        return Math.min(ours.size(), theirs.size());
    }
}
