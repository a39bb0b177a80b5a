package dev.oriel.internal.kernel;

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
    private static final int STEP = SPECIES.vectorByteSize();
    private static final int LANE_BYTES = SPECIES.elementSize() / Byte.SIZE;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    @Override
    void combine(long address, MemorySegment in, long inOffset, int bytes) {
        int done = KIND == SegmentKind.NATIVE
                ? combineNative(address, KIND.cast(in), inOffset, bytes & -STEP)
                : combineArray(address, KIND.cast(in), inOffset, bytes & -STEP);
        if (done < bytes) {
            REST.combine(address + done, in, inOffset + done, bytes - done);
        }
    }

    private static int combineNative(long address, MemorySegment in, long inOffset, int bytes) {
        MemorySegment known = KIND.cast(in);
        for (int i = 0; i < bytes; i += STEP) {
            SPECIES.fromMemorySegment(Memory.ALL, address + i, ORDER)
                    .lanewise(OPERATOR, SPECIES.fromMemorySegment(known, inOffset + i, ORDER))
                    .intoMemorySegment(Memory.ALL, address + i, ORDER);
        }
        return bytes;
    }

    /**
     * Loads from the array, whose elements are the lanes, and not from its segment. The Vector API has one profile for
     * all segments, and once heap segments are in it, the program's own loops over native memory run several times
     * slower. Reinterpreting a vector would put them there too.
     */
    private static int combineArray(long address, MemorySegment in, long inOffset, int bytes) {
        Object array = KIND.cast(in).heapBase().orElse(null); // a read-only segment hides it
        long start = in.address() + inOffset;
        if (array == null || start % LANE_BYTES != 0) {
            return 0;
        }
        int first = (int) (start / LANE_BYTES);
        int lanes = bytes / LANE_BYTES;
        for (int lane = 0; lane < lanes; lane += SPECIES.length()) {
            long at = address + (long) lane * LANE_BYTES;
            SPECIES.fromMemorySegment(Memory.ALL, at, ORDER)
                    .lanewise(OPERATOR, SPECIES.fromArray(array, first + lane))
                    .intoMemorySegment(Memory.ALL, at, ORDER);
        }
        return bytes;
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
