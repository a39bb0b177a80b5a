package dev.oriel.internal.alloc;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which ranges of a file are in use. A range goes in the first gap that holds it, so the file stays short. */
final class Extents {
    private final TreeMap<Long, Long> gapBytesByOffset = new TreeMap<>();
    private long end;

    Extents(long firstOffset) {
        end = firstOffset;
    }

    long take(long bytes) {
        Map.Entry<Long, Long> gap = firstGapOf(bytes);
        if (gap == null) {
            end += bytes;
            return end - bytes;
        }
        long offset = gap.getKey();
        long left = gap.getValue() - bytes;
        gapBytesByOffset.remove(offset);
        if (left > 0) {
            gapBytesByOffset.put(offset + bytes, left);
        }
        return offset;
    }

    private Map.@Nullable Entry<Long, Long> firstGapOf(long bytes) {
        for (Map.Entry<Long, Long> gap : gapBytesByOffset.entrySet()) {
            if (gap.getValue() >= bytes) {
                return gap;
            }
        }
        return null;
    }

    void giveBack(long offset, long bytes) {
        Map.Entry<Long, Long> before = gapBytesByOffset.lowerEntry(offset);
        long start = before != null && before.getKey() + before.getValue() == offset ? before.getKey() : offset;
        Long after = gapBytesByOffset.remove(offset + bytes);
        long stop = offset + bytes + (after == null ? 0 : after);
        if (stop == end) {
            gapBytesByOffset.remove(start);
            end = start;
        } else {
            gapBytesByOffset.put(start, stop - start);
        }
    }
}
