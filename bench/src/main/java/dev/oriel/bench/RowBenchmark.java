package dev.oriel.bench;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.bench.workloads.Row.JvmRival;
import dev.oriel.jmh.BenchmarkJob;
import dev.oriel.jmh.Workload;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Times any row. An invocation is a batch of steps, and an iteration is a {@code Sample}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class RowBenchmark {
    static final int ORIEL = -1;

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final OperatingSystemMXBean SYSTEM =
            (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    private static final int BATCHES_PER_SAMPLE = 5;
    private static final int TIMED_TRIPS = 10_000;
    private static final int WARM_UP_PROBES = 500;
    private static final long WARM_UP_BATCH_NANOS = 100_000;
    private static final int MAX_WARM_UP_SPELLS = 200;

    @Param("put-8b")
    String row = "";

    /** The index of one of the row's rivals, or {@link #ORIEL}. */
    @Param("-1")
    int side;

    @Param("300")
    int warmUpMillis;

    @SuppressWarnings("NullAway.Init")
    private BenchmarkJob job;

    private Cast cast = Cast.SOLO;
    private Workload work = _ -> {};
    private final Histogram trips = new Histogram(TimeUnit.HOURS.toNanos(1), 3);
    private Notes notes = new Notes();
    private int steps = 1;
    private double bestStepNanos = Double.MAX_VALUE;
    private long stepsDone;
    private long allocated;
    private double lineBefore;

    /** What JMH reports beside the time of a batch. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Notes {
        public double steps;
        public double lineBefore;
        public double lineAfter;
        public double allocatedBytes;
        public double p50;
        public double p99;
        public double p999;
    }

    @Setup(Level.Trial)
    public void start(BenchmarkParams params) {
        Row chosen = Rows.named(row);
        cast = chosen.cast();
        int ranks = side != ORIEL && cast == Cast.SOLO ? 1 : chosen.ranks();
        job = params.getForks() > 0 ? Jobs.start(cast, ranks) : Jobs.shared(cast, ranks);
        for (int probe = 0; probe < WARM_UP_PROBES; probe++) {
            line(); // until it is compiled, it reads more than the line takes
        }
        Workload own = job.load(factory(row, side));
        work = cast == Cast.SOLO ? own : job::run;
        long sampleNanos = params.getMeasurement().getTime().convertTo(TimeUnit.NANOSECONDS);
        warmUp(cast == Cast.CROWD ? sampleNanos / BATCHES_PER_SAMPLE : WARM_UP_BATCH_NANOS);
        calibrate(cast == Cast.CROWD ? sampleNanos : sampleNanos / BATCHES_PER_SAMPLE);
    }

    private static Workload.Factory factory(String name, int side) {
        return comm -> {
            Row row = Rows.named(name);
            Function<Rig, Workload> work =
                    side == ORIEL ? row.work() : ((JvmRival) row.rivals().get(side)).work();
            return Rig.build(comm, work);
        };
    }

    /** Works in spells of a quarter of the warm-up, and goes on past it while the compiler is busy. */
    private void warmUp(long batchNanos) {
        long spellNanos = TimeUnit.MILLISECONDS.toNanos(warmUpMillis) / 4;
        int quietSpells = 0;
        for (int spell = 0; spell < 4 || (quietSpells < 3 && spell < MAX_WARM_UP_SPELLS); spell++) {
            long before = otherThreadsNanos();
            for (long end = System.nanoTime() + spellNanos; System.nanoTime() < end; ) {
                resize(batchNanos);
            }
            line();
            timeTrips();
            quietSpells = otherThreadsNanos() - before < spellNanos / 6 ? quietSpells + 1 : 0;
        }
    }

    /** The JVM's own count of compile time stands still until a compilation ends, and so hides a long one. */
    private static long otherThreadsNanos() {
        return SYSTEM.getProcessCpuTime() - THREADS.getCurrentThreadCpuTime();
    }

    private void calibrate(long batchNanos) {
        while (resize(batchNanos)) {
            // each batch is longer than the last
        }
    }

    /**
     * Runs a batch, and returns whether the next is to be much longer. It goes by the best pace so far: after a batch
     * that was held up, a shorter one would measure only the cost of starting it.
     */
    private boolean resize(long wantedNanos) {
        int last = steps;
        long start = System.nanoTime();
        work.run(last);
        bestStepNanos = Math.min(bestStepNanos, (double) (System.nanoTime() - start) / last);
        steps = (int) Math.clamp(Math.ceil(wantedNanos / bestStepNanos), 1, 4.0 * last);
        return steps > 1.5 * last;
    }

    @Setup(Level.Iteration)
    public void beginSample() {
        stepsDone = 0;
        allocated = 0;
        lineBefore = line();
    }

    @Benchmark
    public void batch(Notes reported) {
        notes = reported; // JMH hands them to one method only
        long before = THREADS.getCurrentThreadAllocatedBytes();
        work.run(steps);
        allocated += THREADS.getCurrentThreadAllocatedBytes() - before;
        stepsDone += steps;
    }

    @TearDown(Level.Iteration)
    public void endSample() {
        timeTrips();
        notes.steps = steps;
        notes.lineBefore = lineBefore;
        notes.lineAfter = line();
        notes.allocatedBytes = (double) allocated / stepsDone;
        notes.p50 = percentile(50);
        notes.p99 = percentile(99);
        notes.p999 = percentile(99.9);
    }

    private double line() {
        return cast.paired() ? job.lineRoundTripNanos() : Double.NaN;
    }

    private void timeTrips() {
        if (cast == Cast.ROUND_TRIP) {
            trips.reset();
            job.run(TIMED_TRIPS, trips::recordValue);
        }
    }

    private double percentile(double percent) {
        return cast == Cast.ROUND_TRIP ? (double) trips.getValueAtPercentile(percent) : Double.NaN;
    }

    @TearDown(Level.Trial)
    public void stop(BenchmarkParams params) {
        if (params.getForks() > 0) {
            job.close();
        } else {
            job.load(_ -> _ -> {});
        }
    }
}
