package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Long copies through libc. For copies larger than a core's cache it is faster than the JVM's loop, because it need not
 * read the cache lines that it overwrites. It also does not delay safepoints. The first call links it.
 */
public final class Memmove {
    public static final long MIN_BYTES = 256 * 1024;

    /** libc ignores the fourth argument. Passing a segment checks its thread, and keeps it open until the return. */
    private static final MethodHandle MEMMOVE = link();

    private Memmove() {}

    @SuppressWarnings("restricted")
    private static MethodHandle link() {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow("memmove"),
                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS));
    }

    /** Copies from a native segment to an address. */
    public static void put(long address, MemorySegment segment, long offset, long bytes) {
        if (segment.isMapped()) { // its file may be too short, and only the JVM's own copy survives that
            MemorySegment.copy(segment, offset, Memory.ALL, address, bytes);
        } else {
            move(address, addressIn(segment, offset, bytes), bytes, segment);
        }
    }

    /** Copies from an address to a native segment. */
    public static void get(long address, MemorySegment segment, long offset, long bytes) {
        if (segment.isMapped() || segment.isReadOnly()) {
            MemorySegment.copy(Memory.ALL, address, segment, offset, bytes);
        } else {
            move(addressIn(segment, offset, bytes), address, bytes, segment);
        }
    }

    private static long addressIn(MemorySegment segment, long offset, long bytes) {
        return segment.address() + Objects.checkFromIndexSize(offset, bytes, segment.byteSize());
    }

    private static void move(long to, long from, long bytes, MemorySegment held) {
        try {
            MEMMOVE.invokeExact(to, from, bytes, held);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
