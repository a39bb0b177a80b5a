package dev.oriel.junit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class JanitorTest {
    private record Remains(Path directory, List<Long> pids) implements Serializable {}

    /** Leaves an idle rank, a stopped peer with a job, and that peer's child. */
    private static Remains beginATest() {
        Sandbox sandbox = Sandbox.open();
        long rank = sandbox.onRanks(1, _ -> ProcessHandle.current().pid()).getFirst();
        Peer peer = sandbox.peer().start();
        peer.run(() -> Communicator.open("shop", 0, 1));
        long child = peer.call(() -> new ProcessBuilder("sleep", "600").start().pid());
        peer.stop();
        return new Remains(sandbox.directory(), List.of(rank, peer.pid(), child));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingOutlivesARunThatIsKilled(boolean withItsDescendants) {
        try (Sandbox sandbox = Sandbox.open()) {
            Peer tests = sandbox.peer().start();
            Remains remains = tests.call(JanitorTest::beginATest);
            assertThat(remains.directory()).isNotEmptyDirectory();
            assertThat(remains.pids()).allMatch(JanitorTest::runs);
            if (withItsDescendants) {
                tests.kill();
            } else {
                ProcessHandle.of(tests.pid()).orElseThrow().destroyForcibly();
            }
            while (Files.exists(remains.directory()) || remains.pids().stream().anyMatch(JanitorTest::runs)) {
                assertThat(Thread.currentThread().isInterrupted())
                        .as("timed out")
                        .isFalse();
                LockSupport.parkNanos(2_000_000);
            }
        }
    }

    /** An orphan stays a zombie where no init process reaps it. */
    private static boolean runs(long pid) {
        try {
            return !Files.readString(Path.of("/proc/" + pid + "/status")).contains("(zombie)");
        } catch (IOException gone) {
            return false;
        }
    }
}
