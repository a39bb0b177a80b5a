package dev.oriel.halo;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares every byte of a field, on random grids, with what the grid's definition says it should hold. */
class HaloModelTest {
    private static final int GRIDS = 30;
    private static final int EXCHANGES = 4;
    private static final byte UNTOUCHED = -1;
    private static final List<ValueLayout> ELEMENTS =
            List.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_SHORT, JAVA_BYTE);

    private record Model(long[] extents, boolean[] periodic, int width, boolean corners, int cellBytes) {
        byte[] field(Shape shape, Shape tile, int exchange, boolean exchanged) {
            byte[] bytes = new byte[(int) shape.size() * cellBytes];
            for (int cell = 0; cell < shape.size(); cell++) {
                long place = 0;
                int outsideTile = 0;
                boolean outsideGrid = false;
                long rest = cell;
                for (int d = extents.length - 1; d >= 0; d--) {
                    long index = shape.lower(d) + rest % shape.extent(d);
                    rest /= shape.extent(d);
                    outsideTile += index < tile.lower(d) || index > tile.upper(d) ? 1 : 0;
                    outsideGrid |= !periodic[d] && (index < 0 || index >= extents[d]);
                    place = place * extents[d] + Math.floorMod(index, extents[d]);
                }
                boolean known = outsideTile == 0 || (exchanged && !outsideGrid && (corners || outsideTile == 1));
                long value = new SplittableRandom(place * EXCHANGES + exchange).nextLong();
                for (int b = 0; b < cellBytes; b++) {
                    bytes[cell * cellBytes + b] = known ? (byte) (value >> (Byte.SIZE * b)) : UNTOUCHED;
                }
            }
            return bytes;
        }
    }

    @ParameterizedTest(name = "{0} ranks")
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void theHaloHoldsTheOwnersCellsAndNothingElseChanges(int ranks) {
        Suite.runRanks(ranks, comm -> {
            SplittableRandom random = new SplittableRandom(ranks);
            for (int i = 0; i < GRIDS; i++) {
                checkRandomGrid(comm, 1 + i % 3, random);
            }
        });
    }

    private static void checkRandomGrid(Communicator comm, int dimensions, SplittableRandom random) {
        int[] cuts = new int[dimensions];
        Arrays.fill(cuts, 1);
        for (int rest = comm.size(), factor = 2; rest > 1; factor++) {
            for (; rest % factor == 0; rest /= factor) {
                cuts[random.nextInt(dimensions)] *= factor;
            }
        }
        int width = 1 + random.nextInt(2) * random.nextInt(4);
        long[] extents = new long[dimensions];
        boolean[] periodic = new boolean[dimensions];
        for (int d = 0; d < dimensions; d++) {
            extents[d] = cuts[d] + random.nextInt(10); // often tiles narrower than the halo
            periodic[d] = random.nextBoolean() && extents[d] >= width;
        }
        ValueLayout element = ELEMENTS.get(random.nextInt(ELEMENTS.size()));
        Model model = new Model(extents, periodic, width, random.nextBoolean(), (int) element.byteSize());
        Grid grid = Grid.of(extents).withPeriodic(periodic).withWidth(width).withCorners(model.corners());
        grid = random.nextBoolean() ? grid.withRanks(cuts) : grid;

        try (Halo halo = Halo.create(comm, grid, element);
                Arena arena = Arena.ofConfined()) {
            checkTiles(halo, comm.size(), extents);
            Shape shape = halo.fieldShape();
            Shape tile = halo.tile(comm.rank());
            for (int exchange = 0; exchange < EXCHANGES; exchange++) {
                byte[] before = model.field(shape, tile, exchange, false);
                MemorySegment memory =
                        random.nextBoolean() ? MemorySegment.ofArray(before) : arena.allocateFrom(JAVA_BYTE, before);
                halo.exchange(ShapedArray.of(memory, element, shape));
                assertThat(memory.toArray(JAVA_BYTE))
                        .as("%s of %s, exchange %d", element, grid, exchange)
                        .isEqualTo(model.field(shape, tile, exchange, true));
            }
        }
    }

    private static void checkTiles(Halo halo, int size, long[] extents) {
        List<Shape> tiles = IntStream.range(0, size).mapToObj(halo::tile).toList();
        assertThat(tiles.stream().mapToLong(Shape::size).sum())
                .isEqualTo(Shape.of(extents).size());
        for (int d = 0; d < extents.length; d++) {
            assertThat(tiles.getFirst().extent(d) - tiles.getLast().extent(d)).isBetween(0L, 1L);
        }
    }

    @ParameterizedTest(name = "{0} ranks")
    @ValueSource(ints = {2, 5})
    void aRankThatRunsAheadNeverOverwritesAMessageThatIsUnread(int ranks) {
        Suite.runRanks(ranks, comm -> {
            int columns = 40;
            Grid grid = Grid.of(ranks, columns).withPeriodic(true, false).withRanks(ranks, 1);
            try (Halo halo = Halo.create(comm, grid, JAVA_LONG)) {
                ShapedArray field = ShapedArray.allocate(Arena.ofAuto(), JAVA_LONG, halo.fieldShape());
                long row = comm.rank();
                long stale = 0;
                for (long step = 1; step <= 5_000; step++) {
                    long now = step;
                    LongStream.range(0, columns).forEach(j -> field.setLong(row, j, now));
                    halo.begin(field);
                    field.setLong(row, 0, -1); // the message has left already
                    halo.finish();
                    stale += LongStream.range(0, columns)
                            .filter(j -> field.getLong(row - 1, j) != now || field.getLong(row + 1, j) != now)
                            .count();
                }
                assertThat(stale).isZero();
            }
        });
    }
}
