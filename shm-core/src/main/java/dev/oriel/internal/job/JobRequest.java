package dev.oriel.internal.job;

import dev.oriel.internal.wait.Backoff;
import java.time.Duration;

/**
 * What a process asks for when it enters a job.
 *
 * @param rank ignored if the entry is {@code OPEN_ANY}
 * @param readers the Unix group that may read a job that this process creates, or empty
 */
public record JobRequest(
        JobFolder folder,
        int rank,
        int size,
        Entry entry,
        boolean persistent,
        Duration timeout,
        Backoff backoff,
        String label,
        String readers) {
    /** How to enter. */
    public enum Entry {
        /** Form a new job with all the other ranks. */
        JOIN,
        /** As {@code JOIN}, but a rank that a launcher has restarted takes its dead predecessor's place. */
        LAUNCHED,
        /** Create or enter the job, and wait for nobody. */
        OPEN,
        /** As {@code OPEN}, with the lowest rank that is free. */
        OPEN_ANY;

        boolean waitsForOthers() {
            return this == JOIN || this == LAUNCHED;
        }
    }

    public JobRequest {
        JobFile.checkRank(rank, size);
    }

    JobRequest withRank(int chosen) {
        return new JobRequest(folder, chosen, size, entry, persistent, timeout, backoff, label, readers);
    }

    String job() {
        return "job \"" + folder.name() + "\"";
    }
}
