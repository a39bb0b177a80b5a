package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.internal.job.JobFolder;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two ranks take turns in a collective call, each running until it has to wait. Rank 0 is closed in one such wait. */
class DropOutTest extends Scene {
    private static final int MOST_WAITS = 8;

    private final AtomicInteger waitsLeft = new AtomicInteger();
    private volatile int turn;
    private volatile boolean takingTurns;
    private volatile boolean firstRunsFreely;
    private volatile boolean secondRunsFreely;

    static Object[][] moments() {
        Object[][] moments = new Object[2 * MOST_WAITS][];
        for (int i = 0; i < moments.length; i++) {
            moments[i] = new Object[] {i % 2, 1 + i / 2};
        }
        return moments;
    }

    @ParameterizedTest
    @MethodSource("moments")
    void duplicateSucceedsOrBlamesTheRankThatLeft(int starter, int waits) throws Exception {
        closeDuring(comm -> comm.duplicate().close(), starter, waits);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void allocateSucceedsOrBlamesTheRankThatLeft(int starter, int waits) throws Exception {
        closeDuring(comm -> Window.allocate(comm, 8, 8).close(), starter, waits);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void aCheckpointSucceedsOrBlamesTheRankThatLeft(int starter, int waits, @TempDir Path directory) throws Exception {
        Consumer<Communicator> call = comm -> {
            try (Halo halo = Halo.create(comm, Grid.of(2), JAVA_LONG)) {
                halo.write(directory.resolve("u.npy"), halo.newField());
            }
        };
        closeDuring(call, starter, waits);
        assertThat(directory.toFile().list()).isSubsetOf("u.npy");
    }

    @ParameterizedTest
    @MethodSource("moments")
    void aRankThatIsAloneInItsColorLeavesNoFile(int starter, int waits) throws Exception {
        closeDerivedDuring(comm -> comm.split(comm.rank(), 0).close(), starter, waits, false);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void noFileIsLeftIfAllRanksAreClosed(int starter, int waits) throws Exception {
        closeDerivedDuring(comm -> Window.allocate(comm, 8, 8).close(), starter, waits, true);
    }

    private void closeDuring(Consumer<Communicator> call, int starter, int waits) throws Exception {
        takeTurns(enter(0), enter(1), call, starter, waits, false);
        await(() -> folder.files(JobFolder.MEETING).isEmpty()
                && folder.files(JobFolder.WINDOW).isEmpty());
    }

    /** Both ranks stay in the job, so no sweep removes what the call has left. */
    private void closeDerivedDuring(Consumer<Communicator> call, int starter, int waits, boolean both)
            throws Exception {
        Future<Communicator> first = supply(enter(0)::duplicate);
        try (Communicator second = enter(1).duplicate()) {
            takeTurns(first.get(), second, call, starter, waits, both);
        }
        assertThat(folder.files(JobFolder.MEETING)).isEmpty();
        assertThat(folder.files(JobFolder.WINDOW)).isEmpty();
    }

    private void takeTurns(
            Communicator first, Communicator second, Consumer<Communicator> call, int starter, int waits, boolean both)
            throws Exception {
        turn = starter;
        waitsLeft.set(waits);
        takingTurns = true;
        Future<?> leaving = begin(() -> {
            awaitTurn(0);
            try {
                call.accept(first);
            } catch (RmaException e) {
                assertThat(e).hasMessageContaining("closed");
            }
        });
        Future<?> staying = begin(() -> {
            awaitTurn(1);
            try {
                call.accept(second);
            } catch (RankFailedException e) {
                assertThat(e.ranks().toArray()).containsExactly(0);
            } catch (RmaException e) {
                assertThat(both).as(e.getMessage()).isTrue();
                assertThat(e).hasMessageContaining("closed");
            } finally {
                turn = 0;
            }
        });
        await(() -> firstRunsFreely || leaving.isDone());
        first.close();
        leaving.get();
        if (both) {
            second.close();
        }
        secondRunsFreely = true;
        staying.get();
    }

    private Communicator enter(int rank) {
        JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.polling(_ -> pause(rank)));
        return own(Communicator.open(job, rank, 2, options));
    }

    private void pause(int rank) {
        if (!takingTurns) {
            Thread.yield();
        } else if (rank == 0 && waitsLeft.decrementAndGet() <= 0) {
            firstRunsFreely = true;
        } else {
            turn = 1 - rank;
            awaitTurn(rank);
        }
    }

    private void awaitTurn(int rank) {
        await(() -> turn == rank || (rank == 0 ? firstRunsFreely : secondRunsFreely));
    }
}
