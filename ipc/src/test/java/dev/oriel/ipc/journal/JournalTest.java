package dev.oriel.ipc.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.oriel.ipc.journal.TracedRanks.Verdict;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads a journal of format 1, whole and damaged. The program beside it wrote it; trailing zeros are cut off. */
class JournalTest {
    private static final Path GOLDEN = Path.of("src/test/golden");

    @TempDir
    private Path directory;

    private byte[] bytes = {};
    private Path file = GOLDEN;
    /** Where in rank 1's file its first record's checksum is. */
    private int first;

    @BeforeEach
    void copyGolden() throws IOException {
        for (Path folder : Journal.queuesIn(GOLDEN)) {
            Path copy = Files.createDirectory(directory.resolve(folder.getFileName()));
            file = Files.copy(TracedRanks.queueFile(folder), copy.resolve("queue.cq4"));
        }
        bytes = Files.readAllBytes(file);
        ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        while (words.getInt(first) >= 1 << 30) {
            first += Integer.BYTES + (words.getInt(first) - (1 << 30) + 3) / 4 * 4;
        }
        first += Integer.BYTES;
    }

    private Verdict checkWith(byte[] content) throws IOException {
        Files.write(file, content);
        return TracedRanks.check(directory);
    }

    @Test
    void theGoldenJournalHasItsOneRace() throws IOException {
        Verdict verdict = TracedRanks.check(GOLDEN);
        assertThat(verdict.damage()).isEmpty();
        assertThat(verdict.report())
                .contains("Race on bytes 160-163 of rank 0's part of window \"gold\"", "1 race in 16 accesses")
                .contains("rank 0: put at Golden.main(Golden.java:", "rank 1: put at Golden.main(Golden.java:")
                .contains("Not judged: direct loads and stores in window \"gold\".");
    }

    @Test
    void theSummaryAddsUpEachPair() throws IOException {
        assertThat(TracedRanks.summary(GOLDEN).replaceAll(" +", " "))
                .contains("\n 0 0 3 4 8 8\n 0 1 5 48 8 8\n 1 0 4 44 0 8\n 1 1 4 8 16 8\n")
                .containsPattern("rank fence collective start await lock signal\n 0( \\d+\\.\\d{3}){6}\n");
    }

    @Test
    void theTimelineHasEachRanksEpochsAndWaits() throws IOException {
        StringWriter text = new StringWriter();
        try (Journal journal = new Journal(GOLDEN)) {
            journal.writeTimeline(text);
        }
        List<JsonObject> slices =
                JsonParser.parseString(text.toString())
                        .getAsJsonObject()
                        .getAsJsonArray("traceEvents")
                        .asList()
                        .stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();
        for (int pid : List.of(1, 2)) {
            assertThat(slices)
                    .filteredOn(slice -> slice.get("pid").getAsInt() == pid)
                    .map(slice -> slice.get("ph").getAsString() + " "
                            + slice.get("name").getAsString())
                    .contains("M process_name", "X wait: fence", "X wait: start", "X wait: await", "X wait: signal")
                    .containsSubsequence(
                            "b fence epoch, window \"gold\"",
                            "e fence epoch, window \"gold\"",
                            "b access epoch, window \"gold\"",
                            "b exposure epoch, window \"gold\"",
                            "b exclusive lock on rank 1, window \"gold\"");
        }
    }

    @Test
    void aCutIsReportedWithWhatCameBeforeIt() throws IOException {
        for (int length = first; length < bytes.length - Integer.BYTES; length += 37) {
            assertThat(checkWith(Arrays.copyOf(bytes, length)).damage())
                    .singleElement()
                    .asString()
                    .contains("cut short");
        }
        assertThat(checkWith(Arrays.copyOf(bytes, bytes.length - 30)).report())
                .contains("Race on bytes 160-163", "all that follows the damage");
        assertThat(checkWith(new byte[0]).damage()).singleElement().asString().contains("rank-1");
    }

    /** The last records are left out: a wiped length there looks as a kill does. */
    @Test
    void aFlippedBitIsReportedAndMakesUpNoRace() throws IOException {
        for (int position = first - Integer.BYTES; position < bytes.length - 64; position += 7) {
            byte[] corrupt = bytes.clone();
            corrupt[position] ^= (byte) (1 << position % Byte.SIZE);
            Verdict verdict = checkWith(corrupt);
            assertThat(verdict.damage()).as("byte %d", position).hasSize(1);
            assertThat(verdict.report().lines())
                    .filteredOn(line -> line.startsWith("Race"))
                    .allMatch(line -> line.contains("160-163"));
        }
    }

    @Test
    void aWipedLengthIsNotTakenForTheEnd() throws IOException {
        Arrays.fill(bytes, first - Integer.BYTES, first, (byte) 0);
        assertThat(checkWith(bytes).damage()).singleElement().asString().contains("gap");
    }

    @Test
    void anotherVersionIsRefusedWithBothNumbers() throws IOException {
        ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        words.putInt(first + RecordLayout.MIN_LENGTH, 2);
        words.putInt(first, RecordLayout.checksum(new CRC32C(), bytes, first, words.getInt(first - Integer.BYTES), 0));
        assertThat(checkWith(bytes).damage()).singleElement().asString().contains("version 2, and this reads 1");
    }
}
