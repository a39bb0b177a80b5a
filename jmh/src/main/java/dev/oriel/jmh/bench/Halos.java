package dev.oriel.jmh.bench;

import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Two square tiles of doubles on a ring, so that each rank trades two edges with the other. */
final class Halos {
    static final int SMALL = 64;
    static final int LARGE = 512;

    private static final int CELLS_PER_LINE = 8;
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;

    private final int side;
    private final Halo halo;
    private ShapedArray field;
    private ShapedArray next;

    private Halos(Rig rig, int side, boolean columns) {
        this.side = side;
        Grid grid = columns
                ? Grid.of(side, 2L * side).withRanks(1, 2)
                : Grid.of(2L * side, side).withRanks(2, 1);
        halo = Halo.create(rig.comm(), grid.withPeriodic(!columns, columns), ValueLayout.JAVA_DOUBLE);
        rig.onClose(halo::close);
        field = newField(rig);
        next = newField(rig);
    }

    private ShapedArray newField(Rig rig) {
        MemorySegment cells = rig.buffer(halo.fieldShape().size() * Double.BYTES);
        return ShapedArray.of(cells, ValueLayout.JAVA_DOUBLE, halo.fieldShape());
    }

    /** A step is an exchange and a look at every eighth ghost cell, so that the edges have to reach this core. */
    static Workload exchange(Rig rig, boolean columns) {
        Halos tile = new Halos(rig, SMALL, columns);
        long pitch = (SMALL + 2L) * Double.BYTES;
        long along = columns ? pitch : Double.BYTES;
        long across = columns ? Double.BYTES : pitch;
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                tile.halo.exchange(tile.field);
                MemorySegment cells = tile.field.memory();
                for (long cell = 1; cell <= SMALL; cell += CELLS_PER_LINE) {
                    sum += cells.get(ValueLayout.JAVA_LONG, cell * along)
                            + cells.get(ValueLayout.JAVA_LONG, cell * along + (SMALL + 1) * across);
                }
                tile.swap();
            }
            OneSided.sink = sum;
        };
    }

    /** A step is an exchange and a five-point Jacobi sweep. */
    static Workload step(Rig rig) {
        Halos tile = new Halos(rig, LARGE, false);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                tile.halo.exchange(tile.field);
                tile.relax();
                tile.swap();
            }
        };
    }

    private void swap() {
        ShapedArray old = field;
        field = next;
        next = old;
    }

    private void relax() {
        long pitch = (side + 2L) * Double.BYTES;
        for (int row = 1; row <= side; row++) {
            long first = row * pitch + Double.BYTES;
            relaxRow(field.memory(), next.memory(), first, first + (long) side * Double.BYTES, pitch);
        }
    }

    private static void relaxRow(MemorySegment from, MemorySegment to, long first, long end, long pitch) {
        for (long at = first; at < end; at += SPECIES.vectorByteSize()) {
            load(from, at - pitch)
                    .add(load(from, at + pitch))
                    .add(load(from, at - Double.BYTES))
                    .add(load(from, at + Double.BYTES))
                    .mul(0.25)
                    .intoMemorySegment(to, at, ByteOrder.nativeOrder());
        }
    }

    private static DoubleVector load(MemorySegment cells, long offset) {
        return DoubleVector.fromMemorySegment(SPECIES, cells, offset, ByteOrder.nativeOrder());
    }
}
