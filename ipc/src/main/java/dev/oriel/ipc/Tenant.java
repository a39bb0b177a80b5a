package dev.oriel.ipc;

import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;

/**
 * The shared word that says which process is the server of a name, or the client in one of its slots. It is 0 while
 * there is none.
 *
 * <pre>
 * bits 41-62  counts the servers, so that two of one process differ
 * bits 10-40  the incarnation
 * bits  2-9   the rank
 * bits  0-1   the phase
 * </pre>
 */
final class Tenant {
    /** A client's memory has been given back. The slot is free once nothing is left of that client's process. */
    static final int RELEASED = 0;
    /** A client is getting its rings ready. */
    static final int CLAIMED = 1;

    static final int OPEN = 2;
    /** It has closed, and none of its threads can write any more. */
    static final int CLOSED = 3;

    private static final int PHASE_MASK = 3;
    private static final int RANK_SHIFT = 2;
    private static final int INCARNATION_SHIFT = 10;
    private static final int COUNT_SHIFT = 41;

    private Tenant() {}

    /** Returns the word with which this process follows another tenant. */
    static long after(long word, Job job, int phase) {
        long count = ((word >>> COUNT_SHIFT) + 1) << COUNT_SHIFT & Long.MAX_VALUE;
        return count | (long) job.incarnation() << INCARNATION_SHIFT | (long) job.rank() << RANK_SHIFT | phase;
    }

    static int phase(long word) {
        return (int) word & PHASE_MASK;
    }

    static long inPhase(long word, int phase) {
        return (word & ~PHASE_MASK) | phase;
    }

    static int rank(long word) {
        return (int) word >>> RANK_SHIFT & 0xff;
    }

    /** Garbage names no process, so that has ended. */
    private static Fate fate(long word, Job job) {
        int incarnation = (int) (word >>> INCARNATION_SHIFT) & Integer.MAX_VALUE;
        return rank(word) < job.size() ? job.liveness().of(rank(word), incarnation) : Fate.RESTARTED;
    }

    /** Returns whether the tenant is still there. If not, read the word again: it may have closed and then gone. */
    static boolean isPresent(long word, Job job) {
        return (phase(word) == CLAIMED || phase(word) == OPEN)
                && fate(word, job).mayWrite();
    }

    /** Returns whether nothing of the tenant can write any more, not even a system call of a dying process. */
    static boolean isWhollyGone(long word, Job job) {
        return phase(word) == CLOSED || job.liveness().isWhollyGone(rank(word), fate(word, job));
    }
}
