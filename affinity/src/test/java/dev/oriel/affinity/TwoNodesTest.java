package dev.oriel.affinity;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most of it needs two NUMA nodes and pages of 4 KiB, as in the guest that {@code .ci/numa} starts. */
class TwoNodesTest {
    private static final long MIB = 1 << 20;

    @AutoClose
    private final Communicator comm = Communicator.open(Suite.newJobName(), 0, 1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void windowsAndBlocksMoveWhetherOrNotTheyAreFilled(boolean filled) {
        assumeTrue(PagePlacementTest.usableNode() == 1, "needs two nodes");
        for (int node = 0; node < 2; node++) {
            for (MemorySegment memory : freshMemory("bound-" + node, filled)) {
                PagePlacement.bind(memory, node);
                assertThat(PagePlacement.pagesByNode(memory)).isEqualTo(Map.of(node, 256L));
            }
        }
        for (MemorySegment memory : freshMemory("spread", filled)) {
            PagePlacement.interleave(memory);
            assertThat(PagePlacement.pagesByNode(memory)).isEqualTo(Map.of(0, 128L, 1, 128L));
            assertThat(memory.asSlice(MIB - 1).toArray(JAVA_BYTE)).containsExactly(filled ? 1 : 0);
        }
    }

    private List<MemorySegment> freshMemory(String name, boolean filled) {
        List<MemorySegment> memory = List.of(
                Window.allocate(comm, MIB, 1).local(),
                Window.open(comm, name, MIB, 1).local(),
                comm.allocator().allocate(MIB, 4096));
        if (filled) {
            memory.forEach(segment -> segment.fill((byte) 1));
        }
        return memory;
    }

    @Test
    void theOptionPlacesAWindowFromTheStart() {
        assumeTrue(PagePlacementTest.usableNode() == 1, "needs two nodes");
        for (int node = 0; node < 2; node++) {
            WindowOptions options = WindowOptions.defaults().withNodes(node);
            assertThat(Window.allocate(comm, MIB, 1, options).options().nodes()).containsExactly(node);
            assertThat(Window.open(comm, "on-" + node, MIB, 1, options)
                            .options()
                            .nodes())
                    .containsExactly(node);
        }
        Window spread = Window.allocate(comm, MIB, 1, WindowOptions.defaults().withNodes(1, 0));
        assertThat(PagePlacement.pagesByNode(spread.local())).isEqualTo(Map.of(0, 128L, 1, 128L));
    }

    @Test
    void theOptionReportsWhatWasObtainedAndRefusesANodeThatIsMissing() {
        int last = PagePlacementTest.usableNode();
        WindowOptions options = WindowOptions.defaults();
        assertThat(Window.allocate(comm, MIB, 1, options).options().nodes()).isEmpty();
        assertThat(Window.allocate(comm, MIB, 1, options.withNodes(last))
                        .options()
                        .nodes())
                .containsExactly(last);
        assertThatThrownBy(() -> Window.allocate(comm, MIB, 1, options.withNodes(last + 1)))
                .hasMessageContaining("node " + (last + 1));
    }
}
