package dev.oriel.junit;

import dev.oriel.internal.inspect.JobReport;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the tests of one JVM share: the idle JVMs that play ranks, and the {@link Janitor}. It lasts from the first
 * {@link #enter} to the last {@link #leave}.
 */
final class TestRun {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    private static @Nullable TestRun current;

    private final String name =
            "oriel-test-" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    private final Path base;
    private final Janitor janitor;
    /** Holds the sockets. It is not under {@link #base}, whose path may be too long for a socket. */
    private final Path home;

    private final AtomicLong sockets = new AtomicLong();
    private final Deque<Jvm> idle = new ArrayDeque<>();
    private int users;
    private boolean over;

    private TestRun() throws IOException {
        String chosen = Objects.requireNonNullElse(System.getenv("ORIEL_DIR"), "");
        base = chosen.isBlank() ? SHARED_MEMORY : Path.of(chosen).toAbsolutePath();
        janitor = new Janitor(name, SHARED_MEMORY, base);
        try {
            home = Files.createTempDirectory(SHARED_MEMORY, name + "-");
        } catch (IOException e) {
            janitor.close();
            throw e;
        }
    }

    static synchronized TestRun enter() {
        if (current == null) {
            try {
                current = new TestRun();
            } catch (IOException e) {
                throw new UncheckedIOException("Tests with several processes need Linux, sh and /dev/shm: " + e, e);
            }
        }
        current.users++;
        return current;
    }

    void leave() {
        synchronized (TestRun.class) {
            if (--users > 0) {
                return;
            }
            current = null;
        }
        synchronized (this) {
            over = true;
            idle.forEach(Jvm::kill);
            idle.clear();
        }
        delete(home); // in case the janitor has been killed
        janitor.close();
    }

    Path newDirectory() {
        try {
            return Files.createTempDirectory(Files.createDirectories(base), name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot make a test's directory in " + base + ": " + e, e);
        }
    }

    /** A thread that a time-out has abandoned may come here late. The janitor would miss its JVM. */
    synchronized Jvm start(JvmCommand command) {
        if (over) {
            throw new IllegalStateException("The sandbox is closed");
        }
        Path socket = home.resolve("socket-" + sockets.incrementAndGet());
        ProcessBuilder process = command.toProcess(socket);
        janitor.mark(process);
        return new Jvm(process, socket);
    }

    /** Returns JVMs that are up and that no other test has, starting as many as are missing. */
    List<Jvm> borrow(int count) {
        List<Jvm> jvms = new ArrayList<>();
        synchronized (this) {
            while (jvms.size() < count && !idle.isEmpty()) {
                jvms.add(idle.pop());
            }
        }
        try {
            Map<Jvm, CompletableFuture<Boolean>> answers =
                    jvms.stream().collect(Collectors.toMap(jvm -> jvm, Jvm::refresh));
            answers.forEach((jvm, answer) -> {
                if (!answer.join()) {
                    jvm.kill();
                    jvms.remove(jvm);
                }
            });
            while (jvms.size() < count) {
                jvms.add(start(new JvmCommand(home)));
            }
            jvms.forEach(Jvm::awaitConnection);
            return jvms;
        } catch (RuntimeException | AssertionError e) {
            jvms.forEach(Jvm::kill);
            throw e;
        }
    }

    /** The last to come back is lent first, so the same few JVMs stay warm. */
    synchronized void giveBack(Jvm jvm) {
        idle.push(jvm);
    }

    /** Returns the failure of a test that hangs: what {@code oriel inspect} would say, and the busy JVMs' threads. */
    AssertionError hang(String headline, Path directory, List<Jvm> busy) {
        StringBuilder report = new StringBuilder(headline + "\n\n");
        // Reading a job takes native access and Oriel's internals, which the test's own JVM may not have.
        Jvm reader = borrow(1).getFirst();
        report.append(reader.ask(() -> JobReport.ofAllIn(directory)));
        giveBack(reader);
        busy.forEach(jvm -> report.append("\nThe threads of " + jvm.label() + ":\n" + jvm.ask(Worker::threadDump)));
        return new AssertionError(report.toString());
    }

    /** Deletes what it can, and follows no link. The janitor gets the rest. */
    static void delete(Path path) {
        File[] children = Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
                ? path.toFile().listFiles()
                : null;
        for (File child : children == null ? new File[0] : children) {
            delete(child.toPath());
        }
        boolean _ = path.toFile().delete();
    }
}
