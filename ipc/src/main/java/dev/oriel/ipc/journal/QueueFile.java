package dev.oriel.ipc.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records in a Chronicle queue's file. Chronicle's own tailer maps the file and trusts what it finds; this
 * has to get through one that is cut short or corrupt, and say where.
 *
 * <p>The file is a run of excerpts at multiples of 4, and then zeros. Each starts with an int: bit 31 says that it is
 * unfinished, bit 30 that it is Chronicle's own, and the rest is the length of what follows.
 */
final class QueueFile implements Closeable {
    static final String SUFFIX = ".cq4";

    private static final int METADATA = 1 << 30;
    private static final int BUFFER_BYTES = 1 << 16;
    /** How far past the last finished record a killed writer may have written. */
    private static final int DEBRIS_BYTES = 2 * RecordLayout.MAX_LENGTH;

    private final FileChannel channel;
    private final byte[] bytes = new byte[BUFFER_BYTES];
    private final ByteBuffer buffer =
            ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).limit(0);
    private final ByteBuffer record = buffer.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    private final CRC32C crc = new CRC32C();
    private long bufferStart;
    private long position;
    private long count;

    QueueFile(Path file) throws IOException {
        channel = FileChannel.open(file);
    }

    /** Returns the next record from its type on, valid until the next call, or null where the writer got no further. */
    @Nullable
    ByteBuffer next() throws IOException {
        while (true) {
            int header = buffer.getInt(require(Integer.BYTES));
            if (header <= 0) {
                checkNothingFollows();
                return null;
            }
            int length = header & ~METADATA;
            if (length == header) {
                return take(length);
            }
            position += Integer.BYTES + length + RecordLayout.padding(length);
        }
    }

    private ByteBuffer take(int length) throws IOException {
        if (length > RecordLayout.MAX_LENGTH || !isRecord(require(Integer.BYTES + length), count)) {
            throw new IOException("it is corrupt at byte " + position);
        }
        int start = (int) (position - bufferStart) + Integer.BYTES;
        position += Integer.BYTES + length;
        count++;
        return record.limit(start + length).position(start + RecordLayout.TYPE_OFFSET);
    }

    private boolean isRecord(int index, long number) {
        int length = buffer.getInt(index);
        int start = index + Integer.BYTES;
        return length >= RecordLayout.MIN_LENGTH
                && length <= buffer.limit() - start
                && buffer.getInt(start) == RecordLayout.checksum(crc, bytes, start, length, number);
    }

    /** Tells the true end from a header that has been wiped: after that, there would be more. */
    private void checkNothingFollows() throws IOException {
        long end = position;
        for (fill(); buffer.limit() >= Integer.BYTES; fill()) {
            for (int i = 0; i <= buffer.limit() - Integer.BYTES; i += Integer.BYTES, position += Integer.BYTES) {
                if (buffer.getInt(i) != 0 && (position - end > DEBRIS_BYTES || isRecord(i, count + 1))) {
                    throw new IOException("it has a gap at byte " + end + ", or is still being written");
                }
            }
        }
    }

    /** Returns where in the buffer the next bytes of the file are. */
    private int require(int length) throws IOException {
        if (position + length > bufferStart + buffer.limit()) {
            fill();
            if (buffer.limit() < length) {
                throw new IOException("it is cut short at byte " + channel.size());
            }
        }
        return (int) (position - bufferStart);
    }

    private void fill() throws IOException {
        bufferStart = position;
        buffer.clear();
        int read = 0;
        while (read >= 0 && buffer.hasRemaining()) {
            read = channel.read(buffer, bufferStart + buffer.position());
        }
        buffer.flip();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
