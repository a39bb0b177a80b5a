package dev.oriel.affinity;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.internal.Masks;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import net.openhft.affinity.lockchecker.FileLockBasedLockChecker;
import net.openhft.affinity.lockchecker.LockChecker;

/**
 * An advisory reservation of a CPU for one thread: it keeps off only those who also reserve their CPUs. It holds the
 * lock that OpenHFT's {@code AffinityLock} takes, so Oriel's jobs and Chronicle's programs avoid each other. The locks
 * are files in {@code java.io.tmpdir}, which the processes have to share. A process that dies frees its CPUs.
 *
 * <p>OpenHFT needs {@code slf4j-api} for these locks. Maven and {@code oriel run} put it on the class path, but
 * {@code oriel classpath} does not. SLF4J prints a warning once if it has no provider.
 */
public final class CpuReservation implements AutoCloseable {

    /** In place of the CPU's sibling, which OpenHFT can lock with it. */
    private static final int NO_SIBLING = 0;

    private final LockChecker locks = locks();
    private final int cpu;
    private final Thread thread = Thread.currentThread();
    private final BitSet cpusBefore = Masks.ofThread();
    private boolean closed;

    private CpuReservation(int cpu) {
        this.cpu = cpu;
    }

    /**
     * Reserves the highest of the process's CPUs that is free, and pins the calling thread to it. Returns nothing if
     * all are taken.
     *
     * @throws RmaException of class {@code IO} if the locks cannot be used, {@code UNSUPPORTED_OPERATION} without
     *     SLF4J, or as {@link Pinning#pin} does
     */
    public static Optional<CpuReservation> tryReserve() {
        BitSet allowed = Masks.ofProcess();
        for (int cpu = allowed.length() - 1; cpu >= 0; cpu = allowed.previousSetBit(cpu - 1)) {
            CpuReservation reservation = new CpuReservation(cpu);
            if (reservation.tryLock()) {
                try {
                    Pinning.pin(cpu);
                    return Optional.of(reservation);
                } catch (RuntimeException | Error e) {
                    reservation.locks.releaseLock(cpu);
                    throw e;
                }
            }
        }
        return Optional.empty();
    }

    private static LockChecker locks() {
        try {
            return FileLockBasedLockChecker.getInstance();
        } catch (NoClassDefFoundError e) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION, "Reserving a CPU needs org.slf4j:slf4j-api on the class path", e);
        }
    }

    private boolean tryLock() {
        try {
            synchronized (locks) {
                return locks.isLockFree(cpu)
                        && locks.obtainLock(
                                cpu,
                                NO_SIBLING,
                                Long.toString(ProcessHandle.current().pid()));
            }
        } catch (IOException e) {
            throw new RmaException(
                    ErrorClass.IO,
                    "Cannot lock CPU " + cpu + " in " + System.getProperty("java.io.tmpdir") + ": " + e,
                    e);
        }
    }

    /** Returns the CPU's number. */
    public int cpu() {
        return cpu;
    }

    /** Frees the CPU. If the thread that reserved it calls this, it also gets back the CPUs that it had before. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            locks.releaseLock(cpu);
            if (Thread.currentThread().equals(thread)) {
                Masks.confineThread(cpusBefore);
            }
        }
    }
}
