package dev.oriel.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Two ranks take turns in a collective call, each running until it has to wait. Rank 0 is closed in one such wait. */
class DropOutTest extends Scene {
    private static final int MOST_WAITS = 5;

    private final AtomicInteger waitsLeft = new AtomicInteger();
    private volatile int turn;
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

    private void closeDuring(Consumer<Communicator> call, int starter, int waits) throws Exception {
        turn = starter;
        waitsLeft.set(waits);
        Communicator first = enter(0);
        Communicator second = enter(1);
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
            } finally {
                turn = 0;
            }
        });
        await(() -> firstRunsFreely || leaving.isDone());
        first.close();
        leaving.get();
        secondRunsFreely = true;
        staying.get();
        await(() -> folder.files(JobFolder.MEETING).isEmpty()
                && folder.files(JobFolder.WINDOW).isEmpty());
    }

    private Communicator enter(int rank) {
        JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.polling(_ -> pause(rank)));
        return own(Communicator.open(job, rank, 2, options));
    }

    private void pause(int rank) {
        if (rank == 0 && waitsLeft.decrementAndGet() <= 0) {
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
