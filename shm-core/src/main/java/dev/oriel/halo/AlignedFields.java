package dev.oriel.halo;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Allocates fields that suit vector loops and caches. Each row of the tile starts on a cache line. A CPU picks a cache
 * set, and guesses whether a load depends on a store, by the low 12 bits of the address; so those bits should differ
 * between the rows of one field, and between the same cell of several fields.
 */
final class AlignedFields {
    private static final int LINE = 64;
    private static final int BAD_PITCH = 2048;
    private static final int PERIOD = 4096;
    /** An odd number of cache lines reaches all 64 offsets, and one near the golden ratio spreads them evenly. */
    private static final int STAGGER = 25 * LINE;

    private final Primitive type;
    private final Shape shape;
    /** The bytes of a row that lie before the tile. */
    private final long lead;
    /** The bytes of a row that lie before its padding. */
    private final long used;

    private int nextOffset;

    AlignedFields(Shape field, Shape tile, Primitive type) {
        this.type = type;
        int last = field.dimensions() - 1;
        used = field.extent(last) * type.bytes();
        long pitch = Memory.alignUp(used, LINE);
        if (pitch % BAD_PITCH == 0) {
            pitch += LINE;
        }
        shape = Tiling.slab(field, last, field.lower(last), field.lower(last) + pitch / type.bytes() - 1);
        lead = (tile.lower(last) - field.lower(last)) * type.bytes();
    }

    Shape shape() {
        return shape;
    }

    ShapedArray allocate() {
        long bytes = shape.size() * type.bytes();
        MemorySegment block = zeros(bytes + PERIOD);
        long skipped = Math.floorMod(nextOffset - lead - block.address(), PERIOD);
        nextOffset = (nextOffset + STAGGER) % PERIOD;
        ShapedArray field = ShapedArray.of(block.asSlice(skipped, bytes), type.layout(), shape);
        if (field.elementType() == double.class || field.elementType() == float.class) {
            poisonPadding(field.memory());
        }
        return field;
    }

    /** A sweep over several large fields misses the TLB all the time, so it asks for huge pages. */
    private static MemorySegment zeros(long bytes) {
        long huge = bytes & -Pages.HUGE_PAGE_BYTES;
        MemorySegment block = Arena.ofAuto().allocate(bytes, huge > 0 ? Pages.HUGE_PAGE_BYTES : 1);
        if (huge > 0 && Pages.advise(block.address(), huge, Pages.MADV_HUGEPAGE) == 0) {
            Pages.advise(block.address(), huge, Pages.MADV_DONTNEED); // the arena has cleared it in small pages
        }
        return block;
    }

    /** The padding lies within the bounds, so a loop that reaches past the halo is not refused. It computes NaN. */
    private void poisonPadding(MemorySegment cells) {
        long pitch = shape.extent(shape.dimensions() - 1) * type.bytes();
        for (long row = 0; row < cells.byteSize(); row += pitch) {
            cells.asSlice(row + used, pitch - used).fill((byte) -1);
        }
    }
}
