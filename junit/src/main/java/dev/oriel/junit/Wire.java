package dev.oriel.junit;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The messages between a test and a {@link Worker}: serialized objects, each after its length. */
record Wire(SocketChannel channel) {
    /** A task. It is serialized apart, so that one that cannot be read fails alone. */
    @SuppressWarnings("ArrayRecordComponent")
    record Request(long id, boolean onNewThread, byte[] task) implements Serializable {}

    /** A task's result, or what it threw. */
    @SuppressWarnings("ArrayRecordComponent")
    record Reply(long id, boolean failed, byte[] outcome) implements Serializable {}

    /** Stands for a {@link Path}, which is not serializable but means the same in every process of the host. */
    private record SentPath(String text) implements Serializable {
        @Serial
        private Object readResolve() {
            return Path.of(text);
        }
    }

    private static final class Output extends ObjectOutputStream {
        Output(ByteArrayOutputStream bytes) throws IOException {
            super(bytes);
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object value) {
            return value instanceof Path path ? new SentPath(path.toString()) : value;
        }
    }

    /** One thread at a time may send. */
    void send(Serializable message) throws IOException {
        byte[] bytes = serialize(message);
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + bytes.length)
                .putInt(bytes.length)
                .put(bytes)
                .flip();
        while (frame.hasRemaining()) {
            channel.write(frame);
        }
    }

    <T> T receive(Class<T> type) throws IOException {
        return type.cast(deserialize(read(read(Integer.BYTES).getInt(0)).array()));
    }

    private ByteBuffer read(int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException();
            }
        }
        return buffer;
    }

    static byte[] serialize(@Nullable Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new Output(bytes)) {
            out.writeObject(value);
        }
        return bytes.toByteArray();
    }

    static Object deserialize(byte[] bytes) throws IOException {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    /** Returns the failure, or a copy of its words, stack and cause if it holds something that cannot be sent. */
    static Throwable sendable(Throwable failure) {
        try {
            serialize(failure);
            return failure;
        } catch (IOException | RuntimeException notSerializable) {
            Throwable cause = failure.getCause();
            AssertionError copy = new AssertionError(failure.toString(), cause == null ? null : sendable(cause));
            copy.setStackTrace(failure.getStackTrace());
            return copy;
        }
    }
}
