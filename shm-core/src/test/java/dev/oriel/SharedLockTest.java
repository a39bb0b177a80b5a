package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.oriel.junit.Peer;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedLockTest {
    private static final int BUCKET_BYTES = 128;
    private static final int FIRST = 112;
    private static final int SECOND = 120;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsOfSeveralProcessesExcludeOneAnother(boolean virtual) {
        Suite.runRanks(3, comm -> {
            try (Window window = Window.allocate(comm, 2 * BUCKET_BYTES, 1);
                    ExecutorService pool =
                            virtual ? Executors.newVirtualThreadPerTaskExecutor() : Executors.newCachedThreadPool()) {
                List<Future<?>> threads = new ArrayList<>();
                for (int thread = 0; thread < 4; thread++) {
                    threads.add(pool.submit(() -> churn(window)));
                }
                for (Future<?> thread : threads) {
                    thread.get();
                }
                comm.barrier();
                assertThat(window.sharedQuery(0).get(JAVA_LONG, FIRST)).isEqualTo(3 * 4 * 5000);
                assertThat(window.sharedQuery(0).get(JAVA_LONG, BUCKET_BYTES + FIRST))
                        .isEqualTo(3 * 4 * 5000);
            }
        });
    }

    private static void churn(Window window) {
        for (int i = 0; i < 10_000; i++) {
            long disp = (i & 1) * BUCKET_BYTES;
            SharedLock lock = window.sharedLock(0, disp);
            MemorySegment bucket = window.sharedQuery(0).asSlice(disp);
            lock.writeLock().lock();
            bucket.set(JAVA_LONG, FIRST, bucket.get(JAVA_LONG, FIRST) + 1);
            bucket.set(JAVA_LONG, SECOND, bucket.get(JAVA_LONG, SECOND) + 1);
            lock.writeLock().unlock();
            lock.readLock().lock();
            long difference = bucket.get(JAVA_LONG, FIRST) - bucket.get(JAVA_LONG, SECOND);
            lock.readLock().unlock();
            assertThat(difference).isZero();
        }
    }

    @RankTest(ranks = 1)
    void isReentrantAndDowngradesButBelongsToOneThread(Communicator comm) throws Exception {
        try (Window window = Window.allocate(comm, 64, 1);
                ExecutorService other = Executors.newSingleThreadExecutor()) {
            SharedLock lock = window.sharedLock(0, 0);
            Lock write = lock.writeLock();
            write.lock();
            window.sharedLock(0, 0).writeLock().lock();
            write.unlock();
            assertThat(other.submit(() -> lock.readLock().tryLock()).get()).isFalse();
            assertThatThrownBy(() -> other.submit(write::unlock).get())
                    .hasCauseInstanceOf(IllegalMonitorStateException.class);

            lock.readLock().lock();
            lock.readLock().lock();
            write.unlock();
            lock.readLock().unlock();
            assertThatThrownBy(write::lock).hasMessageContaining("would wait for itself");
            assertThat(other.submit(() -> write.tryLock(5, TimeUnit.MILLISECONDS))
                            .get())
                    .isFalse();
            lock.readLock().unlock();
            assertThatThrownBy(lock.readLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);
            assertThat(other.submit(() -> write.tryLock()).get()).isTrue();
        }
    }

    @RankTest(ranks = 1)
    void anInterruptEndsOnlyTheInterruptibleWait(Communicator comm) throws Exception {
        try (Window window = Window.allocate(comm, 64, 1)) {
            Lock lock = window.sharedLock(0, 0).writeLock();
            lock.lock();
            FutureTask<Boolean> patient = new FutureTask<>(() -> {
                Thread.currentThread().interrupt();
                lock.lock();
                return Thread.interrupted();
            });
            FutureTask<Boolean> impatient = new FutureTask<>(() -> lock.tryLock(1, TimeUnit.HOURS));
            Thread.ofPlatform().start(patient);
            Thread.ofPlatform().start(impatient).interrupt();
            assertThatThrownBy(impatient::get).hasCauseInstanceOf(InterruptedException.class);
            lock.unlock();
            assertThat(patient.get()).isTrue();
        }
    }

    @Test
    void aDeadReaderIsDroppedAndADeadWriterMustBeRecovered() {
        String job = Suite.newJobName();
        JobOptions options = JobOptions.defaults().withDirectory(Suite.directory());
        try (Communicator comm = Communicator.open(job, 0, 2, options);
                Window window = Window.open(comm, "locks", 128, 1);
                Peer peer = Suite.startPeer()) {
            peer.run(() -> {
                Window own = Peer.keep("window", Window.open(Communicator.open(job, 1, 2), "locks", 128, 1));
                own.sharedLock(0, 0).readLock().lock();
                own.sharedLock(0, 64).writeLock().lock();
            });
            SharedLock read = window.sharedLock(0, 0);
            SharedLock written = window.sharedLock(0, 64);
            assertThat(read.writeLock().tryLock()).isFalse();
            assertThat(written.readLock().tryLock()).isFalse();

            peer.kill();

            read.writeLock().lock();
            assertThatThrownBy(written.readLock()::lock)
                    .isInstanceOfSatisfying(
                            LockAbandonedException.class,
                            e -> assertThat(e.ranks()).isEqualTo(Group.of(1)));
            written.recover();
            written.writeLock().unlock();
            assertThatThrownBy(written.writeLock()::tryLock).isInstanceOf(LockAbandonedException.class);
            written.recover();
            written.markConsistent();
            written.writeLock().unlock();
            assertThat(written.writeLock().tryLock()).isTrue();
            written.abandon();
            assertThatThrownBy(written.readLock()::lock).hasMessageContaining("has abandoned it");
        }
    }

    @RankTest(ranks = 2)
    void isRefusedWhereItDoesNotFitAndAfterClose(Communicator comm) {
        Window window = Window.allocate(comm, 64, 1);
        assertThat(SharedLock.byteSize(2)).isEqualTo(40);
        assertThatThrownBy(() -> window.sharedLock(0, 32)).hasMessageContaining("outside rank 0's part of 64");
        assertThatThrownBy(() -> window.sharedLock(0, 4)).hasMessageContaining("aligned");
        SharedLock lock = window.sharedLock(0, 24);
        window.free();
        assertThatThrownBy(lock.readLock()::lock).hasMessageContaining("closed");
        assertThatThrownBy(lock.writeLock()::lock).hasMessageContaining("closed");
    }

    @RankTest(ranks = 1)
    void allocatesNothingOnceWarm(Communicator comm) {
        try (Window window = Window.allocate(comm, 64, 1)) {
            SharedLock lock = window.sharedLock(0, 0);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 200 && least > 0; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 10_000; i++) {
                    lock.writeLock().lock();
                    lock.writeLock().unlock();
                    lock.readLock().lock();
                    lock.readLock().unlock();
                }
                least = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(least).isZero();
        }
    }
}
