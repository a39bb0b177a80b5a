package dev.oriel.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CausesTest {
    @Test
    void systemdIsBlamedOnlyWhereItDeletes() {
        Path inShm = Path.of("/dev/shm/oriel-1000/a.oriel");
        assertThat(Causes.ofDeletion(inShm, true, 1000)).contains("logind.conf", "RemoveIPC=", "DynamicUser=");
        assertThat(Causes.ofDeletion(inShm, false, 1000)).isEmpty();
        assertThat(Causes.ofDeletion(inShm, true, 0)).isEmpty();
        assertThat(Causes.ofDeletion(Path.of("/mnt/jobs/a.oriel"), true, 1000)).isEmpty();
    }

    @Test
    void aRamfsIsNamed(@TempDir Path folder) throws IOException, InterruptedException {
        try (Peer peer = Suite.peerOnOwnFileSystem(folder, "-t ramfs").start()) {
            peer.run(() ->
                    assertThatThrownBy(() -> Communicator.open("job", 0, 1)).hasMessageContaining("is on ramfs"));
        }
    }
}
