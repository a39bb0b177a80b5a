package dev.oriel.examples.heat;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** One explicit time step of the heat equation. Vectors and single cells round alike, so the bits are the same. */
final class Stencil {
    private static final double FLOW = 0.04;
    private static final double KEPT = 1 - 4 * FLOW;
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;

    private Stencil() {}

    /** Computes a tile of {@code next} from {@code now}, whose halo is filled. Both have the same shape. */
    static void step(ShapedArray now, ShapedArray next, Shape tile) {
        long first = tile.lower(1);
        long inVectors = SPECIES.loopBound(tile.extent(1));
        long rowBytes = now.shape().extent(1) * Double.BYTES;
        for (long i = tile.lower(0); i <= tile.upper(0); i++) {
            long start = now.shape().offset(i, first) * Double.BYTES;
            stepVectors(now.memory(), next.memory(), start, start + inVectors * Double.BYTES, rowBytes);
            stepCells(now, next, i, first + inVectors, tile.upper(1) + 1);
        }
    }

    /** A row has a method of its own, which the JIT compiles early and as one simple loop. */
    private static void stepVectors(MemorySegment now, MemorySegment next, long start, long end, long rowBytes) {
        for (long at = start; at < end; at += SPECIES.vectorByteSize()) {
            load(now, at - rowBytes)
                    .add(load(now, at + rowBytes))
                    .add(load(now, at - Double.BYTES))
                    .add(load(now, at + Double.BYTES))
                    .mul(FLOW)
                    .add(load(now, at).mul(KEPT))
                    .intoMemorySegment(next, at, ByteOrder.nativeOrder());
        }
    }

    private static DoubleVector load(MemorySegment memory, long offset) {
        return DoubleVector.fromMemorySegment(SPECIES, memory, offset, ByteOrder.nativeOrder());
    }

    static void stepCells(ShapedArray now, ShapedArray next, long i, long start, long end) {
        for (long j = start; j < end; j++) {
            double around = now.getDouble(i - 1, j)
                    + now.getDouble(i + 1, j)
                    + now.getDouble(i, j - 1)
                    + now.getDouble(i, j + 1);
            next.setDouble(i, j, around * FLOW + now.getDouble(i, j) * KEPT);
        }
    }
}
