package dev.oriel.internal.kernel;

import java.lang.foreign.MemorySegment;

/**
 * Numbers the JDK's classes of segment: native memory, and one for each type of array. Casting a segment to its class,
 * held in a constant, tells the JIT how to address it, whatever profile the JDK's own methods have gathered.
 */
final class SegmentKind {
    /** The class of native segments; mapped ones extend it. */
    static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    private static final Class<?>[] BY_KIND = {
        NATIVE,
        MemorySegment.ofArray(new double[0]).getClass(),
        MemorySegment.ofArray(new byte[0]).getClass(),
        MemorySegment.ofArray(new long[0]).getClass(),
        MemorySegment.ofArray(new int[0]).getClass(),
        MemorySegment.ofArray(new float[0]).getClass(),
        MemorySegment.ofArray(new short[0]).getClass(),
        MemorySegment.ofArray(new char[0]).getClass()
    };

    private static final Class<?>[] ELEMENTS = {
        void.class, double.class, byte.class, long.class, int.class, float.class, short.class, char.class
    };

    static final int COUNT = BY_KIND.length;

    private SegmentKind() {}

    static int of(MemorySegment segment) {
        if (NATIVE.isInstance(segment)) {
            return 0;
        }
        int kind = 1;
        while (BY_KIND[kind] != segment.getClass()) {
            kind++;
        }
        return kind;
    }

    /** Returns whether a kind of segment is native, or an array of that primitive. */
    static boolean holds(int kind, Class<?> primitive) {
        return kind == 0 || ELEMENTS[kind] == primitive;
    }

    static Class<?> classOf(int kind) {
        return BY_KIND[kind];
    }
}
