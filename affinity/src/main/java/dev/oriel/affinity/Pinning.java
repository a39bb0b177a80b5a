package dev.oriel.affinity;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.internal.CpuList;
import dev.oriel.affinity.internal.Masks;
import java.util.BitSet;
import java.util.List;

/**
 * Ties the calling thread to a CPU. Every change is read back from the kernel, so a call that returns has worked.
 * Pinning uses OpenHFT affinity and JNA, which are loaded at first need, and reaches CPUs 0 to 1023. On the module
 * path, give native access to {@code com.sun.jna} as well as to {@code dev.oriel}.
 *
 * <p>A thread starts with the CPUs of the thread that starts it. So start pools before pinning, or let their threads
 * call {@link #unpin()}. The collector's and the compiler's threads are not affected.
 */
public final class Pinning {
    private Pinning() {}

    /**
     * Lets the calling thread run on this CPU only.
     *
     * @throws RmaException of class {@code ARG} if the process may not use the CPU, or {@code UNSUPPORTED_OPERATION} if
     *     the thread is virtual or the system refuses
     */
    public static void pin(int cpu) {
        BitSet allowed = Masks.ofProcess();
        if (cpu < 0 || !allowed.get(cpu)) {
            throw new RmaException(
                    ErrorClass.ARG, "Cannot pin to CPU " + cpu + ": this process may use " + CpuList.name(allowed));
        }
        BitSet mask = new BitSet();
        mask.set(cpu);
        Masks.confineThread(mask);
    }

    /**
     * Lets the calling thread run on all of the process's CPUs.
     *
     * @throws RmaException of class {@code UNSUPPORTED_OPERATION} if the thread is virtual or the system refuses
     */
    public static void unpin() {
        Masks.confineThread(Masks.ofProcess());
    }

    /** Returns the CPUs that the calling thread may run on, by rising number; for a virtual thread, its carrier's. */
    public static List<Integer> cpus() {
        return Masks.ofThread().stream().boxed().toList();
    }
}
