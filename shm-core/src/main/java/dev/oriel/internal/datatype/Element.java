package dev.oriel.internal.datatype;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** The predefined types, and the table of the operations that each takes. */
public enum Element {
    BYTE(Family.RAW, 1),
    INT8(Family.SIGNED, 1),
    SHORT(Family.SIGNED, 2),
    INT(Family.SIGNED, 4),
    LONG(Family.SIGNED, 8),
    UINT8(Family.UNSIGNED, 1),
    UINT16(Family.UNSIGNED, 2),
    UINT32(Family.UNSIGNED, 4),
    UINT64(Family.UNSIGNED, 8),
    CHAR(Family.TEXT, 2),
    BOOLEAN(Family.LOGICAL, 1),
    FLOAT(Family.FLOATING, 4),
    DOUBLE(Family.FLOATING, 8),
    FLOAT_COMPLEX(Family.COMPLEX, 8, FLOAT),
    DOUBLE_COMPLEX(Family.COMPLEX, 16, DOUBLE),
    FLOAT_INT(Family.PAIR, 8, FLOAT),
    DOUBLE_INT(Family.PAIR, 12, DOUBLE),
    LONG_INT(Family.PAIR, 12, LONG),
    INT_INT(Family.PAIR, 8, INT),
    SHORT_INT(Family.PAIR, 6, SHORT);

    /** Types that take the same operations, with the same meaning. */
    public enum Family {
        RAW,
        SIGNED,
        UNSIGNED,
        TEXT,
        LOGICAL,
        FLOATING,
        COMPLEX,
        PAIR;

        boolean isInteger() {
            return this == SIGNED || this == UNSIGNED;
        }

        boolean takes(Op op) {
            return switch (op) {
                case SUM, PROD -> isInteger() || this == FLOATING || this == COMPLEX;
                case MAX, MIN -> isInteger() || this == FLOATING;
                case LAND, LOR, LXOR -> isInteger() || this == LOGICAL;
                case BAND, BOR, BXOR -> isInteger() || this == RAW;
                case MAXLOC, MINLOC -> this == PAIR;
                case REPLACE, NO_OP -> true;
            };
        }
    }

    public final Family family;

    /** Bytes of data, without padding. */
    public final int size;

    private final @Nullable Element component;
    private final int legalOps;

    Element(Family family, int size) {
        this(family, size, null);
    }

    Element(Family family, int size, @Nullable Element component) {
        this.family = family;
        this.size = size;
        this.component = component;
        int ops = 0;
        for (Op op : Op.values()) {
            ops |= family.takes(op) ? bit(op) : 0;
        }
        this.legalOps = ops;
    }

    /** The type of a complex number's parts or of a pair's value; any other type is its own component. */
    public Element component() {
        return component == null ? this : component;
    }

    /** Whether this is one machine word of up to 8 bytes. */
    public boolean isScalar() {
        return component == null;
    }

    /** Where a pair's index lies, as a C compiler would place it. */
    public int indexOffset() {
        return Math.max(component().size, Integer.BYTES);
    }

    public void checkTakes(Op op) {
        if ((legalOps & bit(op)) == 0) {
            throw new RmaException(ErrorClass.OP, op + " does not apply to elements of type " + this);
        }
    }

    public void checkTakesCompareAndSwap() {
        if (!family.isInteger() && family != Family.LOGICAL && family != Family.RAW) {
            throw new RmaException(ErrorClass.TYPE, "compare-and-swap takes an integer, BOOLEAN or BYTE, not " + this);
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private static int bit(Op op) {
        return 1 << op.ordinal();
    }
}
