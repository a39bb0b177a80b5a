package dev.oriel.bench.reports;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The medians of some samples. What was not measured is null.
 */
public record Figure(
        double nanos,
        int samples,
        @Nullable Double lineNanos,
        @Nullable Double allocatedBytes,
        @Nullable Double p50Nanos,
        @Nullable Double p99Nanos,
        @Nullable Double p999Nanos) {

    public static Figure of(List<Sample> samples) {
        return new Figure(
                median(samples, Sample::nanos),
                samples.size(),
                ifMeasured(median(samples, Sample::lineBefore)),
                ifMeasured(median(samples, Sample::allocatedBytes)),
                ifMeasured(median(samples, Sample::p50)),
                ifMeasured(median(samples, Sample::p99)),
                ifMeasured(median(samples, Sample::p999)));
    }

    public static <T> double median(List<T> items, ToDoubleFunction<T> value) {
        double[] sorted = items.stream().mapToDouble(value).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static @Nullable Double ifMeasured(double value) {
        return Double.isNaN(value) ? null : value;
    }
}
