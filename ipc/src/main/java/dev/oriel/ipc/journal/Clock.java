package dev.oriel.ipc.journal;

/** Two vector clocks: for each process, how many of its events lie in the past of whoever holds this. */
final class Clock {
    /** By order that the journal shows. */
    final long[] known;
    /**
     * By order that there may have been: up to the process's last atomic, signal or message that may have been seen.
     */
    final long[] hinted;

    Clock(int processes) {
        known = new long[processes];
        hinted = new long[processes];
    }

    void join(Clock other) {
        raise(known, other.known);
        raise(hinted, other.hinted);
    }

    /** Takes in all of another's past, as order that there may have been. */
    void joinAsHint(Clock other) {
        raise(hinted, other.known);
        raise(hinted, other.hinted);
    }

    private static void raise(long[] counts, long[] others) {
        for (int i = 0; i < counts.length; i++) {
            counts[i] = Math.max(counts[i], others[i]);
        }
    }
}
