package dev.oriel.ipc.journal;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Op;
import dev.oriel.halo.Ghosts;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ExchangeTraceTest {
    @Test
    void halosAndGhostsAreCountedAndHaveNoRace() throws Exception {
        try (TracedRanks ranks = new TracedRanks()) {
            Path journal = ranks.run(2, comm -> {
                long[] wanted = comm.rank() == 0 ? new long[0] : new long[] {2, 0, 2};
                try (Halo halo = Halo.create(comm, Grid.of(100, 100), JAVA_DOUBLE);
                        Ghosts ghosts = Ghosts.create(comm, 3, wanted, JAVA_INT)) {
                    MemorySegment values = MemorySegment.ofArray(new int[6]);
                    for (int step = 0; step < 10; step++) {
                        halo.exchange(halo.newField());
                        halo.exchange(halo.newField(), halo.newField());
                        halo.reverse(halo.newField(), Op.SUM);
                        ghosts.exchange(values);
                    }
                    ghosts.reverse(values, Op.SUM);
                }
            });
            // Each sends 40 rows of 800 bytes. Three ints go ten times one way, and once back.
            assertThat(TracedRanks.summary(journal))
                    .containsPattern("(?m)^ +0 +1 +\\d+ +32120 +0 ")
                    .containsPattern("(?m)^ +1 +0 +\\d+ +32012 +0 ");
            assertThat(TracedRanks.check(journal).report()).startsWith("No race");
        }
    }
}
