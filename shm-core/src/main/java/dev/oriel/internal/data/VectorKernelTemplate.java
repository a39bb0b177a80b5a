package dev.oriel.internal.data;

import dev.oriel.Op;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * A {@linkplain Templates template} that combines whole vectors and leaves the rest to a plain kernel. This is the only
 * class that mentions the Vector API, and it is loaded only if that module is present.
 */
final class VectorKernelTemplate extends Kernel {
    private static final Class<? extends MemorySegment> KIND = Templates.constant(MethodHandles.lookup(), 0);
    private static final VectorSpecies<Number> SPECIES =
            VectorSpecies.ofPreferred(Templates.<Class<Number>>constant(MethodHandles.lookup(), 1));
    private static final VectorOperators.Binary OPERATOR = operator(Templates.constant(MethodHandles.lookup(), 2));
    private static final Kernel REST = Templates.constant(MethodHandles.lookup(), 3);

    /** C2 boxes a load whose lanes differ from the array's elements, but reinterprets a loaded vector for free. */
    private static final VectorSpecies<Number> LOADED =
            SPECIES.withLanes(Templates.<Class<Number>>constant(MethodHandles.lookup(), 4));

    private static final int STEP = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    @Override
    void combine(long address, MemorySegment in, long inOffset, int bytes) {
        int whole = bytes & -STEP;
        combineVectors(address, in, inOffset, whole);
        if (whole < bytes) {
            REST.combine(address + whole, in, inOffset + whole, bytes - whole);
        }
    }

    private static void combineVectors(long address, MemorySegment in, long inOffset, int bytes) {
        MemorySegment known = KIND.cast(in);
        for (int i = 0; i < bytes; i += STEP) {
            SPECIES.fromMemorySegment(Memory.ALL, address + i, ORDER)
                    .lanewise(
                            OPERATOR,
                            LOADED.fromMemorySegment(known, inOffset + i, ORDER).reinterpretShape(SPECIES, 0))
                    .intoMemorySegment(Memory.ALL, address + i, ORDER);
        }
    }

    private static VectorOperators.Binary operator(Op op) {
        return switch (op) {
            case SUM -> VectorOperators.ADD;
            case PROD -> VectorOperators.MUL;
            case MAX -> VectorOperators.MAX;
            case MIN -> VectorOperators.MIN;
            case BAND -> VectorOperators.AND;
            case BOR -> VectorOperators.OR;
            case BXOR -> VectorOperators.XOR;
            default -> throw new IllegalArgumentException(op + " of vectors");
        };
    }
}
