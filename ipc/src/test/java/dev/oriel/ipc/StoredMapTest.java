package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;

/** Opens a stored map, whose keys have all lengths up to 70 bytes. The program that wrote it lies beside it. */
@EnabledOnOs(architectures = "amd64", disabledReason = "the stored job has x86-64's page size")
@Timeout(60)
class StoredMapTest {
    @Test
    void everyEntryOfVersionOneIsFoundAndCanBeChanged() throws IOException, InterruptedException {
        String job = StoredJobs.unpack(Path.of("src/test/stored/map-v1/shop.tar.gz"));
        Map<String, String> expected = new HashMap<>(Map.of("", "the empty key"));
        for (int i = 0; i < 600; i++) {
            if (i % 5 != 0) {
                expected.put(i + "k".repeat(i % 68), "v".repeat(i % 3 == 0 ? i % 7 : i % 90));
            }
        }
        try (Communicator comm = Communicator.open(job, 1, 2)) {
            Map<String, String> stock = SharedMap.open(comm, "stock").asMap(Codec.STRING, Codec.STRING);
            assertThat(new HashMap<>(stock)).isEqualTo(expected);
            expected.forEach((key, value) -> assertThat(stock.put(key, key)).isEqualTo(value));
            expected.keySet().forEach(key -> assertThat(stock.remove(key)).isEqualTo(key));
            assertThat(stock).isEmpty();
        }
    }
}
