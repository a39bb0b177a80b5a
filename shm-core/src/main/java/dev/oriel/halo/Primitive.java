package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.Element;
import java.lang.foreign.ValueLayout;

/** The type of a cell, as segments, the kernels and NumPy each know it. */
record Primitive(ValueLayout layout, Element element, String dtype) {
    static Primitive of(ValueLayout layout) {
        return switch (layout) {
            case ValueLayout.OfDouble _ -> new Primitive(ValueLayout.JAVA_DOUBLE, Element.DOUBLE, "f8");
            case ValueLayout.OfFloat _ -> new Primitive(ValueLayout.JAVA_FLOAT, Element.FLOAT, "f4");
            case ValueLayout.OfLong _ -> new Primitive(ValueLayout.JAVA_LONG, Element.LONG, "i8");
            case ValueLayout.OfInt _ -> new Primitive(ValueLayout.JAVA_INT, Element.INT, "i4");
            case ValueLayout.OfShort _ -> new Primitive(ValueLayout.JAVA_SHORT, Element.SHORT, "i2");
            case ValueLayout.OfByte _ -> new Primitive(ValueLayout.JAVA_BYTE, Element.INT8, "i1");
            case ValueLayout.OfChar _ -> new Primitive(ValueLayout.JAVA_CHAR, Element.CHAR, "u2");
            case ValueLayout.OfBoolean _ -> new Primitive(ValueLayout.JAVA_BOOLEAN, Element.BOOLEAN, "b1");
            default -> throw new RmaException(ErrorClass.TYPE, "An element must be a primitive, not " + layout);
        };
    }

    int bytes() {
        return element.size;
    }

    @Override
    public String toString() {
        return layout.carrier().getName();
    }
}
