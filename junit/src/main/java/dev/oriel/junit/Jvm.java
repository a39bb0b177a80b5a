package dev.oriel.junit;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One process that runs a {@link Worker}, and the test's end of the connection to it. Threads of its own do all the
 * reading and writing, so a stopped worker blocks no caller, and a caller's interrupt does not close the channel.
 */
final class Jvm {
    static final Duration DEADLINE = Duration.ofSeconds(60);

    /** How long to wait for what is due at once: a diagnosis, or the exit of a process that has hung up. */
    private static final Duration MOMENT = Duration.ofSeconds(5);

    private static final int LAST_WORDS_LENGTH = 2000;

    /** These two keep a process that prints without end from filling the test's heap. */
    private static final int KEPT_OUTPUT_LENGTH = 1_000_000;

    private static final int MAX_LINE_LENGTH = 65_536;

    private static final long SETTLE_NANOS = 10_000;

    private final Process process;
    private final Executor callbacks = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Thread.ofPlatform().name("oriel-test-callbacks").daemon().factory());
    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final BlockingQueue<Wire.Request> requests = new LinkedBlockingQueue<>();
    private final Map<Long, CompletableFuture<@Nullable Object>> pending = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final CompletableFuture<Boolean> ready;
    /** Completes, with a description of the end, when no more answers can come. */
    private final CompletableFuture<String> ended = new CompletableFuture<>();

    @SuppressWarnings("JdkObsolete") // several threads use it
    private final StringBuffer output = new StringBuffer();

    private final CompletableFuture<Boolean> outputEnded = new CompletableFuture<>();
    private volatile String label;
    private volatile boolean killed;

    /** Returns at once, so that several JVMs can start side by side. */
    Jvm(ProcessBuilder command, Path socket) {
        ServerSocketChannel server;
        try {
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
            try {
                process = command.start();
            } catch (IOException e) {
                server.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        label = "process " + process.pid();
        // Process.onExit completes in the common pool, which the test's own blocked tasks may fill.
        daemon("exit", () -> exit.complete(waitFor(process)));
        ready = sendProperties();
        daemon("output", this::copyOutput);
        daemon("replies", () -> converse(server, socket));
    }

    private static Thread daemon(String role, Runnable work) {
        return Thread.ofPlatform().name("oriel-test-" + role).daemon().start(work);
    }

    /** Returns the exit code. An interrupt is kept for later, since a test that has timed out must still tidy up. */
    static int waitFor(Process process) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return process.waitFor();
                } catch (InterruptedException _) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    String label() {
        return label;
    }

    /** Names the JVM for a new test, and forgets what it has printed for the last. */
    void relabel(String name) {
        label = name;
        output.setLength(0);
    }

    private CompletableFuture<Boolean> sendProperties() {
        Map<String, String> properties = JvmCommand.ownProperties();
        return submit(() -> Worker.adopt(properties), false);
    }

    /** Gives a used JVM the properties of a new one. Completes with false if it has died or stopped meanwhile. */
    CompletableFuture<Boolean> refresh() {
        return sendProperties()
                .orTimeout(MOMENT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(_ -> false);
    }

    /** Sends a task, to run after those sent before or on a new thread. */
    @SuppressWarnings("unchecked")
    <T extends @Nullable Object> CompletableFuture<T> submit(Peer.Task<T> task, boolean onNewThread) {
        Wire.Request request;
        try {
            request = new Wire.Request(ids.incrementAndGet(), onNewThread, Wire.serialize(task));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "The task cannot be sent to another JVM, because it holds a " + e.getMessage()
                            + ". Write it as a lambda that uses only static members and serializable local variables",
                    e);
        }
        CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
        pending.put(request.id(), result);
        requests.add(request);
        if (ended.isDone()) { // read after the put, as converse() reads pending after the end, so one of them sees it
            failPending();
        }
        return (CompletableFuture<T>) result;
    }

    /** Runs a diagnosis beside whatever the JVM is doing. If it gets no answer, it says so instead of throwing. */
    String ask(Peer.Task<String> question) {
        return submit(question, true)
                .orTimeout(MOMENT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> "(no answer: " + failure + ")\n")
                .join();
    }

    private void converse(ServerSocketChannel server, Path socket) {
        var _ = exit.thenRun(() -> close(server)); // the process may end before it has connected
        try (server;
                SocketChannel channel = server.accept()) {
            server.close();
            Files.delete(socket);
            Wire wire = new Wire(channel);
            Thread sender = daemon("requests", () -> send(wire));
            try {
                while (true) {
                    deliver(wire.receive(Wire.Reply.class));
                }
            } finally {
                sender.interrupt();
            }
        } catch (IOException hungUp) {
            ended.complete(describeEnd());
            failPending();
        }
    }

    private static void close(ServerSocketChannel server) {
        try {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void send(Wire wire) {
        try {
            while (true) {
                wire.send(requests.take());
            }
        } catch (IOException | InterruptedException workerIsGone) {
            requests.clear(); // the thread that reads the replies fails them
        }
    }

    private void deliver(Wire.Reply reply) {
        CompletableFuture<@Nullable Object> result = pending.remove(reply.id());
        if (result == null) {
            return;
        }
        try {
            Object outcome = Wire.deserialize(reply.outcome());
            settle(result, outcome, reply.failed() ? (Throwable) outcome : null);
        } catch (Throwable e) {
            settle(result, null, new IllegalStateException("Cannot read the answer of " + label + ": " + e, e));
        }
    }

    /**
     * A future's callbacks run on the thread that completes it, and may call into this JVM or kill it. So another
     * thread does that. This one waits only until the future is done, which keeps the answers in order.
     */
    private void settle(
            CompletableFuture<@Nullable Object> result, @Nullable Object value, @Nullable Throwable failure) {
        callbacks.execute(() -> {
            boolean _ = failure == null ? result.complete(value) : result.completeExceptionally(failure);
        });
        while (!result.isDone()) {
            LockSupport.parkNanos(SETTLE_NANOS);
        }
    }

    private String describeEnd() {
        if (killed) {
            return "The JVM was killed before it answered";
        }
        CompletableFuture.allOf(exit, outputEnded)
                .completeOnTimeout(null, MOMENT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        String printed = output.toString();
        return "The JVM ended before it answered" + (exit.isDone() ? ", with exit code " + exit.join() : "")
                + (printed.isEmpty() ? "" : ". It last printed:\n")
                + printed.substring(Math.max(0, printed.length() - LAST_WORDS_LENGTH));
    }

    private void failPending() {
        for (Long id : List.copyOf(pending.keySet())) {
            CompletableFuture<@Nullable Object> result = pending.remove(id);
            if (result != null) {
                settle(result, null, new Peer.EndedException(ended.join()));
            }
        }
    }

    private void copyOutput() {
        StringBuilder line = new StringBuilder();
        try (Reader reader = process.inputReader()) {
            for (int next = reader.read(); next >= 0; next = reader.read()) {
                line.append((char) next);
                if (next == '\n' || line.length() == MAX_LINE_LENGTH) {
                    copyLine(line.toString());
                    line.setLength(0);
                }
            }
            if (!line.isEmpty()) {
                copyLine(line.toString());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            outputEnded.complete(true);
        }
    }

    private void copyLine(String line) {
        if (line.startsWith("WARNING: Using incubator")) {
            return;
        }
        output.append(line);
        int excess = output.length() - KEPT_OUTPUT_LENGTH;
        if (excess > KEPT_OUTPUT_LENGTH) { // not at each line, since it moves all the rest
            output.delete(0, excess);
        }
        System.out.print("[" + label + "] " + line + (line.endsWith("\n") ? "" : "\n"));
    }

    /** Blocks until the worker takes tasks, and throws why if it never will. */
    void awaitConnection() {
        await(ready, "start");
    }

    boolean hasExited() {
        return exit.isDone() || ended.isDone();
    }

    CompletableFuture<Integer> exitCode() {
        return exit;
    }

    /** Completes with what the process has printed, once it has ended. */
    CompletableFuture<String> output() {
        return exit.thenCombine(outputEnded, (_, _) -> output.toString());
    }

    /** Returns the JVM itself, also behind a prefix that forks. */
    ProcessHandle handle() {
        awaitConnection();
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .filter(handle -> handle.info().command().orElse("").endsWith("/java"))
                .findFirst()
                .orElse(process.toHandle());
    }

    /** Kills the process and its descendants, and blocks until the JVM is gone. */
    void kill() {
        if (process.isAlive()) {
            killed = true;
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            descendants.forEach(descendant -> deletePerfData(descendant.pid()));
            await(exit, "die");
            deletePerfData(process.pid());
        }
        await(exit, "die");
        await(ended, "die");
    }

    /** A JVM keeps its counters for {@code jstat} in a file, which it cannot delete when it is killed. */
    private static void deletePerfData(long pid) {
        TestRun.delete(Path.of("/tmp", "hsperfdata_" + System.getProperty("user.name"), Long.toString(pid)));
    }

    /** Ignores interrupts, since a test that has timed out must still tidy up. */
    private void await(CompletableFuture<?> event, String verb) {
        try {
            event.copy().orTimeout(DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof Peer.EndedException early
                    ? new Peer.EndedException(String.valueOf(early.getMessage()))
                    : new IllegalStateException("The JVM of " + label + " did not " + verb + ": " + e.getCause(), e);
        }
    }
}
