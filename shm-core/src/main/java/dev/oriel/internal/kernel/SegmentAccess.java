package dev.oriel.internal.kernel;

import dev.oriel.internal.datatype.Pieces;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Loads, stores and copies for one {@linkplain SegmentKind kind of segment}. */
abstract class SegmentAccess {
    /** Filled on demand. The entries have no state, so a race only makes one twice. */
    private static final @Nullable SegmentAccess[] BY_KIND = new SegmentAccess[SegmentKind.COUNT];

    static SegmentAccess of(MemorySegment segment) {
        return of(SegmentKind.of(segment));
    }

    static SegmentAccess of(int kind) {
        SegmentAccess access = BY_KIND[kind];
        return access != null ? access : create(kind);
    }

    private static SegmentAccess create(int kind) {
        SegmentAccess access =
                Templates.instantiate(SegmentAccess.class, SegmentAccessTemplate.class, SegmentKind.classOf(kind));
        BY_KIND[kind] = access;
        return access;
    }

    /** Returns a word of 1, 2, 4 or 8 bytes, sign-extended. */
    abstract long load(MemorySegment segment, long offset, int width);

    /** Stores the low 1, 2, 4 or 8 bytes of a word. */
    abstract void store(MemorySegment segment, long offset, int width, long word);

    /** Copies bytes from the segment to an address. */
    abstract void put(long address, MemorySegment segment, long offset, long bytes);

    /** Copies bytes from an address to the segment. */
    abstract void get(long address, MemorySegment segment, long offset, long bytes);

    /** Copies {@code count} pieces from the segment to their addresses. */
    abstract void putPieces(Pieces addresses, MemorySegment segment, Pieces offsets, long bytes, int count);

    /** Copies {@code count} pieces from their addresses to the segment. */
    abstract void getPieces(Pieces addresses, MemorySegment segment, Pieces offsets, long bytes, int count);

    /** Copies {@code count} blocks from the segment to an address, each side at its own step. */
    abstract void putBlocks(
            long address,
            long addressStep,
            MemorySegment segment,
            long offset,
            long offsetStep,
            long bytes,
            long count);

    /** Copies {@code count} blocks from an address to the segment, each side at its own step. */
    abstract void getBlocks(
            long address,
            long addressStep,
            MemorySegment segment,
            long offset,
            long offsetStep,
            long bytes,
            long count);
}
