package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.junit.RankTest;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** What waiting costs with the default settings. Costs are CPU time, which a busy machine does not add to. */
class WaitingCostTest {
    private static final Duration IDLE = Duration.ofSeconds(2);
    private static final int ROUNDS = 2_000;
    /** The shortest slice that Linux gives. A rank that spun while a peer needed its CPU would use it up. */
    private static final Duration SLICE = Duration.ofNanos(700_000);

    private static Duration cpuTimeOf(Runnable work) {
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        work.run();
        return Duration.ofNanos(ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before);
    }

    @RankTest(ranks = 3)
    void ranksThatWaitAtAFenceOrForALockUseUnderTwoPercentOfACore(Communicator pool) throws Exception {
        try (Communicator comm = withDefaultPolicy(pool);
                Window fenced = Window.allocate(comm, Long.BYTES, 1);
                Window locked = Window.allocate(comm, Long.BYTES, 1)) {
            keepWaiting(comm, fenced, locked, Duration.ofMillis(200)); // loads and links the sleeping path

            assertThat(keepWaiting(comm, fenced, locked, IDLE)).isLessThan(IDLE.dividedBy(50));
        }
    }

    /** Rank 0 idles while rank 1 waits for its lock and rank 2 at a fence. Returns the CPU time of that. */
    private static Duration keepWaiting(Communicator comm, Window fenced, Window locked, Duration idle)
            throws InterruptedException {
        if (comm.rank() == 0) {
            locked.lock(0, LockType.EXCLUSIVE);
        }
        comm.barrier();
        if (comm.rank() == 0) {
            Thread.sleep(idle);
            locked.unlock(0);
        }
        return cpuTimeOf(() -> {
            if (comm.rank() == 1) {
                locked.lock(0, LockType.EXCLUSIVE);
                locked.unlock(0);
            }
            fenced.fence();
        });
    }

    @RankTest(ranks = {2, 3, 8, 16})
    void roundsBurnNoSchedulerSlicesWhenRanksOutnumberCores(Communicator pool) {
        int size = pool.size();
        try (Communicator comm = withDefaultPolicy(pool);
                Window fenced = Window.allocate(comm, Long.BYTES, 1);
                Window locked = Window.allocate(comm, Long.BYTES, 1)) {
            Duration fences = cpuTimeOf(() -> {
                for (int round = 0; round < ROUNDS; round++) {
                    fenced.fence();
                }
            });
            Duration locks = cpuTimeOf(() -> {
                for (int round = 0; round < ROUNDS; round++) {
                    locked.lock(0, LockType.EXCLUSIVE);
                    locked.putLong(0, 0, locked.getLong(0, 0) + 1);
                    locked.unlock(0);
                }
            });
            comm.barrier();

            locked.lock(0, LockType.SHARED);
            assertThat(locked.getLong(0, 0)).isEqualTo((long) size * ROUNDS);
            locked.unlock(0);
            assertThat(fences.dividedBy(ROUNDS)).isLessThan(SLICE.dividedBy(4));
            assertThat(locks.dividedBy(ROUNDS)).isLessThan(SLICE.dividedBy(4));
        }
    }

    private static Communicator withDefaultPolicy(Communicator pool) {
        return Communicator.join(pool.jobName() + "-adaptive", pool.rank(), pool.size());
    }
}
