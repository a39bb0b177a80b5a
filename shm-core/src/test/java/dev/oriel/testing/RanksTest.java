package dev.oriel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class RanksTest {
    @Test
    void reusesItsProcesses() {
        List<Long> pids = Ranks.call(2, _ -> ProcessHandle.current().pid());
        assertThat(pids)
                .doesNotHaveDuplicates()
                .isEqualTo(Ranks.call(2, _ -> ProcessHandle.current().pid()));
    }

    @Test
    void reportsTheFailureThatCausedTheOthers() {
        assertThatThrownBy(() -> Ranks.run(2, comm -> {
                    assertThat(comm.rank()).isZero();
                    comm.barrier();
                }))
                .hasMessageStartingWith("rank 1 of 2")
                .hasMessageContaining("expected: 0");
    }

    @Test
    void dumpsAndReplacesARankThatHangs() {
        assertThatThrownBy(() -> Ranks.run(1, Duration.ofMillis(500), _ -> new CountDownLatch(1).await()))
                .hasMessageContaining("\"test-task\"");
        assertThat(Ranks.call(2, Communicator::rank)).containsExactly(0, 1);
    }
}
