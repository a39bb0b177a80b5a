package dev.oriel.conformance;

import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.RmaException;
import dev.oriel.SharedLock;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.junit.Peer;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorHandlerTest {
    private static final String COMM = "comm";

    @RankTest(ranks = 2)
    void aHandlerSeesEachErrorOfItsOwnObjectOnce(Communicator comm) {
        List<String> seen = new ArrayList<>();
        comm.setErrorHandler((_, window, error) -> seen.add("comm " + error.errorClass() + " " + window));
        refused(ErrorClass.SIZE, () -> Window.allocate(comm, comm.rank() - 1, 1));
        refused(ErrorClass.ROOT, () -> comm.broadcastLong(2, 0));
        Window window = Window.allocate(comm, 8, 8, WindowOptions.defaults().withName("w"));
        assertThat(window.errorHandler()).isSameAs(ErrorHandler.THROW);
        refused(ErrorClass.RMA_SYNC, () -> window.unlock(0));
        window.setErrorHandler((_, at, error) -> seen.add(at.name() + " " + error.errorClass()));
        window.lockAll();
        refused(ErrorClass.RMA_RANGE, () -> window.rput(0, 1, 1, Datatype.LONG, longs(1), 0, 1, Datatype.LONG));
        refused(ErrorClass.RANK, () -> window.putLong(5, 0, 1));
        refused(ErrorClass.RMA_SYNC, () -> window.lock(0, SHARED, Set.of()));
        assertThat(seen).containsExactly("comm SIZE null", "comm ROOT null", "w RMA_RANGE", "w RANK", "w RMA_SYNC");
    }

    @RankTest(ranks = 1)
    void whatIsMadeFromACommunicatorOrAWindowSharesItsHandler(Communicator comm) {
        List<String> seen = new ArrayList<>();
        comm.setErrorHandler((_, window, error) -> seen.add("comm " + error.errorClass() + " " + window));
        refused(ErrorClass.SIZE, () -> comm.allocator().allocate(-1));
        refused(ErrorClass.TYPE, () -> Halo.create(comm, Grid.of(4), ValueLayout.ADDRESS));
        Halo halo = Halo.create(comm, Grid.of(4), ValueLayout.JAVA_INT);
        refused(ErrorClass.RMA_SYNC, halo::finish);
        refused(ErrorClass.RANK, () -> halo.tile(1));

        Window window = Window.allocate(comm, 64, 8, WindowOptions.defaults().withName("w"));
        window.setErrorHandler((_, at, error) -> seen.add(at.name() + " " + error.errorClass()));
        SharedLock lock = window.sharedLock(0, 0);
        lock.writeLock().lock();
        lock.abandon();
        refused(ErrorClass.PROC_FAILED, lock.readLock()::lock);
        window.close();
        refused(ErrorClass.WIN, lock::recover);
        assertThat(seen)
                .containsExactly(
                        "comm SIZE null",
                        "comm TYPE null",
                        "comm RMA_SYNC null",
                        "comm RANK null",
                        "w PROC_FAILED",
                        "w WIN");
    }

    @Test
    void aHandlerMayThrowSomethingElse() {
        inWindow(1, 1, (comm, window) -> {
            window.setErrorHandler((_, _, error) -> {
                throw new IllegalStateException(error);
            });
            assertThatIllegalStateException().isThrownBy(window::complete).withCauseInstanceOf(RmaException.class);
        });
    }

    private static void join(Peer... peers) {
        String job = Suite.newJobName();
        int size = peers.length;
        List<Future<?>> joined = IntStream.range(0, size)
                .<Future<?>>mapToObj(
                        rank -> peers[rank].submitAction(() -> Peer.keep(COMM, Communicator.join(job, rank, size))))
                .toList();
        joined.forEach(peers[0]::await);
    }

    private static Communicator comm() {
        return Peer.kept(COMM);
    }

    @Test
    void abortEndsWaitingAndIdleRanksThatNoLauncherStarted() {
        try (Peer aborting = Suite.startPeer();
                Peer waiting = Suite.startPeer();
                Peer idle = Suite.startPeer()) {
            join(aborting, waiting, idle);
            String job = idle.call(() -> comm().jobName());
            waiting.run(() -> Background.blockedIn(comm()::barrier));
            aborting.submitAction(() -> comm().abort(42));
            assertThat(List.of(aborting, waiting, idle))
                    .extracting(Peer::awaitExit)
                    .containsOnly(42);
            assertThat(JobFolder.of(Suite.directory(), job).jobFile().getParent())
                    .doesNotExist();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"abort", "fatal"})
    void abortEndsTheCommunicatorsRanksAndFatalTheJobs(String handler) throws InterruptedException {
        try (Peer failing =
                        Suite.peer().environment("ORIEL_ERROR_HANDLER", handler).start();
                Peer partner = Suite.startPeer();
                Peer outsider = Suite.startPeer()) {
            join(failing, partner, outsider);
            partner.submitAction(() -> Window.allocate(comm().split(0, 0), 8, 8));
            failing.submitAction(() -> {
                Window window = Window.allocate(comm().split(0, 0), 8, 8);
                comm().barrier();
                window.getLongAcquire(1, 77);
            });
            partner.submitAction(() -> comm().barrier());
            outsider.run(() -> comm().split(1, 0));
            outsider.submitAction(() -> comm().barrier());
            assertThat(failing.awaitOutput()).contains("Rank 0 aborts", "displacement 77");
            assertThat(List.of(failing, partner)).extracting(Peer::awaitExit).containsOnly(1);
            if (handler.equals("fatal")) {
                assertThat(outsider.awaitExit()).isEqualTo(1);
            } else {
                assertThat(outsider.call(() -> comm().failedRanks().toArray())).containsExactly(0, 1);
            }
        }
    }
}
