package dev.oriel.affinity.internal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import net.openhft.affinity.impl.LinuxHelper;

/**
 * Reads affinity masks from {@code /proc}, and sets them through OpenHFT affinity.
 *
 * <p>Only setting loads JNA. It goes to the library's Linux layer, because its {@code Affinity} front starts SLF4J,
 * which complains on the terminal when it has no provider, and does nothing at all if JNA fails to load.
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
        if (Thread.currentThread().isVirtual()) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "A virtual thread cannot be pinned or unpinned: it shares its carrier with others");
        }
        if (ofThread().equals(cpus)) {
            return;
        }
        String failure = "Cannot bind to " + CpuList.name(cpus) + ": ";
        try {
            LinuxHelper.sched_setaffinity(cpus);
        } catch (RuntimeException | LinkageError e) {
            throw new RmaException(ErrorClass.UNSUPPORTED_OPERATION, failure + e, e);
        }
        BitSet obtained = ofThread();
        if (!obtained.equals(cpus)) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION, failure + "the kernel gave " + CpuList.name(obtained));
        }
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
