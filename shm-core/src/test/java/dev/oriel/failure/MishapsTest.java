package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.SharedLock;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What goes wrong within a rank that lives on must neither hang nor mislead its peers. */
class MishapsTest extends Scene {
    private Communicator enterPolling(int rank, Runnable pause) {
        JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.polling(_ -> pause.run()));
        return own(Communicator.open(job, rank, 2, options));
    }

    @Test
    void recoveryWaitsForTheReadLockOfAWriterThatGaveUp() throws Exception {
        SharedLock lock = local(0, 2).sharedLock(0, 0);
        SharedLock peers = local(1, 2).sharedLock(0, 0);
        lock.writeLock().lock();
        lock.readLock().lock();
        lock.abandon();

        Future<?> recovering = begin(peers::recover);
        awaitBlocked(1, WaitKind.RECOVER);
        assertThat(recovering).isNotDone();
        lock.readLock().unlock();
        recovering.get();
    }

    @Test
    void ofTwoThreadsThatWaitForOneSharedLockOneIsRefused() throws Exception {
        Set<Thread> waiters = ConcurrentHashMap.newKeySet();
        Window window = openData(enterPolling(0, () -> {
            waiters.add(Thread.currentThread());
            LockSupport.parkNanos(100_000);
        }));
        Window peer = local(1, 2);
        peer.lock(0, EXCLUSIVE);
        List<Future<?>> threads = List.of(begin(() -> window.lock(0, SHARED)), begin(() -> window.lock(0, SHARED)));
        await(() -> waiters.size() == 2);
        peer.unlock(0);

        assertThat(threads)
                .filteredOn(thread -> catchThrowable(thread::get) != null)
                .singleElement()
                .satisfies(thread -> assertRefused(thread::get, ErrorClass.RMA_SYNC, "holds that lock already"));
        window.unlock(0);
        assertThat(peer.tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
    }

    @Test
    void aFreeThatCannotDeleteTheFileStillLetsThePeersGo() throws Exception {
        Window first = local(0, 2);
        Window second = local(1, 2);
        Path file = folder.file(JobFolder.NAMED_WINDOW, "data");
        Files.delete(file);
        Path obstacle = Files.createDirectories(file.resolve("obstacle"));

        Future<?> freeing = begin(second::free);
        assertRefused(first::free, ErrorClass.IO, file.toString());
        Files.delete(obstacle);
        assertBlames(freeing::get, 0, "has closed the window");
    }

    @Test
    void aCollectiveCallThatAWaitPolicyCutShortCannotBeFinishedWithOtherArguments() throws Exception {
        AtomicBoolean throwing = new AtomicBoolean(true);
        Communicator comm = enterPolling(0, () -> {
            if (throwing.getAndSet(false)) {
                throw new IllegalStateException("out of patience");
            }
        });
        Communicator peer = own(Communicator.open(job, 1, 2));
        assertThatThrownBy(() -> comm.allReduceLong(5, Op.SUM)).hasMessage("out of patience");
        assertThat(peer.allReduceLong(1, Op.SUM)).isEqualTo(6);

        assertRefused(() -> comm.allReduceLong(7, Op.SUM), ErrorClass.NOT_SAME, "repeat that call");
        assertThat(comm.allReduceLong(5, Op.SUM)).isEqualTo(6);
    }

    @Test
    void threadsThatRaceForOneSharedLockLeaveNoReaderBehind() throws Exception {
        Window window = local(0, 2);
        Peer.Action racer = () -> {
            for (int round = 0; round < 20_000; round++) {
                if (catchThrowable(() -> window.lock(0, SHARED)) == null) {
                    catchThrowable(() -> window.unlock(0));
                }
            }
        };
        Future<?> other = begin(racer);
        racer.run();
        other.get();
        catchThrowable(() -> window.unlock(0));
        assertThat(local(1, 2).tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
    }

    @Test
    void ofManyThreadsThatWaitForALockOneCompetesAndEachCanGiveUp() throws Exception {
        Set<Thread> competitors = ConcurrentHashMap.newKeySet();
        Communicator comm = enterPolling(0, () -> {
            competitors.add(Thread.currentThread());
            LockSupport.parkNanos(100_000);
        });
        Lock lock = openData(comm).sharedLock(0, 0).writeLock();
        Lock peers = local(1, 2).sharedLock(0, 0).writeLock();
        peers.lock();
        long[] holds = {0};
        List<Thread> threads = IntStream.range(0, 64)
                .mapToObj(i -> (i % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual()).start(() -> {
                    lock.lock();
                    holds[0]++;
                    lock.unlock();
                }))
                .toList();
        await(() -> threads.stream()
                        .filter(thread -> thread.getState() == Thread.State.WAITING)
                        .count()
                == 63);
        threads.forEach(Thread::interrupt);
        assertThat(competitors).hasSizeLessThan(2);
        assertThat(lock.tryLock(5, TimeUnit.MILLISECONDS)).isFalse();
        FutureTask<Boolean> interruptible = new FutureTask<>(() -> lock.tryLock(1, TimeUnit.DAYS));
        Thread queued = Thread.ofPlatform().daemon().start(interruptible);
        await(() -> queued.getState() == Thread.State.TIMED_WAITING);
        queued.interrupt();
        assertThatThrownBy(interruptible::get).hasCauseInstanceOf(InterruptedException.class);

        peers.unlock();
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(holds[0]).isEqualTo(64);
    }

    @Test
    void aVirtualThreadNeverHoldsTheDirectoryLock() throws Exception {
        Job own = scopeOf(local(0, 1)).job();
        FutureTask<Boolean> virtual = new FutureTask<>(() -> {
            AtomicBoolean onVirtualThread = new AtomicBoolean(true);
            own.underDirectoryLock(
                    () -> onVirtualThread.set(Thread.currentThread().isVirtual()));
            assertRefused(() -> local(0, 2), ErrorClass.SIZE, "2 ranks");
            return onVirtualThread.get();
        });
        Thread.ofVirtual().start(virtual);
        assertThat(virtual.get()).isFalse();
    }

    /** One after another, each for as long as the writer had waited, they would take a quarter of an hour. */
    @Test
    void readersThatTheHolderWaitsForStandBackForAWriterTogether() throws Exception {
        Lock read = local(0, 2).sharedLock(0, 0).readLock();
        read.lock();
        Future<?> writer = begin(local(1, 2).sharedLock(0, 0).writeLock()::lock);
        awaitBlocked(1, WaitKind.EXCLUSIVE_LOCK);
        try (ExecutorService tasks = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int task = 0; task < 1000; task++) {
                tasks.execute(() -> {
                    read.lock();
                    read.unlock();
                });
            }
        }
        assertThat(writer).isNotDone();
        read.unlock();
        writer.get();
    }
}
