package dev.oriel.testing;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The private {@code ORIEL_DIR} of one test run, removed when the run ends. The harness's JVMs use it, and so does the
 * test's own JVM from the first call on. Call this class in the test, not in code that is sent elsewhere.
 */
public final class Sandbox {
    private static final Path DIRECTORY = create();
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final Deque<Runnable> AT_EXIT = new ConcurrentLinkedDeque<>();

    static {
        System.setProperty("oriel.dir", DIRECTORY.toString());
        Runtime.getRuntime().addShutdownHook(new Thread(Sandbox::remove));
    }

    private Sandbox() {}

    public static Path directory() {
        return DIRECTORY;
    }

    /** Returns a job name that this run has not used. */
    public static String newJobName() {
        return "test-" + NAMES.incrementAndGet();
    }

    /** Returns the memory that a job's files take. Their holes take none. */
    public static long backedBytes(String job) throws IOException {
        String folder = DIRECTORY.resolve(job + ".oriel").toString();
        try (BufferedReader du =
                new ProcessBuilder("du", "-sB1", folder).start().inputReader()) {
            return Long.parseLong(du.readLine().split("\t", -1)[0]);
        }
    }

    static Path newSocketPath() {
        return DIRECTORY.resolve("socket-" + NAMES.incrementAndGet());
    }

    /** Runs an action before the directory is removed. */
    static void atExit(Runnable action) {
        AT_EXIT.add(action);
    }

    private static Path create() {
        try {
            return Files.createTempDirectory(Path.of("/dev/shm"), "oriel-test-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void remove() {
        AT_EXIT.forEach(Runnable::run);
        try (Stream<Path> files = Files.walk(DIRECTORY)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
