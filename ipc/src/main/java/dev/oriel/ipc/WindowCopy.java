package dev.oriel.ipc;

import dev.oriel.internal.memory.SharedFile;
import java.nio.ByteBuffer;

/**
 * Reads a window's memory by system calls, a block at a time. Unlike a mapping, that takes no memory for a hole, and
 * survives a file that is cut short.
 */
final class WindowCopy {
    private static final int BLOCK_BYTES = 16 << 10;

    private final SharedFile file;
    private final long origin;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private long blockStart;

    WindowCopy(SharedFile file, long origin) {
        this.file = file;
        this.origin = origin;
    }

    /** Returns a word as it was when its block was read. */
    long word(long offset) {
        if (offset < blockStart || offset + Long.BYTES > blockStart + block.limit()) {
            block = bytes(offset, BLOCK_BYTES);
            blockStart = offset;
        }
        return block.getLong((int) (offset - blockStart));
    }

    /** Returns a range as it is now. */
    ByteBuffer bytes(long offset, int length) {
        return file.read(origin + offset, length);
    }

    /** Has the next {@link #word} read anew. */
    void forget() {
        block.limit(0);
    }
}
