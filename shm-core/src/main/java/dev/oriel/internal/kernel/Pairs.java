package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.sys.Memory;

/** Operations on one value-index pair at an address. Padding is neither read nor written. */
final class Pairs {
    private Pairs() {}

    /** Applies {@code MAXLOC}, {@code MINLOC} or {@code REPLACE}, given the bits of the origin's value. */
    static void combine(long address, Element pair, long value, int index, Op op) {
        Element type = pair.component();
        long indexAddress = address + pair.indexOffset();
        if (op != Op.REPLACE) {
            int order = preference(type, value, Words.load(address, type.size), op == Op.MAXLOC);
            if (order < 0 || (order == 0 && index >= Memory.getInt(indexAddress))) {
                return;
            }
        }
        Words.store(address, type.size, value);
        Memory.putInt(indexAddress, index);
    }

    /** Positive if {@code a} wins. NaN beats any number, so that the outcome does not depend on who comes first. */
    private static int preference(Element type, long a, long b, boolean greater) {
        if (type.family != Element.Family.FLOATING) {
            return greater ? Long.compare(a, b) : Long.compare(b, a);
        }
        double x = type == Element.DOUBLE ? Arithmetic.toDouble(a) : Arithmetic.toFloat(a);
        double y = type == Element.DOUBLE ? Arithmetic.toDouble(b) : Arithmetic.toFloat(b);
        if (Double.isNaN(x) || Double.isNaN(y)) {
            return Boolean.compare(Double.isNaN(x), Double.isNaN(y));
        }
        if (x == y) {
            return 0;
        }
        return greater ? Double.compare(x, y) : Double.compare(y, x);
    }
}
