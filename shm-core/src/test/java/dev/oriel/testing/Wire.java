package dev.oriel.testing;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The messages between a test and a {@link Worker}: serialized objects, each after its length. */
record Wire(SocketChannel channel) {
    /** A task. It is serialized apart, so that one that cannot be read fails alone. */
    record Request(long id, boolean onNewThread, byte[] task) implements Serializable {}

    /** A task's result, or what it threw. */
    record Reply(long id, boolean failed, byte[] outcome) implements Serializable {}

    synchronized void send(Serializable message) throws IOException {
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
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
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
}
