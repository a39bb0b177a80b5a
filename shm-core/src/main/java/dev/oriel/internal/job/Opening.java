package dev.oriel.internal.job;

/**
 * The word in which a rank says that it has a window open. Each time it opens the window is one <i>opening</i>, with a
 * number of its own. The word is 0 before the first.
 *
 * <pre>
 * bit  63     with bit 0: it held no read lock when it closed; without: it is closing
 * bits 32-62  the rank's incarnation
 * bits  1-31  the opening's number, from 1
 * bit   0     closed
 * </pre>
 */
public final class Opening {
    public static final long CLOSING = Long.MIN_VALUE;
    public static final long CLOSED = 1;
    public static final long CLOSED_WITHOUT_READERS = CLOSING | CLOSED;

    private static final long STATE = CLOSING | CLOSED;

    private Opening() {}

    /** Returns the word of the opening that follows another. */
    public static long after(long word, int incarnation) {
        return (long) incarnation << 32 | (number(word) % Integer.MAX_VALUE + 1L) << 1;
    }

    public static int number(long word) {
        return (int) word >>> 1;
    }

    public static int incarnation(long word) {
        return (int) (word >>> 32) & Integer.MAX_VALUE;
    }

    /** Returns one of this class's constants, or 0 while the window is open. */
    public static long state(long word) {
        return word & STATE;
    }
}
