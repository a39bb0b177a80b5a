package dev.oriel.affinity;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.MemoryPolicy;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class PagePlacementTest {
    private static final long MIB = 1 << 20;

    @AutoClose
    private final Arena arena = Arena.ofShared();

    private MemorySegment shared;
    private int node;

    /** Returns a node to place pages on; skips the test where the system denies that. */
    static int usableNode() {
        try {
            int node = MemoryPolicy.allowedNodes().length() - 1;
            MemoryPolicy.nodeAt(0);
            return node;
        } catch (RmaException e) {
            assumeFalse(e.errorClass() == ErrorClass.UNSUPPORTED_OPERATION, e.getMessage());
            throw e;
        }
    }

    @BeforeEach
    void mapSharedMemory() throws IOException {
        node = usableNode();
        Path file = Files.createTempFile(Suite.directory(), "pages", "");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            shared = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8 * MIB, arena);
        }
    }

    private String policyFrom(long offset) throws IOException {
        String start = Long.toHexString(shared.address() + offset) + " ";
        return Files.readAllLines(Path.of("/proc/self/numa_maps")).stream()
                .filter(line -> line.startsWith(start))
                .map(line -> line.split(" ")[1])
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theKernelRecordsEachChoiceForThePagesThatASliceTouches() throws IOException {
        shared.set(JAVA_BYTE, MIB + 5, (byte) 42);

        PagePlacement.bind(shared.asSlice(MIB + 5, MIB - 9), node);
        PagePlacement.interleave(shared.asSlice(3 * MIB, MIB), node);
        PagePlacement.interleave(shared.asSlice(5 * MIB, MIB));
        PagePlacement.bind(shared.asSlice(7, 0), node);

        assertThat(policyFrom(0)).isEqualTo("default");
        assertThat(policyFrom(MIB)).isEqualTo("bind:" + node);
        assertThat(policyFrom(2 * MIB)).isEqualTo("default");
        assertThat(policyFrom(3 * MIB)).isEqualTo("interleave:" + node);
        assertThat(policyFrom(5 * MIB)).startsWith("interleave:");
        assertThat(shared.get(JAVA_BYTE, MIB + 5)).isEqualTo((byte) 42);
    }

    @Test
    void aPageHasANodeOnceItIsTouched() {
        PagePlacement.bind(shared, node);
        assertThat(PagePlacement.nodeOf(shared, 77)).isEmpty();

        shared.set(JAVA_BYTE, 0, (byte) 1);

        assertThat(PagePlacement.nodeOf(shared, 77)).hasValue(node);
        assertThat(PagePlacement.nodeOf(shared, 8 * MIB - 1)).isEmpty();
    }

    @Test
    void refusesWhatCannotBePlaced() {
        MemorySegment closed;
        try (Arena brief = Arena.ofConfined()) {
            closed = brief.allocate(8);
        }
        assertThatThrownBy(() -> PagePlacement.bind(closed, node)).hasMessageContaining("closed");
        assertThatThrownBy(() -> PagePlacement.interleave(MemorySegment.ofArray(new long[1])))
                .hasMessageContaining("heap");
        assertThatThrownBy(() -> PagePlacement.bind(shared, node + 1)).hasMessageContaining("node " + (node + 1));
        assertThatThrownBy(() -> PagePlacement.interleave(shared, node, -1)).hasMessageContaining("node -1");
        assertThatThrownBy(() -> PagePlacement.nodeOf(shared, 8 * MIB)).hasMessageContaining("outside");
    }
}
