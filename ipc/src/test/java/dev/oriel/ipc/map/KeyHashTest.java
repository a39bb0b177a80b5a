package dev.oriel.ipc.map;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class KeyHashTest {
    private static final int KEYS = 1 << 16;
    private static final int ROWS = 1 << 8;

    private static final List<LongFunction<MemorySegment>> REGULAR_KEYS = List.of(
            i -> ofArray(new short[] {(short) i}),
            i -> ofArray(new int[] {(int) i << 12}),
            i -> ofArray(new long[] {i}),
            i -> ofArray(new long[] {i << 48}),
            i -> ofArray(new double[] {i}),
            i -> ofArray(new long[] {0, i}),
            i -> ofArray(new long[] {i, i}),
            i -> ofArray(new long[] {i & 255, 0, i >> 8, 0, 0}),
            i -> ofArray(("customer-" + i).getBytes(UTF_8)),
            i -> ofArray((i + "/a/rather/long/path/that/all/the/keys/share").getBytes(UTF_8)));

    @Test
    void regularKeysSpreadOverTheBucketsAsRandomOnesWould() {
        Random seeds = new Random(1);
        for (LongFunction<MemorySegment> keys : REGULAR_KEYS) {
            for (int round = 0; round < 5; round++) {
                long seed = seeds.nextLong() | 1;
                int[] counts = new int[MapLayout.SHARDS * ROWS];
                for (long i = 0; i < KEYS; i++) {
                    long hash = KeyHash.of(keys.apply(i), seed);
                    counts[MapLayout.shardOf(hash) * ROWS + Index.rowOf(MapLayout.tagOf(hash), ROWS)]++;
                }
                double mean = (double) KEYS / counts.length;
                double variance = Arrays.stream(counts)
                        .mapToDouble(count -> (count - mean) * (count - mean))
                        .average()
                        .orElseThrow();
                assertThat(variance / mean).isLessThan(1.1); // 1 for random keys
            }
        }
    }
}
