package dev.oriel;

import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** An immutable set of ranks of one communicator, in ascending order. */
public final class Group {
    private final int[] ranks;

    private Group(int[] ranks) {
        this.ranks = ranks;
    }

    /**
     * Returns the group of the given ranks. Repeats and {@link Window#PROC_NULL} are dropped, so a list of neighbours
     * can be passed as it is.
     *
     * @throws RmaException of class {@code RANK} if any other rank is negative
     */
    public static Group of(int... ranks) {
        int[] sorted = ranks.clone();
        Arrays.sort(sorted);
        int size = 0;
        for (int rank : sorted) {
            if (rank < 0 && rank != Window.PROC_NULL) {
                throw new RmaException(ErrorClass.RANK, "A group cannot hold rank " + rank + ": ranks start at 0");
            }
            if (rank >= 0 && (size == 0 || sorted[size - 1] != rank)) {
                sorted[size++] = rank;
            }
        }
        return new Group(Arrays.copyOf(sorted, size));
    }

    /** Returns the number of ranks. */
    public int size() {
        return ranks.length;
    }

    /** Returns whether the rank is a member. */
    public boolean contains(int rank) {
        return Arrays.binarySearch(ranks, rank) >= 0;
    }

    /**
     * Returns the member at a position, counting from the lowest.
     *
     * @throws IndexOutOfBoundsException unless {@code 0 <= index < size()}
     */
    public int get(int index) {
        return ranks[index];
    }

    /** Returns the members in a new array. */
    public int[] toArray() {
        return ranks.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Group group && Arrays.equals(ranks, group.ranks);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(ranks);
    }

    /** Returns the members as in {@code {0, 2, 3}}. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int rank : ranks) {
            text.add(Integer.toString(rank));
        }
        return text.toString();
    }
}
