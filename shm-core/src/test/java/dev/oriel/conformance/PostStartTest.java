package dev.oriel.conformance;

import static dev.oriel.LockType.SHARED;
import static dev.oriel.Window.PROC_NULL;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.previous;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostStartTest {
    private static final Set<Assertion> NOCHECK = Set.of(Assertion.NOCHECK);

    @Test
    void emptyGroupsOpenEpochsThatEndAtOnce() {
        inWindow(2, 1, (comm, window) -> {
            window.start(Group.of());
            refused(ErrorClass.RMA_SYNC, () -> window.start(Group.of()), "start");
            window.complete();
            window.post(Group.of(PROC_NULL));
            refused(ErrorClass.RMA_SYNC, () -> window.post(Group.of()), "post");
            window.await();
            window.post(Group.of());
            assertThat(window.test()).isTrue();
            refused(ErrorClass.RMA_SYNC, window::test, "post");
            refused(ErrorClass.RMA_SYNC, window::await, "post");
            refused(ErrorClass.RMA_SYNC, window::complete, "start");
        });
    }

    @Test
    void theExposureEndsWhenEveryOriginHasCompletedEvenAnIdleOne() {
        inWindow(3, 1, (comm, window) -> {
            inTurn(comm, 0, () -> window.post(Group.of(1, 2), Set.of(Assertion.NOSTORE)));
            inTurn(comm, 1, () -> {
                window.start(Group.of(0));
                window.putLong(0, 0, 5);
                refused(ErrorClass.RMA_SYNC, () -> window.putLong(2, 0, 5), "rank 2");
                window.complete();
                refused(ErrorClass.RMA_SYNC, () -> window.putLong(0, 0, 6));
            });
            inTurn(comm, 2, () -> window.start(Group.of(0)));
            inTurn(comm, 0, () -> assertThat(window.test() || window.test()).isFalse());
            inTurn(comm, 2, window::complete);
            inTurn(comm, 0, () -> assertThat(window.test()).isTrue());
            assertThat(longsOf(window.sharedQuery(0))).containsExactly(5);
        });
    }

    @Test
    void anEarlyPostFromAnotherRankDoesNotSatisfyAStart() {
        inWindow(3, 1, (comm, window) -> {
            inTurn(comm, 2, () -> window.post(Group.of(0)));
            if (comm.rank() == 0) {
                Background<Boolean> start = Background.blockedIn(() -> window.start(Group.of(1)));
                comm.barrier();
                start.result();
                assertThat(window.getLong(1, 0)).isEqualTo(8);
                window.complete();
                window.start(Group.of(2));
                window.complete();
                return;
            }
            comm.barrier();
            if (comm.rank() == 1) {
                window.local().copyFrom(longs(8));
                window.post(Group.of(0));
            }
            window.await();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void postsMatchStartsPairByPairWhileTheGroupsChange(int size) {
        inWindow(size, 1, (comm, window) -> {
            for (int round = 1; round <= 300; round++) {
                int target = (comm.rank() + round) % size;
                int origin = Math.floorMod(comm.rank() - round, size);
                long value = 10L * round;
                EpochKind.PSCW.run(window, Group.of(origin), Group.of(target), _ -> {
                    window.putLong(target, 0, value + comm.rank());
                });
                assertThat(longsOf(window.local())).containsExactly(value + origin);
            }
        });
    }

    @Test
    void withoutTheHandshakeTheTargetStillWaitsInEveryRound() {
        inWindow(2, 1, (comm, window) -> {
            for (int round = 0; round < 4; round++) {
                Set<Assertion> assertions = round == 2 ? Set.of() : NOCHECK;
                window.post(others(comm), assertions);
                assertThat(window.test()).isFalse();
                comm.barrier();
                window.start(others(comm), assertions);
                window.putLong(next(comm), 0, round);
                window.complete();
                window.await();
                assertThat(longsOf(window.local())).containsExactly(round);
                comm.barrier();
            }
        });
    }

    @RankTest(ranks = 3)
    void groupsHoldRanksOfTheWindowsCommunicator(Communicator comm) {
        Communicator reversed = comm.split(0, -comm.rank());
        Window window = Window.allocate(reversed, 8, 8);
        refused(ErrorClass.RANK, () -> window.post(Group.of(0, 3)), "3", "2");
        refused(ErrorClass.RANK, () -> window.start(Group.of(3)), "3", "2");
        EpochKind.PSCW.run(window, Group.of(previous(reversed)), Group.of(next(reversed)), target -> {
            window.putLong(target, 0, comm.rank());
        });
        assertThat(longsOf(window.local())).containsExactly(next(comm));
    }

    @Test
    void locksDoNotMixWithTheseEpochs() {
        inWindow(1, 1, (comm, window) -> {
            window.post(Group.of());
            refused(ErrorClass.RMA_SYNC, () -> window.lock(0, SHARED), "post");
            refused(ErrorClass.RMA_SYNC, window::lockAll, "post");
            window.await();
            window.start(Group.of());
            refused(ErrorClass.RMA_SYNC, () -> window.lock(0, SHARED), "start");
            window.complete();
            window.lock(0, SHARED);
            refused(ErrorClass.RMA_SYNC, () -> window.post(Group.of()), "lock");
            refused(ErrorClass.RMA_SYNC, () -> window.start(Group.of()), "lock");
            window.unlock(0);
        });
    }

    @RankTest(ranks = 2)
    void anOriginThatClosesEndsTheExposureWithAnError(Communicator comm) {
        Window window = Window.allocate(comm, 8, 8);
        inTurn(comm, 1, window::close);
        inTurn(comm, 0, () -> {
            window.post(Group.of(1));
            refused(ErrorClass.PROC_FAILED, window::test, "1");
            window.post(Group.of(1));
            refused(ErrorClass.PROC_FAILED, window::await, "1");
            window.lockAll();
            assertThat(window.getLong(1, 0)).isZero();
        });
    }
}
