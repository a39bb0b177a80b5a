package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.Tracer;

/**
 * The writer of one queue.
 *
 * @param index its place in {@link Journal#ranks}
 * @param process the same for ranks that shared a JVM
 */
record Rank(int index, Tracer.Subject subject, long process, String boot) {
    /** A job, apart from others of its name. */
    record Job(String name, long created, int size) {}

    Job job() {
        return new Job(subject.job(), subject.jobCreated(), subject.size());
    }

    int number() {
        return subject.rank();
    }

    @Override
    public String toString() {
        return "rank " + number() + (subject.incarnation() > 1 ? " (start " + subject.incarnation() + ")" : "");
    }
}
