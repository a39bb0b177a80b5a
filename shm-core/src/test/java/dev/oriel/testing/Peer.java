package dev.oriel.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Syscall;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * A fresh JVM that a test controls, and may stop or kill. Its {@code ORIEL_DIR} is the {@link Sandbox}.
 *
 * {@snippet :
 * String job = Sandbox.newJobName();
 * try (Peer peer = Peer.start()) {
 *     peer.run(() -> Peer.keep("comm", Communicator.open(job, 1, 2)));
 *     Future<?> blocked = peer.submit(() -> Peer.<Communicator>kept("comm").allReduceLong(1, Op.SUM));
 *     peer.kill();
 * }
 * }
 *
 * <p>Tasks are serialized, so they may capture local values but not the test instance. They run in order on one
 * thread, except those that are {@linkplain #fork forked}. State lasts between them in static fields or by {@link
 * #keep}. The JVM runs with C1 only, unless the property {@code test.tier} is 4;
 * pass {@code -XX:TieredStopAtLevel=4} to measure allocation.
 */
public final class Peer implements AutoCloseable {
    static final Duration DEADLINE = Duration.ofSeconds(60);

    private static final int SIGCONT = 18;
    private static final int SIGSTOP = 19;
    private static final Map<String, Object> KEPT = new ConcurrentHashMap<>();

    /** Code for another JVM, with a serializable result. */
    @FunctionalInterface
    public interface Task<T> extends Serializable {
        T call() throws Exception;
    }

    /** Code for another JVM. */
    @FunctionalInterface
    public interface Action extends Serializable {
        void run() throws Exception;
    }

    /** The JVM ended before it answered. */
    public static final class EndedException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;

        EndedException(Throwable cause) {
            super("The JVM ended before it answered", cause);
        }
    }

    /** How a peer is started. */
    public static final class Builder {
        private final List<String> prefix = new ArrayList<>();
        private final List<String> jvmOptions = new ArrayList<>();
        private final Map<String, String> environment = new HashMap<>();

        private String classPath = System.getProperty("java.class.path");

        private Builder() {}

        /** Puts a command such as {@code taskset -c 0} before {@code java}. */
        public Builder prefix(String... command) {
            prefix.addAll(List.of(command));
            return this;
        }

        /**
         * Mounts a file system that only the peer sees, and makes it the peer's {@code ORIEL_DIR}. Skips the test where
         * the host does not allow that.
         *
         * @param mountOptions such as {@code -t tmpfs -o size=2m}
         */
        public Builder ownFileSystem(Path mountPoint, String mountOptions) throws IOException, InterruptedException {
            String directory = mountPoint.toString();
            String mount = "mount " + mountOptions + " none \"$0\"";
            assumeUnshareRuns("-rm", "sh", "-c", mount, directory);
            return prefix("unshare", "-rm", "sh", "-c", mount + " && exec \"$@\"", directory)
                    .environment("ORIEL_DIR", directory);
        }

        /** Gives the peer a pid namespace of its own. Skips the test where the host does not allow that. */
        public Builder ownPidNamespace() throws IOException, InterruptedException {
            assumeUnshareRuns("-rpf", "true");
            return prefix("unshare", "-rpf");
        }

        private static void assumeUnshareRuns(String... arguments) throws IOException, InterruptedException {
            List<String> command = new ArrayList<>(List.of("sh", "-c", "unshare \"$@\"", "sh"));
            command.addAll(List.of(arguments));
            assumeTrue(new ProcessBuilder(command).start().waitFor() == 0, "needs unshare and user namespaces");
        }

        public Builder classPath(String path) {
            classPath = path;
            return this;
        }

        public Builder jvmOptions(String... options) {
            jvmOptions.addAll(List.of(options));
            return this;
        }

        public Builder environment(String name, String value) {
            environment.put(name, value);
            return this;
        }

        /** Returns at once, so that several peers can start side by side. */
        public Peer start() {
            Remote remote = new Remote();
            List<String> command = new ArrayList<>(prefix);
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(Remote.JVM_OPTIONS);
            command.addAll(jvmOptions);
            command.addAll(List.of("-cp", classPath, Worker.class.getName(), remote.address()));
            ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
            builder.environment().put("ORIEL_DIR", Sandbox.directory().toString());
            builder.environment().putAll(environment);
            try {
                return new Peer(builder.start(), remote);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final Process process;
    /** Asked for once: a later request would wait for whichever process has the pid by then. */
    private final Future<Process> exit;

    private final Remote remote;
    private final StringBuffer output = new StringBuffer();
    private final Thread echo;

    private Peer(Process process, Remote remote) {
        this.process = process;
        this.remote = remote;
        exit = process.onExit();
        remote.expect(process.toHandle());
        echo = Thread.ofPlatform().daemon().start(this::echoOutput);
        Sandbox.atExit(this::kill);
    }

    public static Builder builder() {
        return new Builder();
    }

    public static Peer start() {
        return builder().start();
    }

    /** In a task: keeps a value in that JVM for later tasks. */
    public static <T> T keep(String name, T value) {
        KEPT.put(name, value);
        return value;
    }

    /** In a task: returns what an earlier task has kept. */
    @SuppressWarnings("unchecked")
    public static <T> T kept(String name) {
        return (T) Objects.requireNonNull(KEPT.get(name), name);
    }

    /** Runs a task and returns its result, or throws what it threw. */
    public <T> T call(Task<T> task) {
        return await(submit(task));
    }

    public void run(Action action) {
        await(submitAction(action));
    }

    /** Queues a task without waiting for it. */
    public <T> CompletableFuture<T> submit(Task<T> task) {
        return remote.submit(task, false);
    }

    public CompletableFuture<Boolean> submitAction(Action action) {
        return submit(() -> {
            action.run();
            return true;
        });
    }

    /** Starts a task on a thread of its own, beside the queued ones. */
    public <T> CompletableFuture<T> fork(Task<T> task) {
        return remote.submit(task, true);
    }

    /** Returns the result of one of this peer's tasks or throws what it threw; after a minute, fails with a dump. */
    public <T> T await(Future<T> result) {
        try {
            return result.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            e.getCause().addSuppressed(new Exception("awaited here"));
            switch (e.getCause()) {
                case RuntimeException unchecked -> throw unchecked;
                case Error error -> throw error;
                default -> throw new AssertionError(e.getCause());
            }
        } catch (TimeoutException e) {
            throw new AssertionError("No answer within " + DEADLINE.toSeconds() + " s\n" + remote.threadDump(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
    }

    /** Returns the JVM's pid as the test sees it, also behind a prefix that forks. */
    public long pid() {
        return jvm().pid();
    }

    private ProcessHandle jvm() {
        remote.awaitConnection();
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .filter(handle -> handle.info().command().orElse("").endsWith("/java"))
                .findFirst()
                .orElse(process.toHandle());
    }

    /** Sends SIGSTOP, and returns once every thread has stopped. */
    public void stop() {
        long pid = pid();
        signal(pid, SIGSTOP);
        while (process.isAlive() && !hasStopped(pid)) {
            Thread.yield();
        }
    }

    private static boolean hasStopped(long pid) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads.toList()) {
                String stat = Files.readString(thread.resolve("stat"));
                if ("TZX".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException threadEnded) {
            return false;
        }
    }

    /** Sends SIGCONT. */
    public void resume() {
        signal(pid(), SIGCONT);
    }

    private static void signal(long pid, int signal) {
        if (Linux.call(Syscall.KILL, pid, signal, 0) != 0) {
            throw new IllegalStateException("Cannot signal process " + pid);
        }
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    public void kill() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.toHandle().destroyForcibly();
        }
        awaitExit();
        remote.awaitDisconnection();
    }

    /** Waits for the process to end, and returns its exit code. */
    public int awaitExit() {
        return await(exit).exitValue();
    }

    /** Waits for the process to end, and returns all that it has printed. */
    public String output() throws InterruptedException {
        awaitExit();
        echo.join(DEADLINE);
        return output.toString();
    }

    private void echoOutput() {
        process.inputReader()
                .lines()
                .filter(line -> !line.startsWith("WARNING: Using incubator"))
                .forEach(line -> {
                    output.append(line).append('\n');
                    System.err.println("[peer " + process.pid() + "] " + line);
                });
    }

    @Override
    public void close() {
        kill();
    }
}
