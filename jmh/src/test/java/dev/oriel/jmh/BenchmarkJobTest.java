package dev.oriel.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.affinity.Pinning;
import java.io.Serial;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class BenchmarkJobTest {
    private static final AtomicLong SEEN = new AtomicLong();

    /** Loads work that leaves the sum of all ranks' steps in {@link #SEEN}, and returns rank 1's process. */
    private static ProcessHandle loadCounter(BenchmarkJob job) {
        job.load(comm -> {
            SEEN.set(comm.broadcastLong(1, ProcessHandle.current().pid()));
            AtomicLong done = new AtomicLong();
            return steps -> {
                for (int i = 0; i < steps; i++) {
                    SEEN.set(comm.allReduceLong(done.incrementAndGet(), Op.SUM));
                }
            };
        });
        return ProcessHandle.of(SEEN.get()).orElseThrow();
    }

    @Test
    void pinsDrivesAndStopsItsRanks() {
        List<Integer> cpus = Pinning.cpus();
        assumeTrue(cpus.size() >= 2, "needs two CPUs");
        ProcessHandle other;
        try (BenchmarkJob job = BenchmarkJob.pinned(2)) {
            other = loadCounter(job);
            List<Long> times = new ArrayList<>();
            job.run(5);
            job.run(3, times::add);
            assertThat(SEEN).hasValue(16);
            assertThat(times).hasSize(3);

            job.load(comm -> _ -> SEEN.set(comm.allReduceLong(Pinning.cpus().size(), Op.MAX)));
            job.run(1);
            assertThat(SEEN).hasValue(1);

            Object local = new Object();
            assertThatThrownBy(() -> job.load(_ -> _ -> SEEN.set(local.hashCode())))
                    .hasMessageContainingAll("cannot be sent", "java.lang.Object", "inside the factory");
            assertThatThrownBy(() -> job.run(-1)).hasMessageContaining("-1");
            assertThat(job.lineRoundTripNanos()).isPositive();
        }
        assertThat(other.isAlive()).isFalse();
        assertThat(Pinning.cpus()).isEqualTo(cpus);
    }

    /** As JMH has it: a state with parameters and a job, of which JMH makes a subclass. */
    static class Benchmark {
        private final Object ownInEachCopy = new Object();
        private long factor = 1;
        private BenchmarkJob job;

        void loadAnonymousWorkload() {
            job.load(comm -> new Workload() {
                @Override
                public void run(int steps) {
                    SEEN.set(comm.allReduceLong(factor * steps, Op.SUM));
                }
            });
        }

        void loadAnonymousFactory() {
            job.load(new Workload.Factory() {
                @Serial
                private static final long serialVersionUID = 1;

                @Override
                public Workload create(Communicator comm) {
                    boolean asPromised = ownInEachCopy != null && (job == null) == (comm.rank() > 0);
                    return _ -> SEEN.set(comm.allReduceLong(asPromised ? factor : 0, Op.SUM));
                }
            });
        }
    }

    static class GeneratedSubclass extends Benchmark {}

    @Test
    void anonymousClassesWorkAndSeeTheBenchmarksFields() {
        Benchmark benchmark = new GeneratedSubclass();
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            benchmark.job = job;
            benchmark.factor = 7;
            benchmark.loadAnonymousWorkload();
            job.run(3);
            assertThat(SEEN).hasValue(42);
            benchmark.loadAnonymousFactory();
            job.run(1);
            assertThat(SEEN).hasValue(14);

            record WithoutAPlainConstructor(long value) {
                Workload.Factory factory() {
                    return _ -> _ -> SEEN.set(value);
                }
            }
            assertThatThrownBy(() -> job.load(new WithoutAPlainConstructor(1).factory()))
                    .hasMessageContainingAll("WithoutAPlainConstructor", "static method");
        }
    }

    static class WithFinalFields {
        static class Settings {
            long size = 1;
        }

        private final Settings settings = new Settings();
        private long factor = 1;
        private final LongSupplier twice = () -> 2 * factor;

        Workload create(Communicator comm) {
            SEEN.set(comm.broadcastLong(1, twice.getAsLong()));
            return _ -> SEEN.set(comm.broadcastLong(1, settings.size));
        }

        Workload.Factory setUp() {
            factor = 7;
            settings.size = 7;
            return this::create;
        }
    }

    @Test
    void aCopyDoesNotGoOnWithAStaleFinalField() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            job.load(new WithFinalFields().setUp());
            assertThat(SEEN).hasValue(14);
            assertThatThrownBy(() -> job.run(1)).isInstanceOf(RankFailedException.class);
        }
    }

    static class WithAFinalJob {
        final BenchmarkJob job = BenchmarkJob.unpinned(1);

        void load() {
            job.load(_ -> _ -> SEEN.set(hashCode()));
        }
    }

    static class WithAnEarlyJob {
        BenchmarkJob job = BenchmarkJob.unpinned(2);

        void load() {
            job.load(_ -> _ -> SEEN.set(hashCode()));
        }
    }

    @Test
    void refusesBenchmarksThatCannotBeMadeAnew() {
        record Sized(long size) {
            Sized() {
                this(1);
            }

            Workload.Factory factory() {
                return _ -> _ -> SEEN.set(size);
            }
        }
        WithAFinalJob first = new WithAFinalJob();
        try (BenchmarkJob job = first.job) {
            assertThatThrownBy(first::load).hasMessageContaining("set-up method");
            assertThatThrownBy(() -> job.load(new Sized().factory())).hasMessageContaining("static method");
        }
        WithAnEarlyJob second = new WithAnEarlyJob();
        try (BenchmarkJob _ = second.job) {
            assertThatThrownBy(second::load).isInstanceOf(RankFailedException.class);
        }
    }

    @Test
    void refusesAFactoryThatReturnsNothing() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(1)) {
            assertThatThrownBy(() -> job.load(_ -> null)).hasMessageContaining("no workload");
        }
    }

    @Test
    void stopsRanksThatStillWorkWhenRankZeroThrows() {
        ProcessHandle other;
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            other = loadCounter(job);
            job.load(comm -> _ -> {
                while (comm.rank() != 0) {
                    Thread.onSpinWait();
                }
                throw new IllegalStateException("broken benchmark");
            });
            assertThatThrownBy(() -> job.run(1)).hasMessage("broken benchmark");
            assertThatThrownBy(() -> job.run(1)).hasMessageContaining("has failed");
        }
        assertThat(other.isAlive()).isFalse();
    }

    @Test
    void reportsAKilledRank() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            ProcessHandle other = loadCounter(job);
            other.destroyForcibly();
            other.onExit().join();
            assertThatThrownBy(() -> job.run(1)).isInstanceOf(RankFailedException.class);
        }
    }

    @Test
    void refusesMorePinnedRanksThanCpus() {
        assertThatThrownBy(() -> BenchmarkJob.pinned(257))
                .isInstanceOf(RmaException.class)
                .hasMessageContaining("not 257");
    }
}
