package dev.oriel.internal.sync;

import dev.oriel.internal.job.Opening;

/**
 * The name by which a lock or a gate knows who holds it: one {@link Opening} of one rank. Whatever an earlier opening
 * has left behind is thus recognisably stale, and nobody has to find and clear it in time. A name is never 0.
 *
 * <pre>
 * bits 8-38  the opening's number
 * bits 0-7   rank
 * </pre>
 */
public final class Holder {
    private static final int RANK_BITS = 8;

    private Holder() {}

    static long of(int rank, long opening) {
        return (long) Opening.number(opening) << RANK_BITS | rank;
    }

    public static int rank(long holder) {
        return (int) holder & ((1 << RANK_BITS) - 1);
    }

    static int openingNumber(long holder) {
        return (int) (holder >>> RANK_BITS);
    }
}
