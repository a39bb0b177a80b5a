package dev.oriel.affinity.internal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.Scheduler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import net.openhft.affinity.impl.LinuxHelper;

/**
 * Reads affinity masks from {@code /proc}, and sets them.
 *
 * <p>A program's threads are pinned through OpenHFT affinity's Linux layer. Its {@code Affinity} facade is avoided:
 * that starts SLF4J, which complains on the terminal when it has no provider, and does nothing at all if JNA fails to
 * load.
 */
public final class Masks {
    private static final String FIELD = "Cpus_allowed_list:";

    private Masks() {}

    /** This is the mask of the process's first thread. {@code java} runs no Java code on it, so nobody pins it. */
    public static BitSet ofProcess() {
        return read(Path.of("/proc/self/status"));
    }

    public static BitSet ofThread() {
        return read(Path.of("/proc/thread-self/status"));
    }

    public static void confineThread(BitSet cpus) {
        confine(cpus, false);
    }

    /** Does the same for the start of a rank, which would take twice as long if it had to load JNA. */
    static void confineAtLaunch(BitSet cpus) {
        confine(cpus, true);
    }

    private static void confine(BitSet cpus, boolean withoutJna) {
        if (Thread.currentThread().isVirtual()) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "A virtual thread cannot be pinned or unpinned: it shares its carrier with others");
        }
        if (ofThread().equals(cpus)) {
            return;
        }
        try {
            if (withoutJna) {
                Scheduler.setAffinity(cpus);
            } else {
                LinuxHelper.sched_setaffinity(cpus);
            }
        } catch (RuntimeException | LinkageError e) {
            throw new RmaException(ErrorClass.UNSUPPORTED_OPERATION, cannotBind(cpus) + e, e);
        }
        BitSet obtained = ofThread();
        if (!obtained.equals(cpus)) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION, cannotBind(cpus) + "the kernel gave " + CpuList.name(obtained));
        }
    }

    private static String cannotBind(BitSet cpus) {
        return "Cannot bind to " + CpuList.name(cpus) + ": ";
    }

    private static BitSet read(Path status) {
        try {
            // The kernel cuts a thread's name at 15 bytes, which may be in the middle of a character.
            for (String line : Files.readAllLines(status, StandardCharsets.ISO_8859_1)) {
                if (line.startsWith(FIELD)) {
                    return CpuList.parse(line.substring(FIELD.length()));
                }
            }
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot read the allowed CPUs, which needs Linux's /proc: " + e, e);
        }
        throw new RmaException(ErrorClass.IO, status + " does not list the allowed CPUs");
    }
}
