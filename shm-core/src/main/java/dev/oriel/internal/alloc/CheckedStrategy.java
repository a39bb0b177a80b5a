package dev.oriel.internal.alloc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Map;
import java.util.TreeMap;

/** Wraps a user's allocation strategy, and checks that it keeps its contract. */
final class CheckedStrategy implements PoolStrategy {
    private final String name;
    private final PoolStrategy strategy;
    private final long capacity;
    private final TreeMap<Long, Long> endByOffset = new TreeMap<>();

    CheckedStrategy(String name, PoolStrategy strategy, long capacity) {
        this.name = name;
        this.strategy = strategy;
        this.capacity = capacity;
    }

    @Override
    public long allocate(long bytes, long alignment) {
        long offset = strategy.allocate(bytes, alignment);
        if (offset == NO_ROOM) {
            return NO_ROOM;
        }
        if (offset < 0 || offset > capacity - bytes) {
            throw misplaced(offset, bytes, "is outside its pool of " + capacity + " bytes");
        }
        if (offset % alignment != 0) {
            throw misplaced(offset, bytes, "is not aligned to " + alignment);
        }
        Map.Entry<Long, Long> before = endByOffset.lowerEntry(offset + bytes);
        if (before != null && before.getValue() > offset) {
            throw misplaced(offset, bytes, "overlaps the block at " + before.getKey());
        }
        endByOffset.put(offset, offset + bytes);
        return offset;
    }

    @Override
    public void free(long offset, long bytes) {
        strategy.free(offset, bytes); // first: if it throws, the block stays allocated
        endByOffset.remove(offset);
    }

    private RmaException misplaced(long offset, long bytes, String fault) {
        return new RmaException(
                ErrorClass.ARG,
                "The strategy \"" + name + "\" put " + bytes + " bytes at offset " + offset + ", which " + fault);
    }
}
