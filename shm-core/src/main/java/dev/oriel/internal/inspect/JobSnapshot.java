package dev.oriel.internal.inspect;

import dev.oriel.internal.job.JobFolder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A look at one job. The components' names are the keys of {@code --json}, and all ranks are numbered as in the job.
 *
 * @param state live, stale, stored (persistent, with no rank up) or unreadable
 * @param problem why it is unreadable
 * @param cycle ranks that each wait for the next, and the last for the first; empty if there are none
 */
public record JobSnapshot(
        String name,
        String path,
        String state,
        @Nullable String problem,
        boolean persistent,
        @Nullable String created,
        long memoryBytes,
        List<Rank> ranks,
        List<Window> windows,
        List<Integer> cycle) {

    /** A rank, which is {@code absent}, {@code alive}, {@code left} or {@code dead}. */
    public record Rank(
            int rank,
            String state,
            String label,
            boolean stopped,
            @Nullable Long pid,
            int incarnation,
            List<Wait> waits) {
        public long longestWaitMillis() {
            return waits.stream().mapToLong(Wait::millis).max().orElse(0);
        }
    }

    /** A thread that has been waiting for more than a moment. */
    public record Wait(
            String kind,
            @Nullable String window,
            @Nullable Integer target,
            List<Integer> waitsFor,
            String since,
            long millis) {}

    /** A window, with the locks on it that are not free. */
    public record Window(
            String id,
            String name,
            String flavor,
            long schema,
            long memoryBytes,
            String file,
            boolean sparse,
            List<Part> parts,
            List<Integer> ranks,
            List<Integer> openIn,
            List<Lock> locks) {}

    /** Where a rank's part lies in its window's file. */
    public record Part(long offset, long bytes) {}

    /** The lock on a target's part, which is {@code shared}, {@code exclusive} or {@code abandoned}. */
    public record Lock(int target, String state, List<Integer> holders) {}

    /** Reads a job. It runs on meanwhile, so this is of a moment and not of an instant. */
    public static JobSnapshot of(JobFolder folder) {
        return JobReader.read(folder);
    }

    public long aliveRanks() {
        return ranks.stream().filter(rank -> rank.state().equals("alive")).count();
    }
}
