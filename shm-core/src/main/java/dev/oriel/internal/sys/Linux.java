package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Makes system calls. Everything goes through libc's {@code syscall}, because each further downcall handle adds
 * milliseconds to start-up. Pointers are passed as {@code long}: a segment in a downcall would keep its arena from
 * closing.
 */
public final class Linux {
    private static final MethodHandle SYSCALL =
            link(Linker.Option.firstVariadicArg(1), Linker.Option.captureCallState("errno"));
    private static final MethodHandle SYSCALL_WITHOUT_ERRNO = link(Linker.Option.firstVariadicArg(1));
    private static final long ERRNO_OFFSET =
            Linker.Option.captureStateLayout().byteOffset(PathElement.groupElement("errno"));
    private static final ThreadLocal<MemorySegment> CALL_STATE = new ThreadLocal<>();

    private Linux() {}

    @SuppressWarnings("restricted")
    private static MethodHandle link(Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                        JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                options);
    }

    /** Makes a system call with up to three arguments, and returns its result or a negative {@link Errno}. */
    public static long call(Syscall call, long a, long b, long c) {
        return call(call, a, b, c, 0, 0, 0);
    }

    /** Makes a system call, and returns its result or a negative {@link Errno}.  */
    public static long call(Syscall call, long a, long b, long c, long d, long e, long f) {
        MemorySegment state = callState();
        long result;
        try {
            result = (long) SYSCALL.invokeExact(state, (long) call.number(), a, b, c, d, e, f);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        return result == -1 ? -state.get(JAVA_INT, ERRNO_OFFSET) : result;
    }

    /**
     * Makes a system call, and returns its result or -1. Capturing {@code errno} allocates until C2 has compiled the
     * caller. This does not, so it serves waits, and works when the heap is full.
     */
    static long callWithoutErrno(Syscall call, long a, long b, long c, long d) {
        return callWithoutErrno(call, a, b, c, d, 0);
    }

    static long callWithoutErrno(Syscall call, long a, long b, long c, long d, long e) {
        try {
            return (long) SYSCALL_WITHOUT_ERRNO.invokeExact((long) call.number(), a, b, c, d, e, 0L);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static MemorySegment callState() {
        MemorySegment state = CALL_STATE.get();
        if (state == null) {
            state = Arena.ofAuto().allocate(Linker.Option.captureStateLayout());
            CALL_STATE.set(state);
        }
        return state;
    }

    public static int effectiveUserId() {
        return (int) call(Syscall.GETEUID, 0, 0, 0);
    }

    /** Stores the CPUs that the calling thread may run on as a bit mask; all ones if they do not fit. */
    public static void allowedCpus(MemorySegment mask) {
        if (call(Syscall.SCHED_GETAFFINITY, 0, mask.byteSize(), mask.address()) < 0) {
            mask.fill((byte) -1);
        }
    }
}
