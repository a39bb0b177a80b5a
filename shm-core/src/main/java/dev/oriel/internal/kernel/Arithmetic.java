package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import java.util.function.LongBinaryOperator;

/**
 * What each operation does to two scalar elements, target first. Elements travel as their bits, sign-extended to a
 * {@code long}, and only a result's low bytes are stored. Sign extension keeps unsigned order too, so one function
 * serves integers of every width. No function captures anything, so looking one up does not allocate.
 */
final class Arithmetic {
    private Arithmetic() {}

    /** Returns the function of a legal pair of scalar type and operation, other than NO_OP. */
    static LongBinaryOperator of(Element element, Op op) {
        if (op == Op.REPLACE) {
            return (target, origin) -> origin;
        }
        if (element == Element.DOUBLE) {
            return ofDoubles(op);
        }
        return element == Element.FLOAT ? ofFloats(op) : ofIntegers(op, element.family == Element.Family.UNSIGNED);
    }

    static double toDouble(long bits) {
        return Double.longBitsToDouble(bits);
    }

    static float toFloat(long bits) {
        return Float.intBitsToFloat((int) bits);
    }

    static long doubleBits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    static long floatBits(float value) {
        return Float.floatToRawIntBits(value);
    }

    private static LongBinaryOperator ofIntegers(Op op, boolean unsigned) {
        return switch (op) {
            case SUM -> (a, b) -> a + b;
            case PROD -> (a, b) -> a * b;
            case MAX -> unsigned ? (a, b) -> Long.compareUnsigned(a, b) >= 0 ? a : b : Math::max;
            case MIN -> unsigned ? (a, b) -> Long.compareUnsigned(a, b) <= 0 ? a : b : Math::min;
            case LAND -> (a, b) -> a != 0 && b != 0 ? 1 : 0;
            case LOR -> (a, b) -> a != 0 || b != 0 ? 1 : 0;
            case LXOR -> (a, b) -> (a != 0) == (b != 0) ? 0 : 1;
            case BAND -> (a, b) -> a & b;
            case BOR -> (a, b) -> a | b;
            case BXOR -> (a, b) -> a ^ b;
            default -> throw new IllegalArgumentException(op + " of integers");
        };
    }

    private static LongBinaryOperator ofDoubles(Op op) {
        return switch (op) {
            case SUM -> (a, b) -> doubleBits(toDouble(a) + toDouble(b));
            case PROD -> (a, b) -> doubleBits(toDouble(a) * toDouble(b));
            case MAX -> (a, b) -> doubleBits(Math.max(toDouble(a), toDouble(b)));
            case MIN -> (a, b) -> doubleBits(Math.min(toDouble(a), toDouble(b)));
            default -> throw new IllegalArgumentException(op + " of doubles");
        };
    }

    private static LongBinaryOperator ofFloats(Op op) {
        return switch (op) {
            case SUM -> (a, b) -> floatBits(toFloat(a) + toFloat(b));
            case PROD -> (a, b) -> floatBits(toFloat(a) * toFloat(b));
            case MAX -> (a, b) -> floatBits(Math.max(toFloat(a), toFloat(b)));
            case MIN -> (a, b) -> floatBits(Math.min(toFloat(a), toFloat(b)));
            default -> throw new IllegalArgumentException(op + " of floats");
        };
    }
}
