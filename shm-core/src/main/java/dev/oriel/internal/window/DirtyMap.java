package dev.oriel.internal.window;

import dev.oriel.internal.datatype.Cursor;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.datatype.Workspace;
import dev.oriel.internal.sys.Memory;
import java.lang.invoke.VarHandle;

/**
 * Tells the owner of a {@link PublicCopy} which of its blocks operations have updated.
 *
 * <pre>
 *   0  long  about how many bytes operations have reached, reads too
 * 128  a byte for each block, not 0 if it is dirty
 * ...  a byte for each 64 of those, and so on up to a level of at most 64
 * </pre>
 *
 * An origin writes its data and then marks each level, from the bottom up, whether it is marked or not. The owner swaps
 * marks for zeros from the top down, and then reads the data. So it sees the data, or a mark is left for next time.
 */
final class DirtyMap {
    /** What the owner does with each dirty block. */
    interface BlockVisitor {
        void visit(long offset);
    }

    static final int BLOCK_BYTES = 512;

    private static final int FAN_OUT = 64;
    private static final int LEVELS_OFFSET = Memory.LINE_BYTES;
    /** Traffic is added to the shared count in amounts of this size, which keeps origins from contending for it. */
    private static final long TRAFFIC_BATCH_BYTES = 4096;

    private final long traffic;
    /** The address of each level, from the bottom up. */
    private final long[] levels;
    /** Threads may lose each other's additions, which a rough count can bear. */
    private long uncountedBytes;

    DirtyMap(long address, long copyBytes) {
        traffic = address;
        levels = new long[height(copyBytes)];
        for (int level = 0; level < levels.length; level++) {
            levels[level] = address + levelOffset(copyBytes, level);
        }
    }

    static long length(long copyBytes) {
        return levelOffset(copyBytes, height(copyBytes));
    }

    private static int height(long copyBytes) {
        int height = 1;
        for (long covered = BLOCK_BYTES * FAN_OUT; covered < copyBytes; covered *= FAN_OUT) {
            height++;
        }
        return height;
    }

    private static long levelOffset(long copyBytes, int level) {
        long offset = LEVELS_OFFSET;
        long marks = Math.ceilDiv(copyBytes, BLOCK_BYTES);
        for (int below = 0; below < level; below++) {
            offset += Memory.alignUp(marks, Memory.LINE_BYTES);
            marks = Math.ceilDiv(marks, FAN_OUT);
        }
        return offset;
    }

    /** Follows an update of these bytes. */
    void mark(long offset, long bytes) {
        if (bytes == 0) {
            return;
        }
        long first = offset / BLOCK_BYTES;
        long last = (offset + bytes - 1) / BLOCK_BYTES;
        for (long level : levels) {
            VarHandle.releaseFence(); // acquired in drain
            for (long index = first; index <= last; index++) {
                Memory.putByte(level + index, (byte) 1);
            }
            first /= FAN_OUT;
            last /= FAN_OUT;
        }
    }

    /** Follows an update of {@code count} repeats of a type. */
    void mark(long offset, long count, TypeMap type) {
        long span = type.endByte(count) - type.firstByte(count);
        if (span / BLOCK_BYTES <= type.bytes(count) / Long.BYTES) { // it would mark most blocks anyway
            mark(offset + type.firstByte(count), span);
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            for (Cursor at = workspace.target.overBytes(type, count, offset); at.hasMore(); at.skip(at.length(), 1)) {
                mark(at.position(), at.length());
            }
        }
    }

    /** Shows the visitor each block that has been marked since the last call. */
    void drain(BlockVisitor visitor) {
        drain(levels.length - 1, 0, visitor);
    }

    private void drain(int level, long first, BlockVisitor visitor) {
        for (long index = first; index < first + FAN_OUT; index += Long.BYTES) {
            long word = levels[level] + index;
            long marks = Memory.getLongVolatile(word) == 0 ? 0 : Memory.getAndSetLong(word, 0);
            for (; marks != 0; marks &= marks - 1) {
                long marked = index + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
                if (level == 0) {
                    visitor.visit(marked * BLOCK_BYTES);
                } else {
                    drain(level - 1, marked * FAN_OUT, visitor);
                }
            }
        }
    }

    void countTraffic(long bytes) {
        uncountedBytes += bytes;
        if (uncountedBytes >= TRAFFIC_BATCH_BYTES) {
            Memory.getAndAddLong(traffic, uncountedBytes);
            uncountedBytes = 0;
        }
    }

    /** Returns the bytes that all ranks' operations have reached, less up to a batch for each rank. */
    long traffic() {
        return Memory.getLongVolatile(traffic);
    }
}
