package dev.oriel.stencil;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Where a field lies, which decides how a {@link Stage} reaches it. */
enum Storage {
    /** In an array of the cells' own type. */
    ARRAY,
    /**
     * In native memory that no other thread can close. It is reached by its address. Going through its segment would
     * bring in the JDK's test of the owning thread, which C2 misjudges and then compiles the loop twice more for.
     */
    ADDRESS,
    /** In native memory that another thread may close. It is reached through its segment, so that a close throws. */
    SEGMENT;

    /** The class of segments over native memory. A mapped file's have a subclass. */
    static final Class<?> NATIVE = MemorySegment.NULL.getClass();

    private static final Class<?> AUTOMATIC = Arena.ofAuto().scope().getClass();
    private static final Class<?> GLOBAL = Arena.global().scope().getClass();
    private static final Class<?> CONFINED = confinedScope();

    private static Class<?> confinedScope() {
        try (Arena arena = Arena.ofConfined()) {
            return arena.scope().getClass();
        }
    }

    /** Returns null for memory that only the plain loops take. */
    static @Nullable Storage of(MemorySegment memory, boolean floats) {
        if (memory.getClass() != NATIVE) {
            return arrayOf(memory, floats) != null ? ARRAY : null;
        }
        Class<?> scope = memory.scope().getClass();
        return scope == AUTOMATIC || scope == GLOBAL || scope == CONFINED ? ADDRESS : SEGMENT;
    }

    /** Returns the array behind a segment, if the cells are its elements. A read-only segment hides it. */
    static @Nullable Object arrayOf(MemorySegment memory, boolean floats) {
        Object array = memory.heapBase().orElse(null);
        boolean fits = floats ? array instanceof float[] : array instanceof double[];
        return fits && memory.address() % (floats ? Float.BYTES : Double.BYTES) == 0 ? array : null;
    }
}
