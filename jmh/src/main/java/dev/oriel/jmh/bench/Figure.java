package dev.oriel.jmh.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sums up some samples. The time is their lower quartile, since a busy host only ever adds to it; the rest are medians.
 * What was not measured is null.
 */
record Figure(
        double nanos,
        int samples,
        @Nullable Double lineNanos,
        @Nullable Double allocatedBytes,
        @Nullable Double p50Nanos,
        @Nullable Double p99Nanos,
        @Nullable Double p999Nanos) {

    static Figure of(List<Sample> samples) {
        return new Figure(
                samples.stream().mapToDouble(Sample::nanos).sorted().toArray()[samples.size() / 4],
                samples.size(),
                ifMeasured(median(samples, Sample::lineBefore)),
                ifMeasured(median(samples, Sample::allocatedBytes)),
                ifMeasured(median(samples, Sample::p50)),
                ifMeasured(median(samples, Sample::p99)),
                ifMeasured(median(samples, Sample::p999)));
    }

    static <T> double median(List<T> items, ToDoubleFunction<T> value) {
        double[] sorted = items.stream().mapToDouble(value).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static @Nullable Double ifMeasured(double value) {
        return Double.isNaN(value) ? null : value;
    }
}
