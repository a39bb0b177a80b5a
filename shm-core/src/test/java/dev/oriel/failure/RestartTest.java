package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No call waits for a rank that can never make the matching one, and none matches the wrong one. */
class RestartTest extends Scene {
    private static final Duration LONG = Duration.ofMinutes(1);

    private Communicator enter(int rank) {
        return own(Communicator.open(job, rank, 2));
    }

    private static <T> T onBoth(Communicator first, Communicator second, Function<Communicator, T> call)
            throws Exception {
        Future<T> other = supply(() -> call.apply(second));
        T result = call.apply(first);
        other.get();
        return result;
    }

    private static void restore(Communicator first, Communicator second) throws Exception {
        onBoth(first, second, comm -> {
            comm.restore(LONG);
            return true;
        });
    }

    private static void assertFencesMatch(Window first, Window second) throws Exception {
        Future<?> writer = begin(() -> {
            first.fence();
            first.putLong(1, 0, 7);
            first.fence(Set.of(Assertion.NOSUCCEED));
        });
        second.fence();
        second.fence(Set.of(Assertion.NOSUCCEED));
        assertThat(second.fetchAndOpLong(1, 0, 0, Op.REPLACE)).isEqualTo(7);
        writer.get();
    }

    @Test
    void aFailedFenceKeepsFailingOnBothSidesUntilARepair() throws Exception {
        Communicator first = enter(0);
        Communicator second = enter(1);
        openData(second).close();
        try (Window window = openData(first)) {
            assertBlames(window::fence, 1, "has closed the window");
        }
        List<Window> reopened = List.of(openData(first), openData(second));
        for (Window window : reopened) {
            assertRefused(window::fence, ErrorClass.PROC_FAILED, "out of step", "restore");
        }
        restore(first, second);
        assertFencesMatch(reopened.get(0), reopened.get(1));
    }

    @Test
    void aFenceThatACloseCutShortIsNotTakenForTheNextOne() throws Exception {
        Communicator first = enter(0);
        Window peer = local(1, 2);
        try (Window window = openData(first)) {
            Thread.currentThread().interrupt();
            assertRefused(window::fence, ErrorClass.INTERRUPTED, "fence");
            assertThat(Thread.interrupted()).isTrue();
        }
        Window window = openData(first);
        assertRefused(window::fence, ErrorClass.PROC_FAILED, "out of step");

        assertBlames(peer::fence, 0, "out of step");
        restore(first, peer.communicator());
        assertFencesMatch(window, peer);
    }

    @Test
    void fencesGoOnAcrossACloseThatNobodyWaitedThrough() throws Exception {
        Communicator first = enter(0);
        Window peer = local(1, 2);
        for (int opening = 0; opening < 3; opening++) {
            try (Window window = openData(first)) {
                assertFencesMatch(window, peer);
            }
        }
    }

    @Test
    void aFailedExposureKeepsFailingWithThatOriginAlone() throws Exception {
        Window target = local(0, 3);
        Window healthy = local(2, 3);
        Communicator fickle = own(Communicator.open(job, 1, 3));
        openData(fickle).close();
        target.post(Group.of(1));
        assertBlames(target::await, 1, "has closed the window");

        Window origin = openData(fickle);
        target.post(Group.of(1));
        assertBlames(() -> origin.start(Group.of(0)), 0, "out of step");
        assertBlames(target::await, 1, "out of step");

        target.post(Group.of(2));
        healthy.start(Group.of(0));
        healthy.complete();
        target.await();
    }

    @Test
    void whatASuccessorCannotOpenFailsEvenAfterARestore() throws Exception {
        Communicator comm = enter(0);
        Communicator gone = enter(1);
        Window unnamed = onBoth(comm, gone, on -> Window.allocate(on, 8, 8));
        Halo halo = onBoth(comm, gone, on -> Halo.create(on, Grid.of(8, 8), JAVA_DOUBLE));
        gone.close();
        restore(comm, enter(1));

        assertBlames(unnamed::fence, 1, "has been restarted");
        assertBlames(() -> unnamed.start(Group.of(1)), 1, "has been restarted");
        assertBlames(() -> unnamed.awaitSignal(0, 0, Comparison.NE, 0, 1), 1, "has been restarted");
        assertBlames(() -> halo.exchange(newField(halo)), 1, "has been restarted");
    }

