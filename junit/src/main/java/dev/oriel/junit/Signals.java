package dev.oriel.junit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Stops and resumes a process. A shell sends the signal, so that the test's JVM needs no native access. */
final class Signals {
    private static final long POLL_NANOS = 100_000;

    private Signals() {}

    /** Returns once every thread has stopped. */
    static void stop(ProcessHandle process) {
        send("STOP", process);
        long start = System.nanoTime();
        while (process.isAlive() && !hasStopped(process.pid())) {
            if (System.nanoTime() - start > Jvm.DEADLINE.toNanos()) {
                throw new IllegalStateException("Process " + process.pid() + " does not stop");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    static void resume(ProcessHandle process) {
        send("CONT", process);
    }

    private static void send(String signal, ProcessHandle process) {
        try {
            ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid());
            if (!process.isAlive() || Jvm.waitFor(kill.start()) != 0) {
                throw new IllegalStateException("Cannot send SIG" + signal + ": process " + process.pid() + " is gone");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean hasStopped(long pid) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads.toList()) {
                String stat = Files.readString(thread.resolve("stat"), StandardCharsets.ISO_8859_1);
                if ("TtZX".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException | UncheckedIOException threadEnded) {
            return false;
        }
    }
}
