package dev.oriel.internal.trace;

import java.util.List;

/** The service that records what ranks do. It is loaded only if {@code ORIEL_TRACE} is set. */
public interface Tracer {
    /**
     * One rank in one job, from when it enters until it leaves.
     *
     * @param jobCreated when the job was made, in epoch milliseconds: it tells jobs of one name apart
     */
    record Subject(String job, long jobCreated, int rank, int size, int incarnation) {}

    /** Takes one rank's events, from any thread. It throws nothing, and ignores what comes after it is closed. */
    interface Log {
        /** Records {@link TraceEvent#OPEN}. */
        void opened(long window, String name, boolean byName);

        /** Records an event; {@link TraceEvent} says what the numbers mean. */
        void record(TraceEvent event, long scope, int peer, long offset, long length, long stride, long repeats);

        void close();
    }

    /** Returns the options that a JVM needs in order to keep a log quietly. */
    List<String> jvmOptions();

    /** Starts a rank's log in a directory, or throws an {@code RmaException} that says what is lacking. */
    Log open(String directory, boolean callSites, Subject subject);
}
