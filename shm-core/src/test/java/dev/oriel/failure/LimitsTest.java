package dev.oriel.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.AllocatorOptions;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Running out of mappings or address space is an error that names the limit, and only live windows count. */
class LimitsTest extends Scene {
    @Test
    void closedWindowsGiveTheirAddressSpaceBackThoughTheProgramKeepsThem() {
        Peer.Builder limited = Suite.peer()
                .prefix("sh", "-c", "ulimit -v 3000000 && exec \"$@\"", "sh")
                .environment("MALLOC_ARENA_MAX", "2")
                .jvmOptions("-Xmx128m", "-XX:CompressedClassSpaceSize=64m");
        remote(limited, 0, 1).run(() -> {
            Communicator comm = data().communicator();
            AllocatorOptions pool = AllocatorOptions.defaults().withSize(128L << 20);
            List<AutoCloseable> kept = new ArrayList<>();
            for (int round = 0; round < 100; round++) {
                Window window =
                        Window.allocate(comm, 8, 1, WindowOptions.defaults().withAlignment(64L << 20));
                window.local();
                window.free();
                kept.add(window);
            }
            assertRefused(
                    () -> {
                        while (true) {
                            comm.newAllocator(pool).reserve(1);
                        }
                    },
                    ErrorClass.NO_MEM,
                    "ulimit -v");
            assertThat(supply(() -> new byte[64 << 20].length).get()).isPositive();
            assertThat(kept).hasSize(100);
        });
    }

    @Test
    void theJvmKeepsSomeMappingsForItself() throws IOException {
        long limit = Long.parseLong(
                Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).getFirst());
        assumeTrue(limit < 300_000, "would take too long with vm.max_map_count " + limit);
        String path = Suite.directory().resolve(job).toString();
        own(Suite.startPeer()).run(() -> {
            try (SharedFile file = SharedFile.create(Path.of(path))) {
                file.delete();
                Lifetime live = Lifetime.root(ErrorClass.WIN, "test");
                assertRefused(
                        () -> {
                            while (true) {
                                live.adopt(file.map(0, 1, 1));
                            }
                        },
                        ErrorClass.NO_MEM,
                        "vm.max_map_count",
                        Long.toString(limit));
                assertThat(supply(() -> new byte[64 << 20].length).get()).isPositive();
                live.close();

                // An alignment leaves gaps between the blanks, so the kernel cannot merge them.
                List<Lifetime> closed = new ArrayList<>();
                while (closed.size() < limit + 1000) {
                    closed.add(Lifetime.root(ErrorClass.WIN, "test"));
                    closed.getLast().adopt(file.map(0, 1, 1 << 17));
                    closed.getLast().close();
                }
            }
        });
    }
}
