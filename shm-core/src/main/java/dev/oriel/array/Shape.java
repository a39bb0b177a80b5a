package dev.oriel.array;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * The bounds of an array's indices, and where each element lies. Elements are in row-major order without gaps: the last
 * index runs fastest. A shape is immutable and holds no memory, so it can describe another rank's array as well.
 */
public final class Shape {
    private final long[] lowers;
    private final long[] extents;
    private final long size;

    // Copies of the first entries, because the JIT compiler cannot lift a checked array load out of a loop as easily.
    private final int dimensions;
    private final long lower0;
    private final long lower1;
    private final long lower2;
    private final long extent0;
    private final long extent1;
    private final long extent2;

    private Shape(long[] lowers, long[] extents) {
        this.lowers = lowers;
        this.extents = extents;
        dimensions = extents.length;
        if (dimensions == 0) {
            throw new RmaException(ErrorClass.ARG, "A shape needs at least one dimension");
        }
        size = product(extents);
        lower0 = lowers[0];
        extent0 = extents[0];
        lower1 = dimensions > 1 ? lowers[1] : 0;
        extent1 = dimensions > 1 ? extents[1] : 0;
        lower2 = dimensions > 2 ? lowers[2] : 0;
        extent2 = dimensions > 2 ? extents[2] : 0;
    }

    /**
     * Returns a shape whose indices start at 0.
     *
     * @param extents the number of indices in each dimension, which may be 0
     * @throws RmaException {@link ErrorClass#SIZE} if an extent is negative or the elements cannot be counted in a
     *     {@code long}; {@link ErrorClass#ARG} if there is no extent
     */
    public static Shape of(long... extents) {
        return new Shape(new long[extents.length], extents.clone());
    }

    /**
     * Returns a shape with the given bounds, both included. For example, the bounds {@code -1} and {@code n} describe
     * {@code n} cells with a halo cell at each end. An upper bound just below the lower one makes the shape empty.
     *
     * @throws RmaException {@link ErrorClass#SIZE} if an upper bound is lower still or the elements cannot be counted
     *     in a {@code long}; {@link ErrorClass#ARG} if the arrays are empty or differ in length
     */
    public static Shape between(long[] lower, long[] upper) {
        if (lower.length != upper.length) {
            throw new RmaException(
                    ErrorClass.ARG, "A shape has " + lower.length + " lower bounds but " + upper.length + " upper");
        }
        long[] lowers = lower.clone();
        long[] extents = new long[lowers.length];
        try {
            Arrays.setAll(extents, d -> Math.incrementExact(Math.subtractExact(upper[d], lowers[d])));
        } catch (ArithmeticException e) {
            throw uncountable("bounds " + Arrays.toString(lower) + " to " + Arrays.toString(upper));
        }
        return new Shape(lowers, extents);
    }

    /** Returns the number of dimensions. */
    public int dimensions() {
        return dimensions;
    }

    /**
     * Returns the first index of a dimension. Dimensions count from 0, and a bad one is an {@link ErrorClass#ARG}
     * error.
     */
    public long lower(int dimension) {
        return lowers[checked(dimension)];
    }

    /**
     * Returns the last index of a dimension. Dimensions count from 0, and a bad one is an {@link ErrorClass#ARG} error.
     */
    public long upper(int dimension) {
        return lower(dimension) + extent(dimension) - 1;
    }

    /**
     * Returns how many indices a dimension has. Dimensions count from 0, and a bad one is an {@link ErrorClass#ARG}
     * error.
     */
    public long extent(int dimension) {
        return extents[checked(dimension)];
    }

    /** Returns the number of elements. */
    public long size() {
        return size;
    }

    /** As {@link #offset(long...)} for one dimension, without allocating. */
    public long offset(long i) {
        checkDimensions(1);
        return position(0, i, lower0, extent0);
    }

    /** As {@link #offset(long...)} for two dimensions, without allocating. */
    public long offset(long i, long j) {
        checkDimensions(2);
        return position(0, i, lower0, extent0) * extent1 + position(1, j, lower1, extent1);
    }

    /** As {@link #offset(long...)} for three dimensions, without allocating. */
    public long offset(long i, long j, long k) {
        checkDimensions(3);
        long row = position(0, i, lower0, extent0) * extent1 + position(1, j, lower1, extent1);
        return row * extent2 + position(2, k, lower2, extent2);
    }

    /**
     * Returns how many elements lie before the given one. That is its displacement in a window that starts with the
     * array and whose displacement unit is the element's size.
     *
     * @throws RmaException {@link ErrorClass#RMA_RANGE} if an index is out of bounds; {@link ErrorClass#ARG} unless
     *     there is one index for each dimension
     */
    public long offset(long... indices) {
        checkDimensions(indices.length);
        long offset = 0;
        for (int d = 0; d < dimensions; d++) {
            offset = offset * extents[d] + position(d, indices[d], lowers[d], extents[d]);
        }
        return offset;
    }

    private long position(int dimension, long index, long lower, long extent) {
        try {
            return Objects.checkIndex(index - lower, extent); // an intrinsic, which the JIT compiler lifts out of loops
        } catch (IndexOutOfBoundsException e) {
            throw outOfBounds(dimension, index);
        }
    }

    private RmaException outOfBounds(int dimension, long index) {
        return new RmaException(
                ErrorClass.RMA_RANGE, "Index " + index + " is outside dimension " + dimension + " of " + this);
    }

    private void checkDimensions(int indices) {
        if (indices != dimensions) {
            throw new RmaException(ErrorClass.ARG, this + " takes " + dimensions + " indices, not " + indices);
        }
    }

    private int checked(int dimension) {
        if (dimension < 0 || dimension >= dimensions) {
            throw new RmaException(ErrorClass.ARG, this + " has no dimension " + dimension);
        }
        return dimension;
    }

    private static long product(long[] extents) {
        long smallest = Arrays.stream(extents).min().orElseThrow();
        if (smallest < 0) {
            throw new RmaException(
                    ErrorClass.SIZE, "A shape's extents must be at least 0, not " + Arrays.toString(extents));
        }
        try {
            return smallest == 0 ? 0 : Arrays.stream(extents).reduce(1, Math::multiplyExact);
        } catch (ArithmeticException e) {
            throw uncountable("extents " + Arrays.toString(extents));
        }
    }

    private static RmaException uncountable(String what) {
        return new RmaException(ErrorClass.SIZE, "The elements of a shape with " + what + " overflow a long");
    }

    /** Returns whether the other is a shape with the same bounds. */
    @Override
    public boolean equals(Object other) {
        return other == this
                || (other instanceof Shape shape
                        && Arrays.equals(lowers, shape.lowers)
                        && Arrays.equals(extents, shape.extents));
    }

    /** Returns a hash code of the bounds. */
    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(lowers) + Arrays.hashCode(extents);
    }

    /** Returns the bounds, such as {@code [-1..8, 0..3]}. */
    @Override
    public String toString() {
        StringJoiner bounds = new StringJoiner(", ", "[", "]");
        for (int d = 0; d < dimensions; d++) {
            bounds.add(lower(d) + ".." + upper(d));
        }
        return bounds.toString();
    }
}
