package dev.oriel.internal.kernel;

import static dev.oriel.internal.kernel.Arithmetic.doubleBits;
import static dev.oriel.internal.kernel.Arithmetic.floatBits;
import static dev.oriel.internal.kernel.Arithmetic.toDouble;
import static dev.oriel.internal.kernel.Arithmetic.toFloat;

import dev.oriel.internal.datatype.Element;
import java.lang.foreign.MemorySegment;

/** Multiplies complex numbers, in the precision of their parts. */
final class ComplexProductKernel extends Kernel {
    private final SegmentAccess access;
    private final int width;

    ComplexProductKernel(SegmentAccess access, Element complex) {
        this.access = access;
        this.width = complex.component().size;
    }

    @Override
    void combine(long address, MemorySegment in, long inOffset, int bytes) {
        for (int i = 0; i < bytes; i += 2 * width) {
            long real = address + i;
            long imaginary = real + width;
            long a = Words.load(real, width);
            long b = Words.load(imaginary, width);
            long c = access.load(in, inOffset + i, width);
            long d = access.load(in, inOffset + i + width, width);
            if (width == Double.BYTES) {
                Words.store(real, width, doubleBits(toDouble(a) * toDouble(c) - toDouble(b) * toDouble(d)));
                Words.store(imaginary, width, doubleBits(toDouble(a) * toDouble(d) + toDouble(b) * toDouble(c)));
            } else {
                Words.store(real, width, floatBits(toFloat(a) * toFloat(c) - toFloat(b) * toFloat(d)));
                Words.store(imaginary, width, floatBits(toFloat(a) * toFloat(d) + toFloat(b) * toFloat(c)));
            }
        }
    }
}
