package dev.oriel.internal.alloc;

import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An allocator's live blocks, by address. */
final class Blocks {
    private final TreeMap<Long, Block> byAddress = new TreeMap<>();
    private long bytes;

    void add(Block block) {
        byAddress.put(block.segment.address(), block);
        bytes += block.bytes();
    }

    void remove(Block block) {
        byAddress.remove(block.segment.address());
        bytes -= block.bytes();
    }

    /** Returns the block that this very segment stands for. The address alone would hide a double free after reuse. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Block handedOutAs(MemorySegment segment) {
        Block block = byAddress.get(segment.address());
        return block != null && block.segment == segment ? block : null;
    }

    /** Returns the block that holds all of some native memory. */
    @Nullable
    Block holding(MemorySegment memory) {
        Map.Entry<Long, Block> before = byAddress.floorEntry(memory.address());
        return before != null && before.getValue().reaches(memory) ? before.getValue() : null;
    }

    Collection<Block> all() {
        return byAddress.values();
    }

    long bytes() {
        return bytes;
    }

    /** Says how much is allocated, and lists the largest blocks on a line each. */
    String report(int listed) {
        int count = all().size();
        return bytes + " bytes in " + count + (count == 1 ? " block" : " blocks")
                + all().stream()
                        .sorted(Comparator.comparingLong(Block::bytes).reversed())
                        .limit(listed)
                        .map(block -> "\n  " + block)
                        .collect(Collectors.joining())
                + (count > listed ? "\n  and " + (count - listed) + " more" : "");
    }
}
