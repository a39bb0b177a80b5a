package dev.oriel.halo;

import static dev.oriel.halo.Checks.cellsOf;
import static dev.oriel.halo.Checks.outside;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds several fields, the reverse, the gather and the geometry against the definition of random grids. */
class SolverCallsModelTest {
    private static final int GRIDS = 15;

    @ParameterizedTest(name = "{0} ranks")
    @ValueSource(ints = {1, 2, 3, 4, 6})
    void everyCallAgreesWithTheModel(int ranks) {
        Suite.runRanks(ranks, comm -> {
            SplittableRandom random = new SplittableRandom(ranks);
            for (int i = 0; i < GRIDS; i++) {
                Grid grid = randomGrid(ranks, 1 + i % 3, random);
                try (Halo halo = Halo.create(comm, grid, JAVA_LONG)) {
                    Model model = new Model(comm, grid, halo);
                    model.checkExchange(1 + random.nextInt(5));
                    model.checkReverse();
                    model.checkExchange(1 + random.nextInt(9));
                    model.checkGather(random.nextInt(ranks));
                    model.checkOwnersAndNeighbours();
                    model.checkInteriorAndRim();
                }
            }
        });
    }

    private static Grid randomGrid(int size, int dimensions, SplittableRandom random) {
        int[] cuts = new int[dimensions];
        Arrays.fill(cuts, 1);
        for (int rest = size, factor = 2; rest > 1; factor++) {
            for (; rest % factor == 0; rest /= factor) {
                cuts[random.nextInt(dimensions)] *= factor;
            }
        }
        int[] widths = random.ints(dimensions, 0, 4).toArray();
        long[] extents = new long[dimensions];
        boolean[] periodic = new boolean[dimensions];
        for (int d = 0; d < dimensions; d++) {
            extents[d] = cuts[d] + random.nextInt(8);
            periodic[d] = random.nextBoolean() && extents[d] >= widths[d];
        }
        return Grid.of(extents)
                .withWidths(widths)
                .withPeriodic(periodic)
                .withCorners(random.nextBoolean())
                .withRanks(cuts);
    }

    private static final class Model {
        private final Communicator comm;
        private final Grid grid;
        private final Halo halo;
        private final Shape whole;
        private final Shape tile;
        private int fieldsMade;

        Model(Communicator comm, Grid grid, Halo halo) {
            this.comm = comm;
            this.grid = grid;
            this.halo = halo;
            whole = Shape.of(grid.extents);
            tile = halo.tile(comm.rank());
            fieldsMade = comm.rank();
        }

        /** What a rank puts in a cell of its nth field, in the tile or not. */
        private static long value(int rank, int n, long[] cell) {
            return new SplittableRandom((Arrays.hashCode(cell) * 64L + n) * 64 + rank).nextLong();
        }

        /** Fields take turns at being padded and native, or plain and on the heap. */
        private ShapedArray field(int n) {
            Shape plain = halo.fieldShape();
            ShapedArray field = fieldsMade++ % 3 != 0
                    ? halo.newField()
                    : ShapedArray.of(MemorySegment.ofArray(new long[(int) plain.size()]), JAVA_LONG, plain);
            for (long[] cell : cellsOf(field.shape())) {
                field.memory().setAtIndex(JAVA_LONG, field.shape().offset(cell), value(comm.rank(), n, cell));
            }
            return field;
        }

        private long[] wrapped(long[] cell) {
            long[] wrapped = cell.clone();
            Arrays.setAll(wrapped, d -> grid.periodic[d] ? Math.floorMod(cell[d], grid.extents[d]) : cell[d]);
            return wrapped;
        }

        private int owner(long[] cell) {
            return IntStream.range(0, comm.size())
                    .filter(rank -> outside(halo.tile(rank), wrapped(cell)) == 0)
                    .findFirst()
                    .orElse(Window.PROC_NULL);
        }

        private Shape widened(Shape box) {
            long[] lower = new long[box.dimensions()];
            long[] upper = new long[box.dimensions()];
            Arrays.setAll(lower, d -> box.lower(d) - grid.widths[d]);
            Arrays.setAll(upper, d -> box.upper(d) + grid.widths[d]);
            return Shape.between(lower, upper);
        }

