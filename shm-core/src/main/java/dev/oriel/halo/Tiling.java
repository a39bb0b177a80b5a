package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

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

    int[] cuts() {
        return counts.clone();
    }

    /** Returns all the cells of the grid. */
    Shape whole() {
        return Shape.of(grid.extents);
    }

    /** Returns a rank's own cells. */
    Shape tile(int rank) {
        return widened(rank, new int[dimensions]);
    }

    /** Returns a rank's own cells and its halo. */
    Shape field(int rank) {
        return widened(rank, grid.widths);
    }

    private Shape widened(int rank, int[] margins) {
        int[] at = coordinates(rank);
        long[] lower = new long[dimensions];
        long[] upper = new long[dimensions];
        for (int d = 0; d < dimensions; d++) {
            lower[d] = start(d, at[d]) - margins[d];
            upper[d] = start(d, at[d] + 1) - 1 + margins[d];
        }
        return Shape.between(lower, upper);
    }

    private int[] coordinates(int rank) {
        int[] coordinates = new int[dimensions];
        int rest = rank;
        for (int d = dimensions - 1; d >= 0; d--) {
            coordinates[d] = rest % counts[d];
            rest /= counts[d];
        }
        return coordinates;
    }

    int neighbour(int rank, int[] direction) {
        grid.checkOneForEachDimension(direction.length, "neighbour");
        int[] from = coordinates(rank);
        int neighbour = 0;
        for (int d = 0; d < dimensions; d++) {
            long to = (long) from[d] + direction[d];
            if (!grid.periodic[d] && (to < 0 || to >= counts[d])) {
                return Window.PROC_NULL;
            }
            neighbour = neighbour * counts[d] + Math.floorMod(to, counts[d]);
        }
        return neighbour;
    }

    int owner(long[] cell) {
        grid.checkOneForEachDimension(cell.length, "owner");
        int owner = 0;
        for (int d = 0; d < dimensions; d++) {
            long index = Math.floorMod(cell[d], grid.extents[d]);
            if (!grid.periodic[d] && index != cell[d]) {
                return Window.PROC_NULL;
            }
            owner = owner * counts[d] + coordinateOf(d, index);
        }
        return owner;
    }

    /** Undoes {@link #start}. */
    private int coordinateOf(int dimension, long index) {
        long shorter = grid.extents[dimension] / counts[dimension];
        long longerTiles = grid.extents[dimension] % counts[dimension];
        return (int) (index < longerTiles * (shorter + 1) ? index / (shorter + 1) : (index - longerTiles) / shorter);
    }

    /** Returns the cells of a tile that are at least the halo's width from each of its sides. */
    Shape interior(int rank) {
        Shape tile = tile(rank);
        long[] lower = new long[dimensions];
        long[] upper = new long[dimensions];
        for (int d = 0; d < dimensions; d++) {
            lower[d] = Math.min(tile.lower(d) + grid.widths[d], tile.upper(d) + 1);
            upper[d] = Math.max(tile.upper(d) - grid.widths[d], lower[d] - 1);
        }
        return Shape.between(lower, upper);
    }

    /** Peels two slabs off the tile in each dimension. Starting with the first keeps the most rows whole. */
    List<Shape> rim(int rank) {
        Shape interior = interior(rank);
        Shape rest = tile(rank);
        List<Shape> slabs = new ArrayList<>();
        for (int d = 0; d < dimensions; d++) {
            slabs.add(slab(rest, d, rest.lower(d), interior.lower(d) - 1));
            slabs.add(slab(rest, d, interior.upper(d) + 1, rest.upper(d)));
            rest = slab(rest, d, interior.lower(d), interior.upper(d));
        }
        slabs.removeIf(slab -> slab.size() == 0);
        return List.copyOf(slabs);
    }

    /** Returns a box with other bounds in one dimension. */
    static Shape slab(Shape box, int dimension, long first, long last) {
        long[] lower = new long[box.dimensions()];
        long[] upper = new long[box.dimensions()];
        Arrays.setAll(lower, d -> d == dimension ? first : box.lower(d));
        Arrays.setAll(upper, d -> d == dimension ? last : box.upper(d));
        return Shape.between(lower, upper);
    }

    /** The first tiles take one each of the cells that are left over. */
    private long start(int dimension, int coordinate) {
        long extent = grid.extents[dimension];
        return extent / counts[dimension] * coordinate + Math.min(coordinate, extent % counts[dimension]);
    }

    /** Returns the patches of a rank's halo by owner, in an order that is the same on every rank. */
    SortedMap<Integer, List<Patch>> halo(int rank) {
        List<Patch> patches = new ArrayList<>();
        collect(tile(rank), 0, List.of(), patches);
        return patches.stream().collect(Collectors.groupingBy(Patch::owner, TreeMap::new, Collectors.toList()));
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
                long from = Math.max(start(dimension, coordinate) + shift, start - grid.widths[dimension]);
                long to = Math.min(start(dimension, coordinate + 1) + shift, end + grid.widths[dimension]);
                if (from < to) {
                    spans.add(new Span(coordinate, from - shift, from, to - from, from != start));
                }
            }
        }
        return spans;
    }
}
