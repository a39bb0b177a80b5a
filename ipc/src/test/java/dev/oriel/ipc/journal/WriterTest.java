package dev.oriel.ipc.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.ipc.journal.TracedRanks.Verdict;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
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
            String folder = Tailer.folderOf(directory, 0);
            Map<String, Long> counts = peer.call(() -> Tailer.count(folder));
            assertThat(counts)
                    .containsEntry("PUT at rank 0, 8 bytes from 0", 500_000L)
                    .doesNotContainKey("CORRUPT");
            long records = counts.values().stream().mapToLong(Long::longValue).sum();
            long events = records - 2; // all but the beginning and the end
            assertThat(verdict.report()).contains("No race in 500000 accesses (" + events + " records)");
        }
    }

    @Test
    void chroniclesOwnTailerFindsWhatEachRankHasDone() throws IOException {
        Path journal;
        try (TracedRanks ranks = new TracedRanks()) {
            journal = ranks.run(2, comm -> {
                try (Window window = Window.allocate(comm, 4 * Long.BYTES, Long.BYTES)) {
                    int other = 1 - comm.rank();
                    window.fence();
                    window.putLong(other, 1 + comm.rank(), 42);
                    window.fence();
                    window.lock(other, LockType.EXCLUSIVE);
                    window.getInt(other, 3);
                    window.unlock(other);
                }
            });
        }
        try (Peer reader = Suite.peer()
                .jvmOptions(new ChronicleTracer().jvmOptions().toArray(String[]::new))
                .jvmOptions("-Dchronicle.analytics.disable=true")
                .start()) {
            for (int rank = 0; rank < 2; rank++) {
                String folder = Tailer.folderOf(journal, rank);
                int other = 1 - rank;
                assertThat(reader.call(() -> Tailer.list(folder)))
                        .filteredOn(record -> !record.matches("SITE|COLLECTIVE|PASSED|WAIT"))
                        .containsExactly(
                                "BEGIN version 1, rank " + rank + " of 2",
                                "OPEN",
                                "FENCE",
                                "PUT at rank " + other + ", 8 bytes from " + (1 + rank) * Long.BYTES,
                                "FENCE",
                                "LOCK_EXCLUSIVE at rank " + other,
                                "GET at rank " + other + ", 4 bytes from 24",
                                "UNLOCK at rank " + other,
                                "CLOSE",
                                "END");
            }
        }
    }

    /**
     * Reads a queue as another tool would: with Chronicle's public API and the documented format, and without Oriel's
     * reader or its constants. It is a class of its own, or verifying the test's would load Chronicle.
     */
    private static final class Tailer {
        static String folderOf(Path journal, int rank) throws IOException {
            try (var folders = Files.newDirectoryStream(journal, "rank-" + rank + "-*")) {
                return folders.iterator().next().toString();
            }
        }

        static List<String> list(String folder) {
            List<String> records = new ArrayList<>();
            read(folder, records::add);
            return records;
        }

        static Map<String, Long> count(String folder) {
            Map<String, Long> counts = new HashMap<>();
            read(folder, record -> counts.merge(record, 1L, Long::sum));
            return counts;
        }

        private static void read(String folder, Consumer<String> action) {
            try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(folder)
                            .readOnly(true)
                            .build();
                    ExcerptTailer tailer = queue.createTailer()) {
                Bytes<?> bytes = Bytes.allocateElasticOnHeap();
                for (int number = 0; tailer.readBytes(bytes.clear()); number++) {
                    ByteBuffer record = ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
                    CRC32C crc = new CRC32C();
                    crc.update(record.slice(4, record.limit() - 4));
                    action.accept(record.getInt(0) == ((int) crc.getValue() ^ number) ? describe(record) : "CORRUPT");
                }
            }
        }

        private static String describe(ByteBuffer record) {
            int type = record.getShort(4);
            int peer = record.getShort(6);
            if (type == -1) {
                return "BEGIN version " + record.getInt(16) + ", rank " + record.getInt(20) + " of "
                        + record.getInt(24);
            } else if (type < 0) {
                return List.of("SITE", "END", "STOPPED").get(-2 - type);
            }
            TraceEvent event = TraceEvent.values()[type];
            String call = peer < 0 ? event.name() : event + " at rank " + peer;
            return event == TraceEvent.PUT || event == TraceEvent.GET
                    ? call + ", " + record.getLong(40) + " bytes from " + record.getLong(32)
                    : call;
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
