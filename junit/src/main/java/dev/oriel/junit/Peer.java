package dev.oriel.junit;

import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A new JVM that a test calls into, and may stop, resume, kill and restart. It ends with its {@link Sandbox}.
 *
 * {@snippet :
 * Peer peer = sandbox.peer().start();
 * peer.run(() -> Peer.keep("comm", Communicator.open("shop", 1, 2)));
 * Future<?> blocked = peer.submitAction(() -> Peer.<Communicator>kept("comm").barrier());
 * peer.kill();
 * }
 *
 * <p>Tasks are serialized, so a lambda may use static members and local variables that are serializable or a {@code
 * Path}, but not the test's instance. They run in order on one thread, except those that are {@linkplain #fork forked}.
 * State lasts between them in static fields or by {@link #keep}. All methods are thread-safe.
 */
public final class Peer implements AutoCloseable {
    private static final Map<String, Object> KEPT = new ConcurrentHashMap<>();

    private final Sandbox sandbox;
    private final JvmCommand command;
    private final Duration deadline;
    private volatile Jvm jvm;

    /** Code for another JVM. */
    @FunctionalInterface
    public interface Task<T extends @Nullable Object> extends Serializable {
        /** Returns a serializable result, or null. */
        T call() throws Exception;
    }

    /** Code for another JVM, without a result. */
    @FunctionalInterface
    public interface Action extends Serializable {
        /** Does the work. */
        void run() throws Exception;
    }

    /** The JVM ended before it answered. */
    public static final class EndedException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;

        EndedException(String message) {
            super(message);
        }
    }

    /** How a peer is started. One builder can start several. */
    public static final class Builder {
        private final Sandbox sandbox;
        private final JvmCommand command;
        private Duration deadline = Jvm.DEADLINE;

        Builder(Sandbox sandbox) {
            this.sandbox = sandbox;
            command = new JvmCommand(sandbox.directory());
        }

        /** Puts a command such as {@code taskset -c 0} before {@code java}. */
        public Builder prefix(String... words) {
            command.prefix.addAll(List.of(words));
            return this;
        }

        /** Replaces the class path, say with that of another version. It must hold Oriel and the tasks' classes. */
        public Builder classPath(String path) {
            command.classPath = Objects.requireNonNull(path);
            return this;
        }

        /** Adds JVM options after those of the test's own JVM. */
        public Builder jvmOptions(String... options) {
            command.options.addAll(List.of(options));
            return this;
        }

        /** Sets an environment variable. */
        public Builder environment(String name, String value) {
            command.environment.put(Objects.requireNonNull(name), Objects.requireNonNull(value));
            return this;
        }

        /** Sets how long the test waits for one answer before it fails. The default is 60 seconds. */
        public Builder deadline(Duration limit) {
            deadline = Objects.requireNonNull(limit);
            return this;
        }

        /**
         * Starts the JVM and returns at once, so that several can start side by side.
         *
         * @throws IllegalStateException if the sandbox is closed
         */
        public Peer start() {
            return new Peer(sandbox, new JvmCommand(command), deadline);
        }
    }

    private Peer(Sandbox sandbox, JvmCommand command, Duration deadline) {
        this.sandbox = sandbox;
        this.command = command;
        this.deadline = deadline;
        jvm = sandbox.start(command);
    }

    /** In a task: keeps a value in that JVM for later tasks, and returns it. */
    public static <T> T keep(String name, T value) {
        KEPT.put(name, value);
        return value;
    }

    /**
     * In a task: returns what an earlier task has kept.
     *
     * @throws IllegalStateException if this JVM keeps nothing of that name, as after a restart
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public static <T> T kept(String name) {
        Object value = KEPT.get(name);
        if (value == null) {
            throw new IllegalStateException("This JVM keeps nothing as \"" + name + "\"; it has " + KEPT.keySet());
        }
        return (T) value;
    }

    /** Runs a task and returns its result. It fails as {@link #await} does. */
    public <T extends @Nullable Object> T call(Task<T> task) {
        return await(submit(task));
    }

    /** Runs an action. It fails as {@link #await} does. */
    public void run(Action action) {
        await(submitAction(action));
    }

    /** Queues a task without waiting for it. */
    public <T extends @Nullable Object> CompletableFuture<T> submit(Task<T> task) {
        return jvm.submit(task, false);
    }

    /** Queues an action without waiting for it. */
    public CompletableFuture<?> submitAction(Action action) {
        return submit(() -> {
            action.run();
            return true;
        });
    }

    /**
     * Starts an action on a thread of its own, beside the queued tasks. Use it for a server's loop. Tests seldom wait
     * for such a loop, so what it throws is also printed.
     */
    public CompletableFuture<?> fork(Action action) {
        return jvm.submit(
                () -> {
                    try {
                        action.run();
                        return true;
                    } catch (Throwable failure) {
                        failure.printStackTrace();
                        throw failure;
                    }
                },
                true);
    }

    /**
     * Returns the result of one of this peer's tasks, or throws what it threw; a checked exception is the cause of an
     * {@link AssertionError}. Past the deadline or on an interrupt, the test fails with a report of who waits for whom.
     *
     * @throws EndedException if the JVM has ended first
     */
    public <T extends @Nullable Object> T await(Future<T> result) {
        try {
            return result.get(TimeUnit.NANOSECONDS.convert(deadline), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            Throwable failure = Objects.requireNonNullElse(e.getCause(), e);
            failure.addSuppressed(new Exception("awaited here"));
            switch (failure) {
                case RuntimeException unchecked -> throw unchecked;
                case Error error -> throw error;
                default -> throw new AssertionError(failure);
            }
        } catch (TimeoutException e) {
            throw sandbox.hang("No answer within " + deadline.toMillis() / 1000.0 + " s", jvm);
        } catch (InterruptedException e) {
            AssertionError report = sandbox.hang("Interrupted while waiting for an answer", jvm);
            Thread.currentThread().interrupt();
            throw report;
        }
    }

    /** Returns the JVM's process id as the test sees it, once the JVM is up. */
    public long pid() {
        return jvm.handle().pid();
    }

    /** Sends SIGSTOP, and returns once every thread has stopped. To its peers the process is slow, and not dead. */
    public void stop() {
        Signals.stop(jvm.handle());
    }

    /** Sends SIGCONT. */
    public void resume() {
        Signals.resume(jvm.handle());
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    public void kill() {
        jvm.kill();
    }

    /** Kills the JVM if it still runs, and starts a new one in the same way. That one keeps nothing of the old. */
    public synchronized void restart() {
        jvm.kill();
        jvm = sandbox.start(command);
    }

    /** Waits for the process to end, and returns its exit code. */
    public int awaitExit() {
        return await(jvm.exitCode());
    }

    /** Waits for the process to end, and returns what it has printed, or at least the last million characters. */
    public String awaitOutput() {
        return await(jvm.output());
    }

    /** Kills the process, for a test that does not want to wait for the sandbox to do that. */
    @Override
    public void close() {
        kill();
    }
}
