package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;

/**
 * One record as it is read; {@link TraceEvent} says what the numbers mean.
 *
 * @param site the call site, or nothing if it was not recorded
 * @param repeats 0 unless this is an access
 */
record Event(
        Rank rank,
        TraceEvent kind,
        long time,
        int thread,
        String site,
        long scope,
        int peer,
        long offset,
        long length,
        long stride,
        long repeats) {
    boolean isAccess() {
        return repeats > 0;
    }

    long bytes() {
        return length * repeats;
    }
}
