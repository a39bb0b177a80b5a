package dev.oriel.ipc.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The monotonic clock as all of the host's processes see it, whichever time namespace they are in. */
final class HostClock {
    private static final long OFFSET_NANOS = namespaceOffset();

    private HostClock() {}

    static long now() {
        return System.nanoTime() - OFFSET_NANOS;
    }

    /** Returns once the clock has passed a time, so that what the caller sets off next cannot tie with it. */
    static void pass(long time) {
        while (now() == time) {
            Thread.onSpinWait();
        }
    }

    /** Returns what tells this run of the clock from those before a reboot. */
    static String boot() {
        return String.join("", lines("/proc/sys/kernel/random/boot_id"));
    }

    private static long namespaceOffset() {
        for (String line : lines("/proc/self/timens_offsets")) {
            String[] words = line.trim().split(" +", -1);
            if (words[0].equals("monotonic")) {
                return Long.parseLong(words[1]) * 1_000_000_000 + Long.parseLong(words[2]);
            }
        }
        return 0;
    }

    private static List<String> lines(String file) {
        try {
            return Files.readAllLines(Path.of(file));
        } catch (IOException _) {
            return List.of(); // a kernel without the feature
        }
    }
}
