package dev.oriel.internal.kernel;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.TypeMap;
import java.lang.foreign.MemorySegment;

/** The arithmetic of collectives: as an accumulate's, but on memory that no one else is updating. */
public final class Reduction {
    /** Kernels count in ints. */
    private static final int CHUNK_BYTES = 1 << 30;

    private Reduction() {}

    /** Refuses a derived type, and an operation that does not reduce elements of this type. */
    public static void check(TypeMap element, Op op) {
        check(element.predefined(), op);
    }

    /** Combines {@code count} elements of a segment into those at an address. Elements lie one extent apart. */
    public static void combine(long address, MemorySegment in, long inOffset, long count, TypeMap element, Op op) {
        check(element, op);
        long end = element.endByte(count);
        if (end == 0) {
            return;
        }
        BufferRanges.readable(in, inOffset, 0, end);
        Element type = element.predefined();
        if (type.family == Element.Family.PAIR) {
            SegmentAccess access = SegmentAccess.of(in);
            for (long at = 0; at < end; at += element.extent()) {
                long value = access.load(in, inOffset + at, type.component().size);
                int index = (int) access.load(in, inOffset + at + type.indexOffset(), Integer.BYTES);
                Pairs.combine(address + at, type, value, index, op);
            }
            return;
        }
        Kernel kernel = Kernels.of(in, type, op, end);
        for (long at = 0; at < end; at += CHUNK_BYTES) {
            kernel.combine(address + at, in, inOffset + at, (int) Math.min(end - at, CHUNK_BYTES));
        }
    }

    /** Combines two signed longs. */
    public static long combineLong(long a, long b, Op op) {
        check(Element.LONG, op);
        return Arithmetic.of(Element.LONG, op).applyAsLong(a, b);
    }

    /** Combines two doubles. */
    public static double combineDouble(double a, double b, Op op) {
        check(Element.DOUBLE, op);
        return Arithmetic.toDouble(
                Arithmetic.of(Element.DOUBLE, op).applyAsLong(Arithmetic.doubleBits(a), Arithmetic.doubleBits(b)));
    }

    /** Refuses an operation that does not reduce elements of this type. */
    public static void check(Element element, Op op) {
        if (op == Op.REPLACE || op == Op.NO_OP) {
            throw new RmaException(ErrorClass.OP, op + " is for one-sided calls, not for reductions");
        }
        element.checkTakes(op);
    }
}
