package dev.oriel.internal.kernel;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.LongBinaryOperator;

/** A {@linkplain Templates template}, copied for each kind of segment, type and operation. */
final class ScatterTemplate extends Scatter {
    private static final SegmentAccess ACCESS = Templates.constant(MethodHandles.lookup(), 0);
    private static final int WIDTH = Templates.<Integer>constant(MethodHandles.lookup(), 1);
    private static final LongBinaryOperator FUNCTION = Templates.constant(MethodHandles.lookup(), 2);

    @Override
    public void gather(long address, MemorySegment segment, int[] indices) {
        for (int i = 0; i < indices.length; i++) {
            Words.store(address + (long) i * WIDTH, WIDTH, ACCESS.load(segment, (long) indices[i] * WIDTH, WIDTH));
        }
    }

    @Override
    public void combine(long address, MemorySegment segment, int[] indices) {
        for (int i = 0; i < indices.length; i++) {
            combineOne(address + (long) i * WIDTH, segment, (long) indices[i] * WIDTH);
        }
    }

    @Override
    public void combine(long address, MemorySegment segment, long offset, long stride, long rowBytes, long rows) {
        for (long row = 0; row < rows; row++) {
            for (long at = 0; at < rowBytes; at += WIDTH) {
                combineOne(address + row * rowBytes + at, segment, offset + row * stride + at);
            }
        }
    }

    private static void combineOne(long address, MemorySegment segment, long offset) {
        long result = FUNCTION.applyAsLong(ACCESS.load(segment, offset, WIDTH), Words.load(address, WIDTH));
        ACCESS.store(segment, offset, WIDTH, result);
    }
}
