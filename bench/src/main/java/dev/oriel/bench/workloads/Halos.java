package dev.oriel.bench.workloads;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Ghosts;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/**
 * Exchanges between two ranks, with no computing. Each step ends with a look at every eighth ghost, so that the data
 * has to reach this core.
 */
public final class Halos {
    public static final int SIDE = 64;
    public static final int GHOSTS = 1000;

    private static final int CELLS_PER_LINE = 8;
    /** A rank wants one entry, at an irregular place, of every so many that the other owns. */
    private static final int GHOST_SPACING = 10;

    private Halos() {}

    /** Two square tiles of doubles lie on a ring, so that each rank trades two edges with the other. */
    public static Workload exchange(Rig rig, boolean columns) {
        Grid grid = columns
                ? Grid.of(SIDE, 2L * SIDE).withRanks(1, 2)
                : Grid.of(2L * SIDE, SIDE).withRanks(2, 1);
        Halo halo = Halo.create(rig.comm(), grid.withPeriodic(!columns, columns), JAVA_DOUBLE);
        rig.onClose(halo::close);
        ShapedArray[] fields = {halo.newField(), halo.newField()};
        Shape shape = fields[0].shape();
        long pitch = shape.extent(1) * Double.BYTES;
        long along = columns ? pitch : Double.BYTES;
        long across = columns ? Double.BYTES : pitch;
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                halo.exchange(fields[i & 1]);
                MemorySegment cells = fields[i & 1].memory();
                for (long cell = 1; cell <= SIDE; cell += CELLS_PER_LINE) {
                    sum += cells.get(JAVA_LONG, cell * along)
                            + cells.get(JAVA_LONG, cell * along + (SIDE + 1) * across);
                }
            }
            OneSided.sink = sum;
        };
    }

    /** Each rank wants scattered entries of the other's {@code double[]}. */
    public static Workload ghosts(Rig rig) {
        int owned = GHOSTS * GHOST_SPACING;
        long[] wanted = LongStream.range(0, GHOSTS)
                .map(i -> (long) rig.next() * owned + i * GHOST_SPACING + i * i % 7)
                .toArray();
        Ghosts ghosts = Ghosts.create(rig.comm(), owned, wanted, JAVA_DOUBLE);
        rig.onClose(ghosts::close);
        double[] values = new double[owned + GHOSTS];
        MemorySegment exchanged = MemorySegment.ofArray(values);
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                ghosts.exchange(exchanged);
                for (int ghost = owned; ghost < values.length; ghost += CELLS_PER_LINE) {
                    sum += Double.doubleToRawLongBits(values[ghost]);
                }
            }
            OneSided.sink = sum;
        };
    }
}
