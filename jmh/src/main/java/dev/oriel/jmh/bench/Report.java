package dev.oriel.jmh.bench;

import com.google.gson.GsonBuilder;
import dev.oriel.jmh.bench.Row.Section;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one run has measured. Its JSON is this record, field by field.
 *
 * @param startMillis from {@code oriel run} to the end of two ranks' first barrier
 */
record Report(
        String command,
        String machine,
        List<String> notes,
        List<Result> results,
        List<Footprint> controlMemory,
        @Nullable Double startMillis) {

    /** The shared memory that a job takes, and that one empty window adds. */
    record Footprint(int ranks, long jobBytes, long windowBytes) {}

    List<Result> of(Section section) {
        return results.stream().filter(result -> result.section() == section).toList();
    }

    String json() {
        return new GsonBuilder()
                        .setPrettyPrinting()
                        .disableHtmlEscaping()
                        .create()
                        .toJson(this) + "\n";
    }
}
