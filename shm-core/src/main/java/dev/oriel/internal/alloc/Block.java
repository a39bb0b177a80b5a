package dev.oriel.internal.alloc;

import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;

/** Memory that has been handed out. */
final class Block {
    final Pool pool;
    final long offset;
    final MemorySegment segment;
    final String label;
    int pins;

    Block(Pool pool, long offset, MemorySegment segment, String label) {
        this.pool = pool;
        this.offset = offset;
        this.segment = segment;
        this.label = label;
    }

    /** Returns the room that a block takes: whole cache lines, and at least one, so that its address is its own. */
    static long footprint(long bytes) {
        return Memory.alignUp(Math.max(bytes, 1), Memory.LINE_BYTES);
    }

    static String describe(long bytes, String label) {
        return bytes + " bytes" + (label.isEmpty() ? "" : " \"" + label.replaceAll("\\p{Cc}", " ") + "\"");
    }

    static String describe(MemorySegment memory, String label) {
        String place = memory.isNative() ? " at 0x" + Long.toHexString(memory.address()) : " on the Java heap";
        return describe(memory.byteSize(), label) + place;
    }

    long bytes() {
        return segment.byteSize();
    }

    /** Returns whether a range that does not start before this block ends within it. */
    boolean reaches(MemorySegment memory) {
        return memory.byteSize() <= bytes() - (memory.address() - segment.address());
    }

    @Override
    public String toString() {
        return describe(segment, label);
    }
}
