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
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.wait.WaitKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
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
        assertRefused(first::free, ErrorClass.IO, "Cannot delete");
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
}
