package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Which rank owns which cells of a grid, and where each rank's halo comes from. Ranks are in row-major order. */
final class Tiling {
    /** A box of one rank's halo, whose cells all belong to one owner. */
    record Patch(int owner, List<Span> spans) {
        long cells() {
            return spans.stream().mapToLong(Span::length).reduce(1, (a, b) -> a * b);
        }
    }

    /** One side of a patch: the owner has it at {@code source}, and the halo at {@code index}. */
    record Span(int coordinate, long source, long index, long length, boolean inHalo) {}

    private final Grid grid;
    private final int dimensions;
    private final int[] counts;

    Tiling(Grid grid, int size) {
        this.grid = grid;
        dimensions = grid.extents.length;
        counts = grid.ranks.length > 0 ? grid.ranks : cheapestCuts(size);
        if (Arrays.stream(counts).asDoubleStream().reduce(1, (a, b) -> a * b) != size) {
            throw new RmaException(
                    ErrorClass.SIZE, "The " + grid + " cannot be cut into " + size + " tiles of at least one cell");
        }
    }

    /** Of equally short cuts, those across the first dimensions win, since they give contiguous faces. */
    private int[] cheapestCuts(int size) {
        int[] best = new int[dimensions];
        double leastCost = Double.POSITIVE_INFINITY;
        for (int first = size; first >= 1; first--) {
            for (int second = size / first; second >= 1; second--) {
                int[] cuts = Arrays.copyOf(new int[] {first, second, size / first / second}, dimensions);
                double cost = 0;
                int tiles = 1;
                for (int d = 0; d < dimensions; d++) {
                    cost += cuts[d] > grid.extents[d] ? Double.POSITIVE_INFINITY : (cuts[d] - 1) * crossSection(d);
                    tiles *= cuts[d];
                }
                if (tiles == size && cost < leastCost) {
                    best = cuts;
                    leastCost = cost;
                }
            }
        }
        return best;
    }

    private double crossSection(int dimension) {
        long cells = Arrays.stream(grid.extents).reduce(1, (a, b) -> a * b) / grid.extents[dimension];
        return (double) cells;
    }

    /** Returns a rank's own cells, and {@code margin} more on every side. */
    Shape tile(int rank, int margin) {
        long[] lower = new long[dimensions];
        long[] upper = new long[dimensions];
        int rest = rank;
        for (int d = dimensions - 1; d >= 0; d--) {
            lower[d] = start(d, rest % counts[d]) - margin;
            upper[d] = start(d, rest % counts[d] + 1) - 1 + margin;
            rest /= counts[d];
        }
        return Shape.between(lower, upper);
    }

    /** The first tiles take one each of the cells that are left over. */
    private long start(int dimension, int coordinate) {
        long extent = grid.extents[dimension];
        return extent / counts[dimension] * coordinate + Math.min(coordinate, extent % counts[dimension]);
    }

    /** Returns the patches of a rank's halo, in the same order whoever asks. */
    List<Patch> halo(int rank) {
        List<Patch> patches = new ArrayList<>();
        collect(tile(rank, 0), 0, List.of(), patches);
        return patches;
    }

    private void collect(Shape tile, int owner, List<Span> chosen, List<Patch> patches) {
        int dimension = chosen.size();
        if (dimension == dimensions) {
            long outside = chosen.stream().filter(Span::inHalo).count();
            if (outside == 1 || (outside > 1 && grid.corners)) {
                patches.add(new Patch(owner, chosen));
            }
            return;
        }
        for (Span span : spans(dimension, tile.lower(dimension), tile.upper(dimension) + 1)) {
            List<Span> longer = new ArrayList<>(chosen);
            longer.add(span);
            collect(tile, owner * counts[dimension] + span.coordinate(), longer, patches);
        }
    }

    /** Cuts the indices from {@code start - width} to {@code end + width} wherever their owner changes. */
    private List<Span> spans(int dimension, long start, long end) {
        List<Span> spans = new ArrayList<>();
        long wrap = grid.periodic[dimension] ? grid.extents[dimension] : 0;
        for (long shift : wrap == 0 ? new long[] {0} : new long[] {-wrap, 0, wrap}) {
            for (int coordinate = 0; coordinate < counts[dimension]; coordinate++) {
                long from = Math.max(start(dimension, coordinate) + shift, start - grid.width);
                long to = Math.min(start(dimension, coordinate + 1) + shift, end + grid.width);
                if (from < to) {
                    spans.add(new Span(coordinate, from - shift, from, to - from, from != start));
                }
            }
        }
        return spans;
    }
}
