package dev.oriel.junit;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The main class of a test's other JVMs. It runs what the test sends, and ends when the test's JVM does. */
final class Worker {
    private static final Map<Object, Object> OWN_PROPERTIES = Map.copyOf(System.getProperties());

    private static final byte[] OUT_OF_MEMORY =
            "Cannot answer the test: java.lang.OutOfMemoryError\n".getBytes(StandardCharsets.US_ASCII);

    private Worker() {}

    static void main(String[] args) throws IOException, ClassNotFoundException {
        prepareToGiveUp();
        Wire wire = new Wire(SocketChannel.open(UnixDomainSocketAddress.of(args[0])));
        Executor inOrder = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name("test-task").factory());
        Executor replies = Executors.newSingleThreadExecutor( // an interrupt of a task must not close the channel
                Thread.ofPlatform().name("oriel-test-replies").factory());
        try {
            while (true) {
                Wire.Request request = wire.receive(Wire.Request.class);
                Runnable task = () -> answer(wire, request, replies);
                if (request.onNewThread()) {
                    Thread.ofPlatform().name("test-task-" + request.id()).start(task);
                } else {
                    inOrder.execute(task);
                }
            }
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Takes on the test JVM's system properties, except where this JVM started with its own, and drops the rest. */
    static boolean adopt(Map<String, String> properties) {
        Properties adopted = new Properties();
        adopted.putAll(properties);
        adopted.putAll(OWN_PROPERTIES);
        System.setProperties(adopted);
        return true;
    }

    /** Returns the stacks of the threads that may be running the test's code. */
    static String threadDump() {
        StringBuilder dump = new StringBuilder();
        Thread.getAllStackTraces().forEach((thread, frames) -> {
            if (frames.length > 0 && isOfTheTest(thread)) {
                dump.append("\"" + thread.getName() + "\" " + thread.getState() + "\n");
                for (StackTraceElement frame : frames) {
                    dump.append("\tat " + frame + "\n");
                }
            }
        });
        return dump.toString();
    }

    private static boolean isOfTheTest(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group != null
                && group.getName().equals("main")
                && !thread.equals(Thread.currentThread())
                && !thread.getName().equals("main")
                && !thread.getName().startsWith("oriel-");
    }

    private static Wire.Reply run(Wire.Request request) throws IOException {
        Object result;
        try {
            result = ((Peer.Task<?>) Wire.deserialize(request.task())).call();
        } catch (Throwable failure) {
            return new Wire.Reply(request.id(), true, Wire.serialize(Wire.sendable(failure)));
        }
        try {
            return new Wire.Reply(request.id(), false, Wire.serialize(result));
        } catch (IOException | RuntimeException e) {
            Exception refusal = new IllegalArgumentException("The task has run, but its result cannot be sent back ("
                    + e + "). Return a serializable value, or keep the object in its JVM with Peer.keep");
            return new Wire.Reply(request.id(), true, Wire.serialize(refusal));
        }
    }

    /** A task that gets no answer would leave the test waiting, so this JVM ends if it cannot give one. */
    private static void answer(Wire wire, Wire.Request request, Executor replies) {
        try {
            Wire.Reply reply = run(request);
            replies.execute(() -> {
                try {
                    wire.send(reply);
                } catch (Throwable e) {
                    giveUp(e);
                }
            });
        } catch (Throwable e) {
            giveUp(e);
        }
    }

    /** Finding a class allocates, so those that {@link #giveUp} needs cannot be left until the heap is full. */
    private static void prepareToGiveUp() throws ClassNotFoundException {
        System.err.write(OUT_OF_MEMORY, 0, 0);
        Runtime _ = Runtime.getRuntime();
        Class.forName("java.lang.Shutdown");
    }

    private static void giveUp(Throwable cause) {
        try {
            System.err.println("Cannot answer the test: " + cause);
        } catch (Throwable heapIsFull) {
            System.err.write(OUT_OF_MEMORY, 0, OUT_OF_MEMORY.length);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
