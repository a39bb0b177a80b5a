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

    /**
     * Builds a rank's workload. It is sent to the other ranks, so the local variables that it captures must be
     * serializable. If it is an anonymous class, makes one, or reads a field such as a {@code @Param}, each rank gets a
     * copy of the benchmark: a new instance with the serializable fields' present values. The other fields are null
     * there, except for final ones that hold a lambda or a plain {@code Object}. Static fields are not copied. The
     * benchmark's constructor runs on each rank, so start the job in a set-up method.
     */
    @FunctionalInterface
    interface Factory extends Serializable {
        /** Is called on all ranks together, so it may create windows. The communicator belongs to the job. */
        Workload create(Communicator comm);
    }
}
