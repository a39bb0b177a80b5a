package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DetectionTest extends Scene {
    private static final Group VICTIM = Group.of(1);

    private record Case(WaitKind kind, Consumer<Window> call) {}

    private static final List<Case> WAITS = List.of(
            new Case(WaitKind.COLLECTIVE, window -> window.communicator().barrier()),
            new Case(WaitKind.COLLECTIVE, window -> window.communicator().allReduceLong(1, Op.SUM)),
            new Case(WaitKind.COLLECTIVE, window -> window.communicator().broadcast(1, window.local())),
            new Case(WaitKind.COLLECTIVE, window -> window.communicator().duplicate()),
            new Case(WaitKind.COLLECTIVE, window -> Window.allocate(window.communicator(), 8, 8)),
            new Case(WaitKind.FENCE, Window::fence),
            new Case(WaitKind.FREE, Window::free),
            new Case(WaitKind.START, window -> window.start(VICTIM)),
            new Case(WaitKind.AWAIT, window -> {
                window.post(VICTIM);
                window.await();
            }),
            new Case(WaitKind.SHARED_LOCK, window -> window.lock(1, SHARED)),
            new Case(WaitKind.SHARED_LOCK, Window::lockAll),
            new Case(WaitKind.EXCLUSIVE_LOCK, window -> window.tryLock(1, EXCLUSIVE, Duration.ofDays(1))),
            new Case(WaitKind.SIGNAL, window -> window.awaitSignal(0, 0, Comparison.NE, 0, 1)));

    /** One process is rank 1 of a job for each wait and each policy, so that one death ends them all. */
    @ParameterizedTest
    @CsvSource({"kill, has died", "exit, has exited without closing", "close, has "})
    void everyKindOfWaitThrowsWhenItsRankGoes(String how, String fate) {
        List<WaitPolicy> policies =
                List.of(WaitPolicy.ADAPTIVE, WaitPolicy.polling(_ -> LockSupport.parkNanos(5_000_000)));
        List<String> names = IntStream.range(0, policies.size() * WAITS.size())
                .mapToObj(i -> job + "-" + i)
                .toList();
        Peer victim = own(Suite.startPeer());
        victim.run(() -> {
            for (String name : names) {
                openData(Peer.keep(name, Communicator.open(name, 1, 2))).lock(1, EXCLUSIVE);
            }
        });
        List<Future<?>> waits = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            JobOptions options = JobOptions.defaults().withWaitPolicy(policies.get(i / WAITS.size()));
            Window window = openData(own(Communicator.open(names.get(i), 0, 2, options)));
            Case wait = WAITS.get(i % WAITS.size());
            waits.add(begin(() -> wait.call().accept(window)));
        }
        for (int i = 0; i < names.size(); i++) {
            awaitBlocked(
                    JobFolder.of(folder.base(), names.get(i)),
                    0,
                    WAITS.get(i % WAITS.size()).kind());
        }
        switch (how) {
            case "kill" -> victim.kill();
            case "exit" -> victim.submitAction(() -> System.exit(0));
            default ->
                victim.run(() ->
                        names.forEach(name -> Peer.<Communicator>kept(name).close()));
        }
        waits.forEach(wait -> assertBlames(wait::get, 1, fate));
    }

    @Test
    void waitsThatDoNotDependOnTheDeadRankGoOn() throws Exception {
        Window waiter = local(0, 3);
        Window helper = local(2, 3);
        Peer victim = remote(1, 3);
        victim.submit(() -> data().communicator().split(1, 0).size());
        Future<Communicator> helperPair = supply(() -> helper.communicator().split(0, 0));
        Communicator pair = waiter.communicator().split(0, 0);
        Window waiterEpochs = Window.open(waiter.communicator(), "epochs", 8, 8);
        Window helperEpochs = Window.open(helper.communicator(), "epochs", 8, 8);
        helper.lock(1, EXCLUSIVE);
        List<Future<?>> waits = List.of(
                begin(() -> waiter.lock(1, SHARED)),
                begin(() -> waiter.awaitSignal(0, 0, Comparison.EQ, 1, 2)),
                begin(() -> waiter.awaitSignal(0, 0, Comparison.EQ, 1, Window.ANY_SOURCE)),
                begin(() -> waiterEpochs.start(Group.of(2))),
                begin(pair::barrier));
        Future<?> doomed = begin(() -> waiter.awaitSignal(0, 1, Comparison.EQ, 1, 1));
        awaitBlocked(0, WaitKind.COLLECTIVE);
        victim.kill();
        assertBlames(doomed::get, 1, "has died");
        assertRefused(
                () -> waiter.awaitSignal(0, 1, Comparison.EQ, 1, 2, Duration.ofMillis(100)),
                ErrorClass.TIMEOUT,
                "100 ms");
        assertThat(waits).noneMatch(Future::isDone);

        helper.unlock(1);
        helper.signal(0, 0, 1, Op.REPLACE);
        helperEpochs.post(Group.of(0));
        helperPair.get().barrier();
        for (Future<?> wait : waits) {
            wait.get();
        }
    }

    @Test
    void aRankThatDiesInsideAFenceHasArrivedAndFailsTheNextOnEverySurvivor() throws Exception {
        List<Window> survivors = List.of(local(0, 3), local(2, 3));
        Peer victim = remote(1, 3);
        victim.submitAction(() -> data().fence());
        awaitBlocked(1, WaitKind.FENCE);
        victim.kill();

        Future<?> other = begin(survivors.get(1)::fence);
        survivors.get(0).fence();
        other.get();
        survivors.forEach(window -> assertBlames(window::fence, 1, "has died"));
        write(survivors.get(0), 1, 0, 7);
        assertThat(read(survivors.get(1), 1, 0)).isEqualTo(7);
    }

    @Test
    void aRankThatDiesBetweenPostAndAwaitFailsTheNextEpoch() {
        Window origin = local(0, 2);
        Peer victim = remote(1, 2);
        victim.run(() -> data().post(Group.of(0)));
        victim.kill();

        origin.start(VICTIM);
        origin.putLong(1, 0, 7);
        origin.complete();
        assertBlames(() -> origin.start(VICTIM), 1, "has died");
        origin.post(VICTIM);
        assertBlames(origin::test, 1, "has died");
        assertThat(read(origin, 1, 0)).isEqualTo(7);
    }

    @Test
    void aStoppedHolderIsNotDeadAndFinishesIntact() throws Exception {
        Window window = local(0, 2);
        Peer holder = remote(1, 2);
        holder.run(() -> {
            data().lock(0, EXCLUSIVE);
            data().putLong(0, 0, 1);
        });
        holder.stop();
        Future<?> barrier = begin(window.communicator()::barrier);
        assertThat(window.tryLock(0, EXCLUSIVE, Duration.ofSeconds(2))).isFalse();
        assertThat(window.lockHolders(0)).isEqualTo(VICTIM);
        assertThat(window.communicator().failedRanks()).isEqualTo(Group.of());
        assertRefused(() -> local(1, 2), ErrorClass.RANK, "process " + holder.pid());
        assertThat(folder.removeIfDead()).isFalse();

        holder.resume();
        holder.run(() -> {
            data().putLong(0, 0, data().getLong(0, 0) + 1);
            data().unlock(0);
            data().communicator().barrier();
        });
        barrier.get();
        assertThat(read(window, 0, 0)).isEqualTo(2);
    }

    @Test
    void aZombieIsDead() throws IOException {
        Window window = local(0, 2);
        Peer victim = remote(Suite.peer().prefix("sh", "-c", "\"$@\" & exec sleep 600", "sh"), 1, 2);
        victim.run(() -> data().lock(0, EXCLUSIVE));
        long pid = victim.pid();
        ProcessHandle.of(pid).orElseThrow().destroyForcibly();

        assertAbandoned(() -> window.lock(0, SHARED), 1, "has died");
        window.recover(0);
        while (!Files.readString(Path.of("/proc/" + pid + "/status")).contains("zombie")) {
            LockSupport.parkNanos(1_000_000); // its files close a moment before it becomes one
        }
        assertThat(local(1, 2).communicator().createdJob()).isFalse();
    }

    @Test
    void processesWithOnePidInDifferentNamespacesAreToldApart() throws Exception {
        Peer.Builder isolated = Suite.peerInOwnPidNamespace();
        Peer survivor = remote(isolated, 0, 2);
        Peer victim = remote(isolated, 1, 2);
        victim.run(() -> data().lock(0, EXCLUSIVE));
        assertThat(survivor.call(() -> data().tryLock(0, SHARED, Duration.ofMillis(100))))
                .isFalse();
        victim.kill();
        assertAbandoned(() -> survivor.run(() -> data().lock(0, SHARED)), 1, "has died");

        Peer successor = remote(isolated, 1, 2);
        for (Peer peer : List.of(survivor, successor)) {
            assertThat(peer.call(() -> ProcessHandle.current().pid())).isEqualTo(1);
            assertAbandoned(() -> peer.run(() -> data().lock(0, EXCLUSIVE)), 1, "come back");
        }
    }

    /** The wall clock reaches shared memory only as these dates, which are there for people. */
    @ParameterizedTest
    @ValueSource(longs = {-3_600_000, 3_600_000})
    void datesThatAreAnHourOffChangeNeitherLivenessNorTimeOuts(long stepMillis) {
        Window window = local(0, 2);
        local(1, 2).lock(0, EXCLUSIVE);
        JobFile file = scopeOf(window).job().file();
        for (long date : new long[] {file.field(JobLayout.CREATED_OFFSET), file.field(1, JobLayout.ENTERED_OFFSET)}) {
            Memory.putLong(date, Memory.getLong(date) + stepMillis);
        }
        long start = System.nanoTime();
        assertThat(window.tryLock(0, SHARED, Duration.ofMillis(50))).isFalse();
        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(50_000_000);
        assertThat(window.communicator().failedRanks()).isEqualTo(Group.of());
        assertThat(folder.removeIfDead()).isFalse();
    }

    @Test
    void aRankWhoseHeapWasFullIsAliveUntilItDiesAndThenDead() {
        Window window = local(0, 3);
        Peer victim = remote(Suite.peer().jvmOptions("-Xmx32m"), 1, 3);
        Future<?> starving = victim.submitAction(() -> {
            Window own = data();
            own.putLongRelease(0, 0, own.getLongAcquire(0, 1));
            Object ballast = null;
            for (int length = 1 << 16; own.getLongAcquire(0, 1) == 0; ) {
                try {
                    ballast = length > 0 ? new Object[] {ballast, new byte[length]} : new Object[] {ballast};
                } catch (OutOfMemoryError _) {
                    own.putLongRelease(0, 0, length == 0 ? 1 : 0);
                    length /= 16;
                }
            }
        });
        await(() -> window.getLongAcquire(0, 0) == 1);
        remote(2, 3).kill(); // a death makes a sweep due, which needs memory
        Job own = scopeOf(window).job();
        for (int i = 0; i < 8; i++) {
            Communicator.open(job, 2, 3).close();
            own.underDirectoryLock(() -> {
                own.requestSweep();
                Futex.wakeAll(own.file().field(JobLayout.ALARM_OFFSET));
                LockSupport.parkNanos(60_000_000); // the others' chance to try it
            });
        }
        window.putLongRelease(0, 1, 1);
        victim.await(starving);
        assertThat(window.communicator().failedRanks()).isEqualTo(Group.of());

        victim.kill();
        assertBlames(() -> window.awaitSignal(0, 2, Comparison.NE, 0, 1, Duration.ZERO), 1, "has died");
    }

    /** The word is put back, as if an OOM killer had freed the memory that the kernel needs to mark it. */
    @Test
    void aRankWhoseLockIsGoneIsDeadWhateverItsWordSays() {
        Window window = local(0, 2);
        Peer victim = remote(1, 2);
        victim.run(() -> data().lock(0, EXCLUSIVE));
        long word = scopeOf(window).job().file().field(1, JobLayout.STATUS_OFFSET);
        long alive = Memory.getLongVolatile(word);
        victim.kill();

        Memory.putLongRelease(word, alive);
        assertThat(JobSnapshot.of(folder).ranks().get(1).state()).isEqualTo("dead");
        assertAbandoned(() -> window.lock(0, SHARED), 1, "has died");
        Memory.putLongRelease(word, alive);
        assertThat(window.communicator().failedRanks()).isEqualTo(VICTIM);
        Memory.putLongRelease(word, alive);
        assertThat(local(1, 2).communicator().failedRanks()).isEqualTo(Group.of());
    }

    @Test
    void aStoppedRankWhoseThreadsMakeScalarAtomicsHoldsUpNobody() {
        Window window = local(0, 2);
        Peer busy = remote(1, 2);
        for (int thread = 0; thread < 8; thread++) {
            busy.fork(() -> {
                Window own = data();
                while (true) {
                    own.fetchAndOpLong(0, 0, 1, Op.SUM);
                }
            });
        }
        window.lockAll();
        MemorySegment zeros = MemorySegment.ofArray(new long[64]);
        for (int stop = 0; stop < 10; stop++) {
            long before = window.getLongAcquire(0, 0);
            await(() -> window.getLongAcquire(0, 0) > before + 10_000);
            busy.stop();
            window.signal(0, 100, 1, Op.SUM);
            window.accumulate(0, 0, zeros, Datatype.LONG, Op.SUM);
            busy.resume();
        }
        assertThat(window.getLongAcquire(0, 100)).isEqualTo(10);
    }
}
