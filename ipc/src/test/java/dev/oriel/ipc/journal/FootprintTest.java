package dev.oriel.ipc.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FootprintTest {
    private final Random random = new Random(1);

    private Footprint randomRun(BitSet bytes) {
        int offset = 200 + random.nextInt(60);
        int length = 1 + random.nextInt(6);
        int stride = random.nextInt(33) - 16;
        int repeats = 1 + random.nextInt(10);
        for (int i = 0; i < repeats; i++) {
            bytes.set(offset + i * stride, offset + i * stride + length);
        }
        return Footprint.of(offset, length, stride, repeats);
    }

    @Test
    void theFirstOverlapIsThatOfTheBytes() {
        for (int i = 0; i < 100_000; i++) {
            BitSet common = new BitSet();
            BitSet others = new BitSet();
            Footprint one = randomRun(common);
            Footprint other = randomRun(others);
            common.and(others);
            int first = common.nextSetBit(0);
            assertThat(one.firstOverlap(other))
                    .as("%s and %s", one, other)
                    .isEqualTo(first < 0 ? null : Footprint.block(first, common.nextClearBit(first) - first));
        }
    }
}
