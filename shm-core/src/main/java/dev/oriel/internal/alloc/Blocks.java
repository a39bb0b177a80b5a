package dev.oriel.internal.alloc;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An allocator's live blocks. The newest few wait in a list, so that a short-lived block never pays for the tree. */
final class Blocks {
    private static final int MAX_NEWEST = 16;

    private final List<Block> newest = new ArrayList<>(MAX_NEWEST);
    private final TreeMap<Long, Block> byAddress = new TreeMap<>();
    /** Kept up to date, so that a full allocator can name its largest blocks in every refusal. */
    private final TreeSet<Block> bySize = new TreeSet<>(new LargestFirst());

    private long bytes;

    void add(Block block) {
        if (newest.size() == MAX_NEWEST) {
            sortIn();
        }
        newest.add(block);
        bytes += block.bytes();
    }

    void remove(Block block) {
        if (!newest.remove(block)) {
            byAddress.remove(block.segment.address());
            bySize.remove(block);
        }
        bytes -= block.bytes();
    }

    /** Returns the block that this very segment stands for. The address alone would hide a double free after reuse. */
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    @Nullable
    Block handedOutAs(MemorySegment segment) {
        for (int i = newest.size() - 1; i >= 0; i--) {
            if (newest.get(i).segment == segment) {
                return newest.get(i);
            }
        }
        Block block = byAddress.get(segment.address());
        return block != null && block.segment == segment ? block : null;
    }

    /** Returns the block that holds all of some native memory. */
    @Nullable
    Block holding(MemorySegment memory) {
        sortIn();
        Map.Entry<Long, Block> before = byAddress.floorEntry(memory.address());
        return before != null && before.getValue().reaches(memory) ? before.getValue() : null;
    }

    Collection<Block> all() {
        sortIn();
        return byAddress.values();
    }

    private void sortIn() {
        for (Block block : newest) {
            byAddress.put(block.segment.address(), block);
            bySize.add(block);
        }
        newest.clear();
    }

    long bytes() {
        return bytes;
    }

    /** Says how much is allocated, and lists the largest blocks on a line each. */
    String report(int listed) {
        int count = all().size();
        return bytes + " bytes in " + count + (count == 1 ? " block" : " blocks")
                + bySize.stream().limit(listed).map(block -> "\n  " + block).collect(Collectors.joining())
                + (count > listed ? "\n  and " + (count - listed) + " more" : "");
    }

    private static final class LargestFirst implements Comparator<Block> {
        @Override
        public int compare(Block a, Block b) {
            return a.bytes() != b.bytes()
                    ? Long.compare(b.bytes(), a.bytes())
                    : Long.compare(a.segment.address(), b.segment.address());
        }
    }
}
