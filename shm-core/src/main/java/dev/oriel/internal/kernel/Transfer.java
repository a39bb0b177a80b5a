package dev.oriel.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.internal.datatype.Cursor;
import dev.oriel.internal.datatype.Matching;
import dev.oriel.internal.datatype.Pieces;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.datatype.Workspace;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;

/** Put and Get. A call that moves no data does not look at its buffer. */
public final class Transfer {
    /** Which way data moves. */
    enum Direction {
        TO_ADDRESS,
        TO_SEGMENT
    }

    private Transfer() {}

    /** Copies bytes from the origin to an address. */
    public static void put(long address, MemorySegment origin, long originOffset, long bytes) {
        if (bytes <= 0) {
            checkZero(bytes);
            return;
        }
        try {
            if (bytes == Long.BYTES && SegmentKind.NATIVE.isInstance(origin)) {
                Memory.putLong(address, SegmentKind.NATIVE.cast(origin).get(JAVA_LONG_UNALIGNED, originOffset));
            } else {
                SegmentAccess.of(origin).put(address, origin, originOffset, bytes);
            }
        } catch (RuntimeException e) {
            // The segment checks itself before the first store; only its complaint is left to translate.
            BufferRanges.readable(origin, originOffset, 0, bytes);
            throw e;
        }
    }

    /** Copies bytes from an address to the origin. */
    public static void get(long address, MemorySegment origin, long originOffset, long bytes) {
        if (bytes <= 0) {
            checkZero(bytes);
            return;
        }
        try {
            if (bytes == Long.BYTES && SegmentKind.NATIVE.isInstance(origin)) {
                SegmentKind.NATIVE.cast(origin).set(JAVA_LONG_UNALIGNED, originOffset, Memory.getLong(address));
            } else {
                SegmentAccess.of(origin).get(address, origin, originOffset, bytes);
            }
        } catch (RuntimeException e) {
            BufferRanges.writable(origin, originOffset, 0, bytes);
            throw e;
        }
    }

    /** Returns a word of 1, 2, 4 or 8 bytes, sign-extended, at a speed that other kinds of segment do not spoil. */
    public static long load(MemorySegment origin, long offset, int width) {
        return SegmentAccess.of(origin).load(origin, offset, width);
    }

    /** Copies rows that lie at a stride in the origin to an address, end to end. */
    public static void pack(long address, MemorySegment origin, long offset, long stride, long rowBytes, long rows) {
        SegmentAccess.of(origin).putBlocks(address, rowBytes, origin, offset, stride, rowBytes, rows);
    }

    /** Undoes {@link #pack}. */
    public static void unpack(long address, MemorySegment origin, long offset, long stride, long rowBytes, long rows) {
        SegmentAccess.of(origin).getBlocks(address, rowBytes, origin, offset, stride, rowBytes, rows);
    }

    /** Copies the origin's elements to the target's layout at an address. */
    public static void put(
            long address,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType) {
        long bytes = Matching.check(originType, originCount, targetType, targetCount);
        if (bytes == 0) {
            return;
        }
        BufferRanges.readable(origin, originOffset, originType.firstByte(originCount), originType.endByte(originCount));
        if (targetType.isOneBlock(targetCount) && originType.isOneBlock(originCount)) {
            put(address + targetType.start(), origin, originOffset + originType.start(), bytes);
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            Cursor to = workspace.target.overBytes(targetType, targetCount, address);
            Cursor from = workspace.origin.overBytes(originType, originCount, originOffset);
            copy(Direction.TO_ADDRESS, to, origin, from);
        }
    }

    /** Copies the target's elements at an address to the origin's layout. */
    public static void get(
            long address,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType) {
        long bytes = Matching.check(targetType, targetCount, originType, originCount);
        if (bytes == 0) {
            return;
        }
        BufferRanges.writable(origin, originOffset, originType.firstByte(originCount), originType.endByte(originCount));
        if (originType.isOneBlock(originCount) && targetType.isOneBlock(targetCount)) {
            get(address + targetType.start(), origin, originOffset + originType.start(), bytes);
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            Cursor from = workspace.target.overBytes(targetType, targetCount, address);
            Cursor to = workspace.origin.overBytes(originType, originCount, originOffset);
            copy(Direction.TO_SEGMENT, from, origin, to);
        }
    }

    /**
     * Copies until either cursor ends. Each step takes the shorter of the two current blocks as often as both sides can
     * supply it at one stride, so a column against a row, or against another column, is one step.
     */
    static void copy(Direction direction, Cursor addresses, MemorySegment segment, Cursor offsets) {
        SegmentAccess access = SegmentAccess.of(segment);
        while (addresses.hasMore() && offsets.hasMore()) {
            long size = Math.min(addresses.available(), offsets.available());
            if (addresses.listed(size) > 1 || offsets.listed(size) > 1) {
                copyListed(direction, addresses, segment, offsets, size);
                continue;
            }
            long pieces = Math.min(addresses.pieces(size), offsets.pieces(size));
            long addressStep = addresses.pieceStride(size);
            long offsetStep = offsets.pieceStride(size);
            if (direction == Direction.TO_ADDRESS) {
                access.putBlocks(
                        addresses.position(), addressStep, segment, offsets.position(), offsetStep, size, pieces);
            } else {
                access.getBlocks(
                        addresses.position(), addressStep, segment, offsets.position(), offsetStep, size, pieces);
            }
            addresses.skip(size, pieces);
            offsets.skip(size, pieces);
        }
    }

    private static void copyListed(
            Direction direction, Cursor addresses, MemorySegment segment, Cursor offsets, long size) {
        Pieces there = addresses.next(size);
        Pieces here = offsets.next(size);
        int count = Math.min(there.count(), here.count());
        if (direction == Direction.TO_ADDRESS) {
            SegmentAccess.of(segment).putPieces(there, segment, here, size, count);
        } else {
            SegmentAccess.of(segment).getPieces(there, segment, here, size, count);
        }
        addresses.skipNext(size, count);
        offsets.skipNext(size, count);
    }

    private static void checkZero(long bytes) {
        if (bytes < 0) {
            throw TypeMap.negativeCount(bytes);
        }
    }
}
