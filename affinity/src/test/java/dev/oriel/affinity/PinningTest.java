package dev.oriel.affinity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import dev.oriel.affinity.Topology.Cpu;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class PinningTest {
    private final Topology topology = Topology.current();
    private final List<Integer> allowed = topology.cpus().stream().map(Cpu::id).toList();

    @Test
    void pinsOneThreadAndLetsItGoAgain() throws Exception {
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            for (int cpu : List.of(allowed.getFirst(), allowed.getLast())) {
                thread.submit(() -> Pinning.pin(cpu)).get();

                assertThat(thread.submit(Pinning::cpus).get()).containsExactly(cpu);
                assertThat(thread.submit(Topology::current).get().cpus()).isEqualTo(topology.cpus());
                assertThat(Pinning.cpus()).containsAll(allowed);
            }
            thread.submit(Pinning::unpin).get();
            assertThat(thread.submit(Pinning::cpus).get()).containsAll(allowed);
        }
    }

    @Test
    void refusesACpuThatIsNotAllowed() {
        for (int cpu : new int[] {-1, Pinning.cpus().getLast() + 1, Integer.MAX_VALUE}) {
            assertThatThrownBy(() -> Pinning.pin(cpu))
                    .isInstanceOf(RmaException.class)
                    .hasMessageStartingWith("Cannot pin to CPU " + cpu + ": this process may use CPU");
        }
    }

    @Test
    void refusesAVirtualThread() {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            assertThatThrownBy(threads.submit(() -> Pinning.pin(allowed.getFirst()))::get)
                    .hasCauseInstanceOf(RmaException.class)
                    .hasMessageContaining("virtual thread");
        }
    }
}
