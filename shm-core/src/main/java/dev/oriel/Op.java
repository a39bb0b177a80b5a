package dev.oriel;

/**
 * How an accumulate or a reduction combines two elements. An operation applies to the kinds of {@link Datatype} that
 * its description names; any other pairing is refused with {@link ErrorClass#OP}.
 *
 * <p>Integer arithmetic wraps around. Logical operations read any value but zero as true, and store 0 or 1.
 */
public enum Op {
    /** The sum of integers, floating-point or complex numbers. */
    SUM,
    /** The product of integers, floating-point or complex numbers. */
    PROD,
    /** The greater of two integers, or of two floating-point numbers as {@link Math#max(double, double)} sees it. */
    MAX,
    /** The lesser of two integers, or of two floating-point numbers as {@link Math#min(double, double)} sees it. */
    MIN,
    /** Logical and of integers or booleans. */
    LAND,
    /** Logical or of integers or booleans. */
    LOR,
    /** Logical exclusive or of integers or booleans. */
    LXOR,
    /** Bitwise and of integers or raw bytes. */
    BAND,
    /** Bitwise or of integers or raw bytes. */
    BOR,
    /** Bitwise exclusive or of integers or raw bytes. */
    BXOR,
    /** The value-index pair with the greater value; of equal values, the one with the lower index. NaN wins. */
    MAXLOC,
    /** The value-index pair with the lesser value; of equal values, the one with the lower index. NaN wins. */
    MINLOC,
    /** The origin's element, of any type: an atomic write. Not for reductions. */
    REPLACE,
    /** The target's element, of any type: an atomic read. Only for calls that fetch. */
    NO_OP
}
