package dev.oriel.internal.job;

import dev.oriel.internal.wait.Backoff;
import java.time.Duration;

/** What a process asks for when it enters a job. */
public record JobRequest(
        JobFolder folder, int rank, int size, Entry entry, boolean persistent, Duration timeout, Backoff backoff) {
    /** How to enter. */
    public enum Entry {
        /** Form a new job with all the other ranks. */
        JOIN,
        /** As {@code JOIN}, but a rank that a launcher has restarted takes its dead predecessor's place. */
        LAUNCHED,
        /** Create or enter the job, and wait for nobody. */
        OPEN
    }

    public JobRequest {
        JobFile.checkRank(rank, size);
    }

    String job() {
        return "job \"" + folder.name() + "\"";
    }
}
