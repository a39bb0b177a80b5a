package dev.oriel.internal.sync;

import dev.oriel.internal.job.Opening;

/**
 * The id that a lock or a gate stores for its holder, which identifies one {@link Opening} of one rank. An id that an
 * earlier opening left behind can be recognised as stale, so nobody has to clear it. An id is never 0.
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
