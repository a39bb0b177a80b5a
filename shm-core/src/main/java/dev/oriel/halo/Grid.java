package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;

/**
 * A Cartesian grid of cells in one, two or three dimensions, and how far a stencil reaches in it. Indices start at 0. A
 * grid is immutable: each {@code with} method returns a copy.
 */
public final class Grid {
    static final int MAX_DIMENSIONS = 3;
    /** Keeps every count of cells or bytes, halos included, within a {@code long}. */
    private static final long MAX_CELLS = 1L << 56;

    final long[] extents;
    final boolean[] periodic;
    final int[] widths;
    final boolean corners;
    /** Empty if the choice is left to the library. */
    final int[] ranks;

    private Grid(long[] extents, boolean[] periodic, int[] widths, boolean corners, int[] ranks) {
        this.extents = extents;
        this.periodic = periodic;
        this.widths = widths;
        this.corners = corners;
        this.ranks = ranks;
        double cells = 1;
        for (int d = 0; d < extents.length; d++) {
            if (periodic[d] && widths[d] > extents[d]) {
                throw new RmaException(
                        ErrorClass.SIZE,
                        "The halo's width is " + widths[d] + ", but periodic dimension " + d + " has only " + extents[d]
                                + " cells");
            }
            cells *= extents[d] + 2.0 * widths[d];
        }
        if (cells > (double) MAX_CELLS) {
            throw new RmaException(
                    ErrorClass.SIZE, "A grid and its halo may have 2^56 cells, which is too few for " + this);
        }
    }

    /**
     * Returns a grid with that many cells in each dimension. It is not periodic, and its halo is one cell wide and has
     * no corners.
     *
     * @throws RmaException of class {@code ARG} unless there are 1 to 3 extents; {@code SIZE} if one is less than 1
     */
    public static Grid of(long... extents) {
        if (extents.length < 1 || extents.length > MAX_DIMENSIONS) {
            throw new RmaException(
                    ErrorClass.ARG, "A grid has 1 to " + MAX_DIMENSIONS + " dimensions, not " + extents.length);
        }
        if (Arrays.stream(extents).anyMatch(extent -> extent < 1)) {
            throw new RmaException(
                    ErrorClass.SIZE, "A grid's extents must be at least 1, not " + Arrays.toString(extents));
        }
        return new Grid(extents.clone(), new boolean[extents.length], same(extents.length, 1), false, new int[0]);
    }

    /**
     * Sets, for each dimension, whether it wraps around, so that its last cell is followed by its first.
     *
     * @throws RmaException of class {@code ARG} unless there is one value for each dimension; {@code SIZE} if the halo
     *     is wider than a periodic dimension
     */
    public Grid withPeriodic(boolean... periodic) {
        checkOneForEachDimension(periodic.length, "withPeriodic");
        return new Grid(extents, periodic.clone(), widths, corners, ranks);
    }

    /**
     * Sets how many cells the halo reaches beyond a tile. That may be farther than the next tile.
     *
     * @throws RmaException of class {@code SIZE} if that is less than 1, or more than a periodic dimension has
     */
    public Grid withWidth(int cells) {
        if (cells < 1) {
            throw new RmaException(ErrorClass.SIZE, "The halo's width is " + cells + ", but must be at least 1");
        }
        return new Grid(extents, periodic, same(extents.length, cells), corners, ranks);
    }

    /**
     * Sets, for each dimension, how many cells the halo reaches beyond a tile. Where that is 0 there is no halo.
     *
     * @throws RmaException of class {@code ARG} unless there is one width for each dimension; {@code SIZE} if one is
     *     negative, or more than a periodic dimension has
     */
    public Grid withWidths(int... cells) {
        int[] copy = cells.clone();
        checkOneForEachDimension(copy.length, "withWidths");
        if (Arrays.stream(copy).anyMatch(width -> width < 0)) {
            throw new RmaException(
                    ErrorClass.SIZE, "The halo's widths must be at least 0, not " + Arrays.toString(copy));
        }
        return new Grid(extents, periodic, copy, corners, ranks);
    }

    private static int[] same(int dimensions, int width) {
        int[] widths = new int[dimensions];
        Arrays.fill(widths, width);
        return widths;
    }

    /**
     * Sets whether the halo cells that are diagonal to a tile are filled too, as a 9-point or 27-point stencil needs.
     */
    public Grid withCorners(boolean on) {
        return new Grid(extents, periodic, widths, on, ranks);
    }

    /**
     * Sets the number of tiles in each dimension; their product must be the number of ranks. By default the grid is cut
     * so that the fewest cells lie on the borders between tiles.
     *
     * @throws RmaException of class {@code ARG} unless there is one count for each dimension; {@code SIZE} unless each
     *     is from 1 to that dimension's extent
     */
    public Grid withRanks(int... counts) {
        checkOneForEachDimension(counts.length, "withRanks");
        for (int d = 0; d < counts.length; d++) {
            if (counts[d] < 1 || counts[d] > extents[d]) {
                throw new RmaException(
                        ErrorClass.SIZE,
                        "Dimension " + d + " can be cut into 1 to " + extents[d] + " tiles, not " + counts[d]);
            }
        }
        return new Grid(extents, periodic, widths, corners, counts.clone());
    }

    void checkOneForEachDimension(int values, String method) {
        if (values != extents.length) {
            throw new RmaException(
                    ErrorClass.ARG, method + " takes " + extents.length + " values, one a dimension, not " + values);
        }
    }

    /** Returns all the settings. */
    @Override
    public String toString() {
        boolean even = Arrays.equals(widths, same(widths.length, widths[0]));
        return "grid " + Arrays.toString(extents) + ", periodic " + Arrays.toString(periodic)
                + (even ? ", width " + widths[0] : ", widths " + Arrays.toString(widths))
                + (corners ? ", corners" : "") + (ranks.length > 0 ? ", ranks " + Arrays.toString(ranks) : "");
    }
}
