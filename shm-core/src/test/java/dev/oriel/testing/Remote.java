package dev.oriel.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The test's end of the connection to one {@link Worker}. */
final class Remote {
    /** Cheap to start and to run, and with the access that the test's own JVM was given. */
    static final List<String> JVM_OPTIONS = Stream.of(
                    Stream.of(
                            "-ea",
                            "-Xmx512m",
                            "-Xms16m",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=" + Integer.getInteger("test.tier", 1),
                            "-XX:-UsePerfData"),
                    ClassArchive.JVM_OPTIONS.stream(),
                    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                            .filter(option -> option.matches("--(add-|enable-|sun-misc-).*")))
            .flatMap(options -> options)
            .toList();

    private final Path socket = Sandbox.newSocketPath();
    private final ServerSocketChannel server;
    private final CompletableFuture<Wire> wire = new CompletableFuture<>();
    private final Map<Long, CompletableFuture<Object>> pending = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    Remote() {
        try {
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.ofPlatform().name("test-replies").daemon().start(this::receive);
    }

    /** Returns the worker's one argument. */
    String address() {
        return socket.toString();
    }

    /** Gives up on the connection if the process ends before it has made one. */
    void expect(ProcessHandle process) {
        process.onExit().thenRun(() -> {
            try {
                server.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void receive() {
        try (server;
                SocketChannel channel = server.accept()) {
            Files.delete(socket);
            Wire connected = new Wire(channel);
            wire.complete(connected);
            while (true) {
                Wire.Reply reply = connected.receive(Wire.Reply.class);
                Object outcome = Wire.deserialize(reply.outcome());
                CompletableFuture<Object> result = pending.remove(reply.id());
                boolean _ =
                        reply.failed() ? result.completeExceptionally((Throwable) outcome) : result.complete(outcome);
            }
        } catch (IOException e) {
            ended.complete(true);
            wire.completeExceptionally(e);
            pending.values().forEach(result -> result.completeExceptionally(new Peer.EndedException(e)));
        }
    }

    boolean hasEnded() {
        return ended.isDone();
    }

    void awaitConnection() {
        wire.copy().orTimeout(Peer.DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
    }

    void awaitDisconnection() {
        ended.copy().orTimeout(Peer.DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
    }

    /** Sends a task, once the worker has connected. */
    @SuppressWarnings("unchecked")
    <T> CompletableFuture<T> submit(Peer.Task<T> task, boolean onNewThread) {
        Wire.Request request;
        try {
            request = new Wire.Request(ids.incrementAndGet(), onNewThread, Wire.serialize(task));
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "The lambda captures something that cannot be sent; use only locals and static members: " + e, e);
        }
        CompletableFuture<Object> result = new CompletableFuture<>();
        pending.put(request.id(), result);
        try {
            wire.get(Peer.DEADLINE.toSeconds(), TimeUnit.SECONDS).send(request);
        } catch (IOException | ExecutionException | TimeoutException e) {
            result.completeExceptionally(new Peer.EndedException(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            result.completeExceptionally(e);
        }
        return (CompletableFuture<T>) result;
    }

    String threadDump() {
        return submit(Worker.THREAD_DUMP, true)
                .orTimeout(5, TimeUnit.SECONDS)
                .exceptionally(failure -> "no thread dump: " + failure + "\n")
                .join();
    }
}
