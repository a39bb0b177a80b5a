package dev.oriel.jmh;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.HdrHistogram.Histogram;

/**
 * Measures the latency of messages that are sent at a fixed rate. Each is timed from the moment when it was due, not
 * from when it could be sent, so a stall counts against every message that it holds up. A loop that waits for each
 * answer would count it once, which is known as coordinated omission.
 *
 * {@snippet :
 * try (BenchmarkJob job = BenchmarkJob.pinned(2)) {
 *     var byRate = Latency.oneWay(job, MyEndpoint::new, Duration.ofSeconds(5), 10_000, 100_000);
 *     new LatencyReport().add("mine", byRate).write(Path.of("latency"));
 * }
 * }
 *
 * <p>Each rate is first warmed up for as long as it is measured. Both ranks spin. All messages are sent even if the
 * transport cannot keep up, so a rate that is too high makes the run longer, and the latency grows with it.
 */
public final class Latency {
    private static final int MAX_RATE = 1_000_000_000;
    private static final Duration MAX_DURATION = Duration.ofDays(1);

    private static final int WARM_UP_RUNS = 20;

    private Latency() {}

    /**
     * Times messages from rank 0 to rank 1. It replaces the job's workload, and closes the endpoints at its end.
     *
     * @param duration how long each rate is measured, at most a day
     * @param rates messages per second, each from 1 to a billion
     * @return a histogram of nanoseconds for each rate
     * @throws RmaException of class {@code SIZE} unless the job has two ranks, {@code ARG} for a bad duration or rate,
     *     {@code COMM} if a stamp arrives twice or altered, or if messages are overdue and none has arrived for ten
     *     seconds, and {@code INTERRUPTED} if the thread is interrupted
     * @throws RankFailedException if rank 1 has failed; its error is on standard error
     */
    public static SortedMap<Integer, Histogram> oneWay(
            BenchmarkJob job, Endpoint.Factory factory, Duration duration, int... rates) {
        return sweep(job, factory, false, duration, rates);
    }

    /**
     * As {@link #oneWay}, but rank 1 sends each message back. Rank 0 does not wait for that before it sends the next.
     */
    public static SortedMap<Integer, Histogram> roundTrip(
            BenchmarkJob job, Endpoint.Factory factory, Duration duration, int... rates) {
        return sweep(job, factory, true, duration, rates);
    }

    private static SortedMap<Integer, Histogram> sweep(
            BenchmarkJob job, Endpoint.Factory factory, boolean echoes, Duration duration, int[] rates) {
        Objects.requireNonNull(factory, "factory");
        check(job, duration, rates);
        TreeSet<Integer> distinct = new TreeSet<>();
        Arrays.stream(rates).forEach(distinct::add);
        PacedMessages messages = (PacedMessages) job.load(comm -> new PacedMessages(comm, factory, echoes));
        SortedMap<Integer, Histogram> byRate = new TreeMap<>();
        // The highest rate comes first, because a low one makes too few calls to get the code compiled.
        for (int rate : distinct.descendingSet()) {
            long count = Math.max(1, Math.round((double) duration.toNanos() / 1e9 * rate));
            // One long warm-up would have the loops compiled as if they never ended, and again during the measurement.
            messages.plan(rate, Math.max(1, count / WARM_UP_RUNS));
            job.run((int) Math.min(count, WARM_UP_RUNS));
            messages.plan(rate, count);
            job.run(1);
            byRate.put(rate, messages.lastRun());
        }
        job.load(_ -> _ -> {});
        return Collections.unmodifiableSortedMap(byRate);
    }

    private static void check(BenchmarkJob job, Duration duration, int[] rates) {
        if (job.size() != 2) {
            throw new RmaException(ErrorClass.SIZE, "Latency is measured between 2 ranks, not " + job.size());
        }
        if (!duration.isPositive() || duration.compareTo(MAX_DURATION) > 0) {
            throw new RmaException(
                    ErrorClass.ARG, "The duration is " + duration + ", but must be positive and at most a day");
        }
        if (rates.length == 0 || Arrays.stream(rates).anyMatch(rate -> rate < 1 || rate > MAX_RATE)) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The rates are " + Arrays.toString(rates) + ", but there must be one or more, each from 1 to "
                            + MAX_RATE + " messages per second");
        }
    }
}
