package dev.oriel.bench.workloads;

import dev.oriel.jmh.Workload;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work, and whom Oriel is compared with on it.
 *
 * @param series the curve that the row is a point of, or empty
 * @param bytes the size of what a step works on, or 0 if that says nothing
 * @param launch what is started in place of the work, for a whole program or first calls
 */
public record Row(
        Section section,
        String name,
        String title,
        String series,
        long bytes,
        Cast cast,
        int ranks,
        Function<Rig, Workload> work,
        List<Rival> rivals,
        @Nullable Launch launch) {

    /** The rows that a user cares about most, won or lost. They are run by default, and lead the report. */
    public static final List<String> HEADLINES = List.of(
            "lattice-cold",
            "halo-step",
            "launch",
            "first-fence",
            "put-8b",
            "fence",
            "allreduce-1m",
            "channel-trip",
            "channel-stream",
            "map-get-10k");

    public enum Section {
        /** Measured twice: in a fresh JVM, and in one warmed by a mixed workload. */
        MAIN,
        SWEEP,
        RECONCILE,
        SCALING
    }

    /** Who works. */
    public enum Cast {
        /** Rank 0 alone, pinned. */
        SOLO,
        /** Two pinned ranks, so the time depends on that of a cache line between them. */
        PAIR,
        /** A pair whose steps are also timed one by one. */
        ROUND_TRIP,
        /** Any number of unpinned ranks. */
        CROWD,
        /** Two ranks, timed from the command that starts them until it ends. */
        WHOLE_PROGRAM,
        /** Two new ranks, of which only the steps are timed. */
        FIRST_CALLS,
        /** One pinned rank in each of several JVMs, of which the slowest counts. */
        SLOWEST_JVM;

        public boolean paired() {
            return this == PAIR || this == ROUND_TRIP;
        }

        public boolean needsFreshJvms() {
            return this == WHOLE_PROGRAM || this == FIRST_CALLS || this == SLOWEST_JVM;
        }
    }

    /** A job of {@link ColdStarts} that is started {@code times} times, each of which is a sample. */
    public record Launch(String work, int steps, boolean bound, int times) {}

    /** Someone else who does a row's work. */
    public sealed interface Rival {
        String name();

        /** Returns the most that Oriel's time over this one's is meant to be, if there is a goal. */
        @Nullable
        Double target();
    }

    /** Open MPI, running the function of this name in {@code peer.c}. */
    public record MpiRival(String work, @Nullable Double target) implements Rival {
        @Override
        public String name() {
            return "Open MPI";
        }
    }

    /** Java code, always in a fresh JVM, which is where it is fastest. */
    public record JvmRival(
            String name,
            Function<Rig, Workload> work,
            @Nullable Double target) implements Rival {
        public static final String AERON = "Aeron IPC";
        public static final String CHRONICLE_MAP = "Chronicle Map";
    }
}
