package dev.oriel.internal.alloc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private record Range(long offset, long bytes) {}

    @Test
    void crowdedPoolsOfAnySizeKeepTheContractAndMergeBack() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            long capacity = 4096L * random.nextInt(1, 70);
            PoolStrategy strategy = seed % 4 == 0 ? new LinearStrategy(capacity) : new BuddyStrategy(capacity);
            PoolStrategy checked = new CheckedStrategy("seed " + seed, strategy, capacity);
            churn(checked, random);
            assertThat(checked.allocate(capacity, 128)).as("seed %d", seed).isZero();
        }
    }

    @Test
    void extentsNeverOverlapAndMergeBack() {
        Extents extents = new Extents(0);
        PoolStrategy unaligned = new PoolStrategy() {
            @Override
            public long allocate(long bytes, long alignment) {
                return alignment > 128 ? NO_ROOM : extents.take(bytes);
            }

            @Override
            public void free(long offset, long bytes) {
                extents.giveBack(offset, bytes);
            }
        };
        for (int seed = 0; seed < 50; seed++) {
            churn(new CheckedStrategy("extents", unaligned, Long.MAX_VALUE), new Random(seed));
        }
        assertThat(extents.take(1L << 40)).isZero();
    }

    private static void churn(PoolStrategy strategy, Random random) {
        List<Range> live = new ArrayList<>();
        for (int step = 0; step < 1_000; step++) {
            if (live.size() > random.nextInt(100)) {
                Range range = live.remove(random.nextInt(live.size()));
                strategy.free(range.offset(), range.bytes());
            } else {
                long bytes = 128L * (1 + random.nextInt(1 << random.nextInt(9)));
                long offset = strategy.allocate(bytes, 128L << Math.max(0, random.nextInt(-8, 8)));
                if (offset != PoolStrategy.NO_ROOM) {
                    live.add(new Range(offset, bytes));
                }
            }
        }
        live.forEach(range -> strategy.free(range.offset(), range.bytes()));
    }
}