        private List<long[]> ghostsOf(int rank) {
            Shape own = halo.tile(rank);
            return cellsOf(widened(own)).stream()
                    .filter(cell -> outside(own, cell) == 1 || (grid.corners && outside(own, cell) > 1))
                    .filter(cell -> outside(whole, wrapped(cell)) == 0)
                    .toList();
        }

        private static long[] contents(ShapedArray array) {
            return array.memory().toArray(JAVA_LONG);
        }

        void checkExchange(int count) {
            ShapedArray[] fields =
                    IntStream.range(0, count).mapToObj(this::field).toArray(ShapedArray[]::new);
            List<long[]> expected = Stream.of(fields).map(Model::contents).toList();
            for (long[] cell : ghostsOf(comm.rank())) {
                int owner = owner(cell);
                for (int n = 0; n < count; n++) {
                    expected.get(n)[(int) fields[n].shape().offset(cell)] = value(owner, n, wrapped(cell));
                }
            }
            halo.exchange(fields);
            for (int n = 0; n < count; n++) {
                assertThat(contents(fields[n])).as("field %d of %s", n, grid).isEqualTo(expected.get(n));
            }
        }

        void checkReverse() {
            ShapedArray field = field(0);
            long[] expected = contents(field);
            for (int rank = 0; rank < comm.size(); rank++) {
                for (long[] cell : ghostsOf(rank)) {
                    if (outside(tile, wrapped(cell)) == 0) {
                        expected[(int) field.shape().offset(wrapped(cell))] += value(rank, 0, cell);
                    }
                }
            }
            halo.reverse(field, Op.SUM);
            assertThat(contents(field)).as("reverse of %s", grid).isEqualTo(expected);
        }

        void checkGather(int root) {
            long[] all = new long[(int) whole.size()];
            ShapedArray array = ShapedArray.of(MemorySegment.ofArray(all), JAVA_LONG, whole);
            halo.gather(root, field(0), comm.rank() == root ? array : null);
            if (comm.rank() == root) {
                assertThat(all)
                        .as("gather of %s", grid)
                        .isEqualTo(cellsOf(whole).stream()
                                .mapToLong(cell -> value(owner(cell), 0, cell))
                                .toArray());
            }
        }

        void checkOwnersAndNeighbours() {
            assertThat(halo.cuts()).isEqualTo(grid.ranks);
            assertThat(halo.fieldShape()).isEqualTo(widened(tile));
            assertThat(cellsOf(widened(whole))).allMatch(cell -> halo.owner(cell) == owner(cell));
            long[] threes = new long[tile.dimensions()];
            Arrays.fill(threes, 3);
            for (long[] choice : cellsOf(Shape.of(threes))) {
                int[] direction =
                        Arrays.stream(choice).mapToInt(c -> (int) c - 1).toArray();
                long[] cell = new long[direction.length];
                Arrays.setAll(cell, d -> direction[d] > 0 ? tile.upper(d) + 1 : tile.lower(d) + direction[d]);
                assertThat(halo.neighbour(direction)).as("%s", grid).isEqualTo(owner(cell));
            }
        }

        void checkInteriorAndRim() {
            List<Shape> boxes = Stream.concat(Stream.of(halo.interior()), halo.rim().stream())
                    .toList();
            assertThat(halo.rim()).isUnmodifiable().allMatch(box -> box.size() > 0);
            assertThat(boxes.stream().mapToLong(Shape::size).sum()).isEqualTo(tile.size());
            for (long[] cell : cellsOf(tile)) {
                Shape reach = widened(Shape.between(cell, cell));
                boolean inner = IntStream.range(0, cell.length)
                        .allMatch(d -> reach.lower(d) >= tile.lower(d) && reach.upper(d) <= tile.upper(d));
                assertThat(outside(halo.interior(), cell) == 0).isEqualTo(inner);
                assertThat(boxes.stream().filter(box -> outside(box, cell) == 0).count())
                        .isOne();
            }
        }
    }
}
