package dev.oriel.jmh;

import dev.oriel.Communicator;
import java.io.Serializable;
import java.util.function.LongConsumer;

/**
 * One rank's end of the transport whose {@link Latency} is measured. Each message carries a {@code long}, its stamp.
 * Neither call may block, or a full transport could stop both ranks.
 */
public interface Endpoint extends AutoCloseable {
    /** Sends a message with this stamp to the other rank, or returns false if there is no room for it now. */
    boolean offer(long stamp);

    /**
     * Passes on the stamps of messages that have arrived, if there are any. Each must be passed on exactly once. In a
     * round trip, rank 1 may instead send the reply itself, as a server does.
     */
    void poll(LongConsumer stamps);

    /** Releases what the factory acquired. It is called on both ranks together, unless one of them has failed. */
    @Override
    default void close() {}

    /** Builds a rank's endpoint. It is sent to the other rank as a {@link Workload.Factory} is. */
    @FunctionalInterface
    interface Factory extends Serializable {
        /** Is called on both ranks together. The communicator belongs to the job. */
        Endpoint create(Communicator comm);
    }
}