    private static ShapedArray newField(Halo halo) {
        return ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, halo.fieldShape());
    }

    @Test
    void aRepairCallsAwayANeighbourThatWaitsInAHalo() throws Exception {
        Communicator comm = enter(0);
        Communicator repairing = enter(1);
        Halo halo = onBoth(comm, repairing, on -> Halo.create(on, Grid.of(8, 8), JAVA_DOUBLE));
        begin(repairing::shrink);
        assertBlames(() -> halo.exchange(newField(halo)), 1, "shrink or restore");
    }

    @Test
    void aWindowThatIsOpenedDuringARestoreJoinsTheNewGeneration() throws Exception {
        Communicator comm = enter(0);
        Window peer = local(1, 2);
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Future<Window> opening = supply(() -> openData(comm));
            LockSupport.parkNanos(random.nextInt(500_000));
            restore(comm, peer.communicator());
            try (Window window = opening.get()) {
                assertFencesMatch(window, peer);
            }
        }
    }

    @Test
    void aFreeLeavesTheNameToARankThatHasComeBack() {
        Window window = local(0, 2);
        Peer victim = remote(1, 2);
        victim.submitAction(() -> data().free());
        awaitBlocked(1, WaitKind.FREE);
        victim.kill();
        Window successor = local(1, 2);
        successor.lock(0, EXCLUSIVE);

        assertBlames(window::free, 1, "has been restarted");
        assertThat(openData(window.communicator()).tryLock(0, EXCLUSIVE, Duration.ZERO))
                .isFalse();
    }

    @Test
    void aPersistentJobRemembersADeathButNotADeparture() {
        own(Communicator.open(job, 2, 3, persistent())).close();
        remote(1, 3).kill();
        Window window = local(0, 3);
        assertThat(window.communicator().failedRanks()).isEqualTo(Group.of(1));
        assertBlames(() -> window.awaitSignal(0, 0, Comparison.NE, 0, 1, Duration.ZERO), 1, "has died");
        assertRefused(() -> window.awaitSignal(0, 0, Comparison.NE, 0, 2, Duration.ZERO), ErrorClass.TIMEOUT, "signal");
    }

    @Test
    void aReadHoldThatWasLeftBehindNeverComesBackToLife() {
        Window peer = local(1, 2);
        Communicator comm = enter(0);
        try (Window window = openData(comm)) {
            window.lock(0, SHARED);
            window.sharedLock(0, 0).readLock().lock();
        }
        // As if it had opened and closed the window 65,535 times since.
        long word = scopeOf(peer).openers().field(0, ControlLayout.OPENING_OFFSET);
        Memory.getAndAddLong(word, 65_535L << 1);
        openData(comm);
        assertThat(peer.tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
        assertThat(peer.sharedLock(0, 0).writeLock().tryLock()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"broadcast", "allocate", "duplicate", "shrink"})
    void everyRankCanBeInterruptedInACallOfSeveralRoundsAndRepeatIt(String name) throws Exception {
        Function<Communicator, Object> call = comm -> switch (name) {
            case "broadcast" -> {
                MemorySegment buffer = MemorySegment.ofArray(new long[4096]).fill((byte) (comm.rank() == 0 ? 7 : 0));
                comm.broadcast(0, buffer);
                yield assertThat(buffer.toArray(JAVA_BYTE)).containsOnly(7);
            }
            case "allocate" -> Window.allocate(comm, 8, 8);
            case "duplicate" -> comm.duplicate().allReduceLong(1, Op.SUM);
            default -> comm.shrink().allReduceLong(1, Op.SUM);
        };
        List<Communicator> ranks = List.of(enter(1), enter(0));
        for (Communicator comm : ranks) {
            Thread.currentThread().interrupt();
            assertRefused(() -> call.apply(comm), ErrorClass.INTERRUPTED, "Interrupted");
            assertThat(Thread.interrupted()).isTrue();
        }
        onBoth(ranks.get(0), ranks.get(1), call);
        assertThat(onBoth(ranks.get(0), ranks.get(1), comm -> comm.allReduceLong(1, Op.SUM))
                        .longValue())
                .isEqualTo(2);
    }

    @Test
    void aWindowOfADerivedCommunicatorHasNoEpochsWithARankThatOpensItByName() throws Exception {
        Communicator comm = enter(0);
        Communicator other = enter(1);
        WindowOptions named = WindowOptions.defaults().withName("derived");
        Future<Window> closing = supply(() -> Window.allocate(other.duplicate(), 8, 8, named));
        Window window = Window.allocate(comm.duplicate(), 8, 8, named);
        window.putLongRelease(0, 0, 7);
        closing.get().close();
        restore(comm, other);

        Window reopened = Window.open(other, "derived", 8, 8);
        assertThat(reopened.getLongAcquire(0, 0)).isEqualTo(7);
        assertRefused(reopened::fence, ErrorClass.PROC_FAILED, "out of step");
        assertBlames(window::fence, 1, "out of step");
    }

    @Test
    void aFenceDoesNotWaitForARankThatAShrinkHasLeftOut() throws Exception {
        Communicator leftOut = enter(1);
        Future<?> closing = begin(() -> {
            try (Communicator copy = leftOut.duplicate()) {
                Window.allocate(copy, 8, 8);
            }
        });
        Communicator copy = enter(0).duplicate();
        Window window = Window.allocate(copy, 8, 8);
        closing.get();
        assertThat(copy.shrink().size()).isEqualTo(1);
        assertBlames(window::fence, 1, "out of step");
    }

    @Test
    void aFreeThatIsInterruptedInItsSecondRoundCanBeRepeated() throws Exception {
        Window first = local(0, 2);
        Window second = local(1, 2);
        for (Window window : List.of(first, second)) {
            Thread.currentThread().interrupt();
            assertRefused(window::free, ErrorClass.INTERRUPTED, "free");
            assertThat(Thread.interrupted()).isTrue();
        }
        Future<?> freeing = begin(first::free);
        second.free();
        freeing.get();
        assertThat(folder.files(JobFolder.NAMED_WINDOW)).isEmpty();
    }
}
