package dev.oriel.internal.inspect;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Looks for ranks that wait for one another. A rank that waits for itself waits for another thread, and is left out.
 */
final class Cycles {
    private final List<JobSnapshot.Rank> ranks;
    private final BitSet visited = new BitSet();
    private final List<Integer> path = new ArrayList<>();

    private Cycles(List<JobSnapshot.Rank> ranks) {
        this.ranks = ranks;
    }

    /** Returns one cycle, or an empty list. */
    static List<Integer> find(List<JobSnapshot.Rank> ranks) {
        Cycles search = new Cycles(ranks);
        List<Integer> cycle = List.of();
        for (int rank = 0; rank < ranks.size() && cycle.isEmpty(); rank++) {
            cycle = search.from(rank);
        }
        return cycle;
    }

    private List<Integer> from(int rank) {
        int earlier = path.indexOf(rank);
        if (earlier >= 0) {
            return List.copyOf(path.subList(earlier, path.size()));
        }
        if (rank >= ranks.size() || visited.get(rank)) {
            return List.of();
        }
        visited.set(rank);
        path.add(rank);
        for (JobSnapshot.Wait wait : ranks.get(rank).waits()) {
            for (int awaited : wait.waitsFor()) {
                List<Integer> cycle = awaited == rank ? List.of() : from(awaited);
                if (!cycle.isEmpty()) {
                    return cycle;
                }
            }
        }
        path.removeLast();
        return List.of();
    }
}
