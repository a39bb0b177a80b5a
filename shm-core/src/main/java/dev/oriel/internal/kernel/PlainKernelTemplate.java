package dev.oriel.internal.kernel;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.function.LongBinaryOperator;

/** A {@linkplain Templates template} that combines scalar elements one at a time. */
final class PlainKernelTemplate extends Kernel {
    private static final SegmentAccess ACCESS = Templates.constant(MethodHandles.lookup(), 0);
    private static final int WIDTH = Templates.<Integer>constant(MethodHandles.lookup(), 1);
    private static final LongBinaryOperator FUNCTION = Templates.constant(MethodHandles.lookup(), 2);

    @Override
    void combine(long address, MemorySegment in, long inOffset, int bytes) {
        for (int i = 0; i < bytes; i += WIDTH) {
            long operand = ACCESS.load(in, inOffset + i, WIDTH);
            Words.store(address + i, WIDTH, FUNCTION.applyAsLong(Words.load(address + i, WIDTH), operand));
        }
    }
}
