package dev.oriel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class PeerTest {
    @Test
    void keepsStateAndPassesOnFailures() {
        try (Peer peer = Peer.builder()
                .prefix("env", "A=1")
                .environment("B", "2")
                .jvmOptions("-Dc=3")
                .start()) {
            assertThat(peer.call(() -> System.getenv("A") + System.getenv("B") + System.getProperty("c")))
                    .isEqualTo("123");
            peer.run(() -> Peer.keep("latch", new CountDownLatch(1)));
            Future<?> blocked =
                    peer.submitAction(() -> Peer.<CountDownLatch>kept("latch").await());
            peer.fork(() -> {
                Peer.<CountDownLatch>kept("latch").countDown();
                return true;
            });
            peer.await(blocked);
            assertThatThrownBy(() -> peer.run(() -> assertThat(1).isEqualTo(2)))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining("expected: 2");
        }
    }

    @Test
    void canBeStoppedResumedAndKilled() throws Exception {
        try (Peer peer = Peer.start()) {
            peer.stop();
            assertThat(Files.readString(Path.of("/proc/" + peer.pid() + "/status")))
                    .contains("T (stopped)");
            Future<Long> pid = peer.submit(() -> ProcessHandle.current().pid());
            peer.resume();
            assertThat(peer.await(pid)).isEqualTo(peer.pid());

            Future<?> forever = peer.submitAction(() -> new CountDownLatch(1).await());
            peer.kill();
            assertThat(peer.awaitExit()).isEqualTo(137);
            assertThatThrownBy(() -> peer.await(forever)).isInstanceOf(Peer.EndedException.class);
        }
    }
}
