package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.logging.Level;
import java.util.logging.Logger;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedEventsTest {
    @Test
    void joinsWaitsDeathsAndRecoveriesAreRecordedAndTheRareOnesLogged(@TempDir Path recordings)
            throws InterruptedException {
        String job = Suite.newJobName();
        try (Peer victim = Suite.startPeer();
                Peer witness = Suite.peer()
                        .jvmOptions("-Djava.io.tmpdir=" + recordings)
                        .start()) {
            victim.run(() ->
                    Window.open(Communicator.open(job, 1, 2), "data", 8, 1).lock(0, LockType.EXCLUSIVE));
            long pid = victim.pid();
            witness.run(() -> watch(job, ProcessHandle.of(pid).orElseThrow()));
            witness.kill();
            assertThat(witness.awaitOutput()).as("quiet by default").isEmpty();
        }
    }

    private static void watch(String job, ProcessHandle victim) throws InterruptedException {
        BlockingQueue<String> logged = new LinkedBlockingQueue<>();
        Logger logger = Peer.keep("logger", Logger.getLogger("dev.oriel"));
        logger.setLevel(Level.FINE);
        logger.setFilter(record -> logged.add(record.getMessage()));
        Set<String> seen = ConcurrentHashMap.newKeySet();
        Semaphore kinds = new Semaphore(0);
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent(event -> {
                String type = event.getEventType().getName();
                if (type.startsWith("dev.oriel.")
                        && seen.add(type + (event.hasField("rank") ? " " + event.getInt("rank") : ""))) {
                    kinds.release();
                }
            });
            stream.startAsync();
            Window window = Window.open(Communicator.open(job, 0, 2), "data", 8, 1);
            assertThat(window.tryLock(0, LockType.SHARED, Duration.ofMillis(30)))
                    .isFalse();
            victim.destroyForcibly();
            window.recover(0);
            kinds.acquire(4);
        }
        assertThat(seen)
                .containsExactlyInAnyOrder(
                        "dev.oriel.Join 0", "dev.oriel.LongWait", "dev.oriel.Death 1", "dev.oriel.Recovery");
        assertThat(Set.of(logged.take(), logged.take()))
                .anyMatch(line -> line.startsWith("Rank 1 of job"))
                .anyMatch(line -> line.endsWith("an abandoned lock"));
    }
}
