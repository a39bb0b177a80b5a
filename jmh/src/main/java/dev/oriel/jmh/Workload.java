package dev.oriel.jmh;

import dev.oriel.Communicator;
import java.io.Serializable;

/** One rank's share of the work that a {@link BenchmarkJob} measures. */
@FunctionalInterface
public interface Workload extends AutoCloseable {
    /** Does the work this many times. All ranks do the same number of steps in all, so a step may be collective. */
    void run(int steps);

    /** Releases what the factory acquired. It is called on all ranks together, unless one of them has failed. */
    @Override
    default void close() {}

    /** Builds a rank's workload. It is sent to the other ranks, so a lambda must capture only serializable values. */
    @FunctionalInterface
    interface Factory extends Serializable {
        /** Is called on all ranks together, so it may create windows. The communicator belongs to the job. */
        Workload create(Communicator comm);
    }
}
