package dev.oriel.internal.window;

import dev.oriel.internal.memory.SharedFile;
import java.util.Arrays;
import java.util.List;

/**
 * What a rank asks for when it opens a window by name.
 *
 * @param noun what messages call it
 * @param single whether only rank 0 has a part. Otherwise each has one of that many bytes
 * @param atAgreedAddress whether users get its segments. Without the agreed address it is mapped only once
 * @param needed empty, or for a sparse window the ranges that this rank backs with memory before it shows its opening
 */
public record NamedRequest(
        String noun,
        long bytes,
        int dispUnit,
        WindowSpec spec,
        boolean single,
        boolean atAgreedAddress,
        List<Range> needed) {
    /** Some bytes of a window's first part. */
    public record Range(long offset, long bytes) {}

    public static NamedRequest sparse(String noun, long bytes, WindowSpec spec, List<Range> needed) {
        return new NamedRequest(noun, bytes, 1, spec, true, false, needed);
    }

    boolean isSparse() {
        return !needed.isEmpty();
    }

    long[] shares(int ranks) {
        long[] shares = new long[ranks];
        Arrays.fill(shares, 0, single ? 1 : ranks, bytes);
        return shares;
    }

    void reserveNeeded(SharedFile file, WindowHeader header) {
        for (Range range : needed) {
            file.reserve(header.dataOffset() + range.offset(), range.bytes());
        }
    }
}
