package dev.oriel.ipc.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.ipc.journal.TracedRanks.Verdict;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WriterTest {
    @TempDir
    private Path directory;

    private Peer tracing(String... jvmOptions) {
        return Suite.peer()
                .jvmOptions(jvmOptions)
                .environment("ORIEL_TRACE", directory.toString())
                .start();
    }

    private Peer tracing() {
        return tracing(new ChronicleTracer().jvmOptions().toArray(String[]::new));
    }

    private static void put(int times) {
        try (Communicator comm = Communicator.world();
                Window window = Window.allocate(comm, Long.BYTES, 1)) {
            window.lockAll();
            for (int i = 0; i < times; i++) {
                window.putLong(0, 0, i);
            }
        }
    }

    @Test
    void usageReportingIsNotOnTheClassPath() {
        assertThatThrownBy(() -> Class.forName("net.openhft.chronicle.analytics.Analytics"))
                .isInstanceOf(ClassNotFoundException.class);
    }

    @Test
    void switchedOffChronicleIsNeverLoaded() {
        Path log = directory.resolve("classes");
        try (Peer peer = Suite.peer().jvmOptions("-Xlog:class+load:file=" + log).start()) {
            peer.run(() -> put(1));
        }
        assertThat(log).content().contains("dev.oriel.Window ").doesNotContain("net.openhft", "ChronicleTracer");
    }

    @Test
    void aProgramIsToldExactlyTheFlagsThatItLacks() {
        try (Peer peer = tracing("--add-exports=java.base/sun.nio.ch=ALL-UNNAMED")) {
            assertThatThrownBy(() -> peer.run(() -> put(1)))
                    .isInstanceOf(RmaException.class)
                    .hasMessageEndingWith("started with --add-opens=java.base/java.lang.reflect=ALL-UNNAMED"
                            + " --add-exports=java.base/jdk.internal.ref=ALL-UNNAMED");
        }
    }

    @Test
    void anInterruptedThreadFillsSeveralBlocksThatChronicleReadsBack() throws IOException {
        try (Peer peer = tracing()) {
            assertThat(peer.call(() -> {
                        Thread.currentThread().interrupt();
                        put(500_000);
                        return Thread.interrupted() + " " + System.getProperty("chronicle.analytics.disable");
                    }))
                    .isEqualTo("true true");
            Verdict verdict = TracedRanks.check(directory);
            assertThat(verdict.damage()).isEmpty();
            String folder = Journal.queuesIn(directory).getFirst().toString();
            long events = peer.call(() -> Tailer.excerpts(folder)) - 2; // but the beginning and the end
            assertThat(verdict.report()).contains("No race in 500000 accesses (" + events + " records)");
        }
    }

    /** A class of its own, or verifying the test's would load Chronicle. */
    private static final class Tailer {
        static long excerpts(String folder) {
            try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(folder)
                            .readOnly(true)
                            .build();
                    ExcerptTailer tailer = queue.createTailer()) {
                long count = 0;
                for (Bytes<?> bytes = Bytes.allocateElasticOnHeap(); tailer.readBytes(bytes.clear()); ) {
                    count++;
                }
                return count;
            }
        }
    }

    @Test
    void aKillInMidStreamLosesNoFinishedRecord() throws IOException {
        long finished;
        try (Peer peer = tracing()) {
            finished = peer.call(() -> {
                Window window = Window.allocate(Communicator.world(), Long.BYTES, 1);
                window.lockAll();
                AtomicLong puts = new AtomicLong();
                Thread.ofPlatform().start(() -> {
                    while (puts.get() < 5_000_000) {
                        window.putLong(0, 0, 0);
                        puts.incrementAndGet();
                    }
                });
                while (puts.get() < 20_000) {
                    Thread.yield();
                }
                return puts.get();
            });
            peer.kill();
        }
        Verdict verdict = TracedRanks.check(directory);
        assertThat(verdict.damage()).isEmpty();
        assertThat(Long.parseLong(verdict.report().split(" ")[3])).isGreaterThanOrEqualTo(finished);
    }

    @Test
    void aDirectoryThatCannotBeMadeIsNamed() throws IOException {
        directory = Files.createFile(directory.resolve("a file"));
        try (Peer peer = tracing()) {
            assertThatThrownBy(() -> peer.run(() -> put(1)))
                    .isInstanceOf(RmaException.class)
                    .hasMessageContaining("Cannot write a journal in " + directory);
        }
    }
}
