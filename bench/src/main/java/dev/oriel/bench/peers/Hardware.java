package dev.oriel.bench.peers;

import dev.oriel.bench.workloads.OneSided;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.jmh.Workload;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;

/** What the machine does with no library in the way, on the same kind of memory. */
@SuppressWarnings("restricted") // raw addresses and libc are the point
public final class Hardware {
    /** A constant of unbounded size, so that the compiler is left with nothing to check. */
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final MethodHandle MEMMOVE = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                    FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG),
                    Linker.Option.critical(false));

    /** Hides a loop's stride from the compiler, which would unroll it and merge the fences that then stand in a row. */
    static volatile int stride = 1;

    private Hardware() {}

    private static long shared(Rig rig, long bytes) {
        return rig.window(bytes).sharedQuery(0).address();
    }

    public static Workload storeAndFence(Rig rig) {
        long address = shared(rig, Long.BYTES);
        return steps -> {
            for (long i = 0; i < steps; i += stride) {
                WORD.set(ALL, address, i);
                VarHandle.fullFence();
            }
        };
    }

    public static Workload lockedAdd(Rig rig) {
        long address = shared(rig, Long.BYTES);
        return steps -> {
            long sum = 0;
            for (int i = 0; i < steps; i++) {
                sum += (long) WORD.getAndAdd(ALL, address, 1L);
            }
            OneSided.sink = sum;
        };
    }

    public static Workload memmove(Rig rig, long bytes) {
        long to = shared(rig, bytes);
        long from = rig.buffer(bytes).address();
        return steps -> {
            try {
                for (int i = 0; i < steps; i++) {
                    MEMMOVE.invokeExact(to, from, bytes);
                }
            } catch (Throwable e) {
                throw new IllegalStateException("memmove cannot be called", e);
            }
        };
    }

    /** Rank 0 makes a word odd, and rank 1 makes it even. */
    public static Workload lineRoundTrip(Rig rig) {
        long address = shared(rig, Long.BYTES);
        long parity = rig.comm().rank();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                long seen = (long) WORD.getAcquire(ALL, address);
                for (long spins = 0; (seen & 1) != parity; seen = (long) WORD.getAcquire(ALL, address)) {
                    rig.checkPeers(++spins);
                }
                WORD.setRelease(ALL, address, seen + 1);
            }
        };
    }
}
