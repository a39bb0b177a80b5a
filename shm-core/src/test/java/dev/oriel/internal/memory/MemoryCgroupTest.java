package dev.oriel.internal.memory;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RmaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryCgroupTest {
    private static final long MIB = 1 << 20;
    private static final long LIMIT = 100 * MIB + MemoryCgroup.MARGIN_BYTES;

    @TempDir
    private Path root;

    private void write(String name, Object text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text + "\n");
    }

    private MemoryCgroup memberOf(String line) throws IOException {
        write("cgroup", line);
        return new MemoryCgroup(root.resolve("cgroup"), root);
    }

    private static void assertHeadroom(MemoryCgroup cgroup, long bytes) {
        cgroup.check(bytes, bytes);
        assertThatThrownBy(() -> cgroup.check(bytes + 1, bytes + 1))
                .isInstanceOf(RmaException.class)
                .hasMessageContainingAll(bytes + 1 + " bytes", "only " + bytes, "--memory");
    }

    @Test
    void theTightestAncestorCountsAndThePageCacheGivesWay() throws IOException {
        write("a/b/memory.max", "max");
        write("a/memory.max", LIMIT);
        write("a/memory.current", 70 * MIB);
        write("a/memory.stat", "anon 1\ninactive_file " + 8 * MIB + "\nactive_file " + 2 * MIB);
        assertHeadroom(memberOf("0::/a/b"), 40 * MIB);
    }

    @Test
    void aVersionOneContainerSeesItsLimitAtTheRoot() throws IOException {
        write("memory/memory.limit_in_bytes", LIMIT);
        write("memory/memory.usage_in_bytes", 70 * MIB);
        assertHeadroom(memberOf("4:memory:/docker/abc"), 30 * MIB);
    }

    @Test
    void smallReservationsAddUpToARefusalThatLasts() throws IOException {
        write("memory.max", LIMIT);
        write("memory.current", 100 * MIB);
        MemoryCgroup cgroup = memberOf("0::/");
        cgroup.check(MIB / 2, MIB / 2);
        assertThatThrownBy(() -> cgroup.check(MIB / 2, MIB / 2)).hasMessageContaining("only 0");
        assertThatThrownBy(() -> cgroup.check(1, 1)).hasMessageContaining("only 0");
    }
}
