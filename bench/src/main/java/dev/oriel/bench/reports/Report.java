package dev.oriel.bench.reports;

import com.google.gson.GsonBuilder;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.jmh.LatencyReport;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * All that one run has measured. Its JSON is this record, field by field.
 *
 * @param startMillis from {@code oriel run} to the end of two ranks' first barrier
 */
public record Report(
        String command,
        String machine,
        List<String> notes,
        List<Result> results,
        List<RateRun> latency,
        List<Footprint> controlMemory,
        @Nullable Double startMillis) {

    /** The shared memory that a job takes, and that one empty window adds. */
    public record Footprint(int ranks, long jobBytes, long windowBytes) {}

    /**
     * The latencies of one sweep at one rate.
     *
     * @param histogram of nanoseconds, in HdrHistogram's compressed form and Base64
     */
    public record RateRun(String sweep, int rate, long startMillis, long endMillis, String histogram) {
        public static RateRun of(String sweep, int rate, Histogram histogram) {
            ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
            int length = histogram.encodeIntoCompressedByteBuffer(bytes);
            String text = Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
            return new RateRun(sweep, rate, histogram.getStartTimeStamp(), histogram.getEndTimeStamp(), text);
        }

        private Histogram decode() {
            try {
                ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(histogram));
                Histogram decoded = Histogram.decodeFromCompressedByteBuffer(bytes, 0);
                decoded.setStartTimeStamp(startMillis);
                decoded.setEndTimeStamp(endMillis);
                return decoded;
            } catch (DataFormatException e) {
                throw new IllegalArgumentException("The histogram of " + sweep + " is damaged", e);
            }
        }
    }

    LatencyReport latencyReport() {
        Map<String, SortedMap<Integer, Histogram>> sweeps = new LinkedHashMap<>();
        latency.forEach(
                run -> sweeps.computeIfAbsent(run.sweep(), _ -> new TreeMap<>()).put(run.rate(), run.decode()));
        LatencyReport report = new LatencyReport();
        sweeps.forEach(report::add);
        return report;
    }

    public List<Result> of(Section section) {
        return results.stream().filter(result -> result.section() == section).toList();
    }

    public String json() {
        return new GsonBuilder()
                        .setPrettyPrinting()
                        .disableHtmlEscaping()
                        .create()
                        .toJson(this) + "\n";
    }
}
