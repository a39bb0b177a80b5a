package dev.oriel.halo;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An open file that defers interrupts, as all steps after a collective call's first round do. An interrupt closes a
 * {@link FileChannel}, so this opens the same file again and repeats the operation.
 */
final class SteadyFile implements Closeable {
    private interface Operation {
        long run() throws IOException;
    }

    private final Path path;
    private final OpenOption mode;
    private final @Nullable Object key;
    private FileChannel channel;

    /** Opens a file that exists. */
    SteadyFile(Path path, OpenOption mode) throws IOException {
        this.path = path;
        this.mode = mode;
        key = keyOf(path);
        channel = FileChannel.open(path, mode);
    }

    private static @Nullable Object keyOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    /** Throws unless the path names the file that it named before it was opened. */
    void checkNotReplaced() throws IOException {
        if (!Objects.equals(keyOf(path), key)) {
            throw NpyHeader.refusal(path, "was replaced while the ranks used it");
        }
    }

    long size() throws IOException {
        return steadily(() -> channel.size());
    }

    /** Reads until the buffer is full. */
    void fill(ByteBuffer buffer, long position) throws IOException {
        while (buffer.hasRemaining()) {
            if (steadily(() -> channel.read(buffer, position + buffer.position())) < 0) {
                throw new EOFException("it is truncated, and needs at least " + (position + buffer.limit()) + " bytes");
            }
        }
    }

    /** Writes all of the buffer. */
    void drain(ByteBuffer buffer, long position) throws IOException {
        while (buffer.hasRemaining()) {
            steadily(() -> channel.write(buffer, position + buffer.position()));
        }
    }

    void force() throws IOException {
        steadily(() -> {
            channel.force(true);
            return 0;
        });
    }

    private long steadily(Operation operation) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            while (true) {
                try {
                    return operation.run();
                } catch (ClosedChannelException _) {
                    interrupted |= Thread.interrupted();
                    channel = FileChannel.open(path, mode);
                    checkNotReplaced();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
