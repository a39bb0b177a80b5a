package dev.oriel.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The main class of the harness's JVMs. It runs what the test sends, and ends when the test's JVM does. */
final class Worker {
    static final Peer.Task<String> THREAD_DUMP = () -> {
        StringBuilder dump = new StringBuilder();
        Thread.getAllStackTraces().forEach((thread, frames) -> {
            if (frames.length > 0
                    && !thread.equals(Thread.currentThread())
                    && !thread.getName().equals("main")) {
                dump.append('"')
                        .append(thread.getName())
                        .append("\" ")
                        .append(thread.getState())
                        .append('\n');
                for (StackTraceElement frame : frames) {
                    dump.append("\tat ").append(frame).append('\n');
                }
            }
        });
        return dump.toString();
    };

    private Worker() {}

    static void main(String[] args) throws IOException {
        Wire wire = new Wire(SocketChannel.open(UnixDomainSocketAddress.of(args[0])));
        Executor inOrder = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name("test-task").factory());
        Executor replies = Executors.newSingleThreadExecutor(); // an interrupt of a task must not close the channel
        try {
            while (true) {
                Wire.Request request = wire.receive(Wire.Request.class);
                Runnable task = () -> {
                    Wire.Reply reply = run(request);
                    replies.execute(() -> send(wire, reply));
                };
                if (request.onNewThread()) {
                    Thread.ofPlatform().name("test-fork-" + request.id()).start(task);
                } else {
                    inOrder.execute(task);
                }
            }
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Wire.Reply run(Wire.Request request) {
        try {
            Object result = ((Peer.Task<?>) Wire.deserialize(request.task())).call();
            return new Wire.Reply(request.id(), false, Wire.serialize(result));
        } catch (Throwable failure) {
            return new Wire.Reply(request.id(), true, serialize(failure));
        }
    }

    private static byte[] serialize(Throwable failure) {
        try {
            return Wire.serialize(failure);
        } catch (IOException notSerializable) {
            AssertionError copy = new AssertionError(failure.toString());
            copy.setStackTrace(failure.getStackTrace());
            return serialize(copy);
        }
    }

    private static void send(Wire wire, Wire.Reply reply) {
        try {
            wire.send(reply);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
