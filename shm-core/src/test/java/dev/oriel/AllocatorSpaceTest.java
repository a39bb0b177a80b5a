package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.File;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class AllocatorSpaceTest {
    private static final int BLOCK_BYTES = 600 << 10;

    @Test
    void fullFileSystemIsAnErrorThatLosesNothing(@TempDir Path mountPoint) throws Exception {
        String directory = mountPoint.toString();
        try (Peer peer =
                Suite.peerOnOwnFileSystem(mountPoint, "-t tmpfs -o size=1m").start()) {
            peer.run(() -> exhaust(directory));
        }
    }

    private static void exhaust(String directory) {
        try (Heap heap = new Heap(Path.of(directory, "heap"), Lifetime.root(ErrorClass.COMM, "test"))) {
            SharedAllocator allocator = new SharedAllocator(heap, AllocatorOptions.defaults(), error -> error);
            MemorySegment first = allocator.allocate(BLOCK_BYTES);
            long free = new File(directory).getUsableSpace();
            assertThatExceptionOfType(RmaException.class)
                    .isThrownBy(() -> allocator.allocate(BLOCK_BYTES, 1, "second"))
                    .withMessageContainingAll("second", directory, free + " bytes are free", "--shm-size")
                    .returns(ErrorClass.NO_MEM, RmaException::errorClass);
            assertThat(new File(directory).getUsableSpace()).isEqualTo(free);
            allocator.free(first.fill((byte) 1));
            assertThat(allocator.trim()).isEqualTo(BLOCK_BYTES);
        }
    }
}
