package dev.oriel.internal.kernel;

import dev.oriel.internal.datatype.Pieces;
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
            combineOne(address + i, in, inOffset + i);
        }
    }

    @Override
    void combine(Pieces addresses, MemorySegment in, long inOffset, int bytes, int count) {
        if (bytes != WIDTH) {
            super.combine(addresses, in, inOffset, bytes, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            combineOne(addresses.position(i), in, inOffset + (long) i * WIDTH);
        }
    }

    private static void combineOne(long address, MemorySegment in, long inOffset) {
        long operand = ACCESS.load(in, inOffset, WIDTH);
        Words.store(address, WIDTH, FUNCTION.applyAsLong(Words.load(address, WIDTH), operand));
    }
}
