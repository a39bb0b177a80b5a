package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.previous;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FenceTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8})
    void oneFenceClosesAnEpochAndOpensTheNext(int size) {
        inWindow(size, 2, (comm, window) -> {
            window.fence();
            for (int round = 1; round <= 300; round++) {
                window.putLong(next(comm), round % 2, round);
                window.fence();
                assertThat(window.local().getAtIndex(JAVA_LONG, round % 2)).isEqualTo(round);
            }
        });
    }

    @Test
    void noOperationReachesATargetThatHasNotEnteredTheFence() {
        inWindow(2, 1, (comm, window) -> {
            if (comm.rank() == 0) {
                Background<Boolean> early = Background.blockedIn(() -> {
                    window.fence(Set.of(Assertion.NOPRECEDE));
                    window.accumulate(1, 0, longs(1), Datatype.LONG, Op.SUM);
                });
                comm.barrier();
                early.result();
            } else {
                comm.barrier();
                window.local().copyFrom(longs(10));
                window.fence(Set.of(Assertion.NOPRECEDE));
            }
            window.fence();
            assertThat(window.getLong(1, 0)).isEqualTo(11);
        });
    }

    @Test
    void assertionsAreCheckedAndNoSuccessorMeansNoEpoch() {
        inWindow(2, 1, (comm, window) -> {
            refused(ErrorClass.ASSERT, () -> window.fence(Set.of(Assertion.NOCHECK)), "NOCHECK");
            refused(ErrorClass.ASSERT, () -> window.post(Group.of(), Set.of(Assertion.NOSUCCEED)), "NOSUCCEED");
            refused(ErrorClass.ASSERT, () -> window.start(Group.of(), Set.of(Assertion.NOPUT)), "NOPUT");
            refused(ErrorClass.ASSERT, () -> window.lock(0, SHARED, Set.of(Assertion.NOSTORE)), "NOSTORE");
            refused(ErrorClass.ASSERT, () -> window.lockAll(Set.of(Assertion.NOPRECEDE)), "NOPRECEDE");
            window.fence(Set.of(Assertion.NOPRECEDE, Assertion.NOSTORE));
            window.putLong(next(comm), 0, 1);
            refused(ErrorClass.RMA_SYNC, () -> window.fence(Set.of(Assertion.NOPRECEDE)), "NOPRECEDE");
            window.fence(Set.of(Assertion.NOSUCCEED, Assertion.NOPUT));
            refused(ErrorClass.RMA_SYNC, () -> window.putLong(next(comm), 0, 2));
            assertThat(longsOf(window.local())).containsExactly(1);
        });
    }

    @Test
    void aFenceOpensAnEpochOnlyIfAnOperationFollows() {
        inWindow(1, 1, (comm, window) -> {
            for (EpochKind epoch : EnumSet.complementOf(EnumSet.of(EpochKind.FENCE))) {
                window.fence();
                epoch.run(window, Group.of(0), Group.of(0), target -> window.putLong(target, 0, 1));
                refused(ErrorClass.RMA_SYNC, () -> window.putLong(0, 0, 2));
            }
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(1);
            refused(ErrorClass.RMA_SYNC, () -> window.lock(0, SHARED), "fence");
            refused(ErrorClass.RMA_SYNC, window::lockAll, "fence");
            refused(ErrorClass.RMA_SYNC, () -> window.start(Group.of()), "fence");
            refused(ErrorClass.RMA_SYNC, () -> window.post(Group.of()), "fence");
            window.fence();
        });
    }

    @Test
    void neitherFenceNorFreeIsAllowedInsideAnotherEpoch() {
        inWindow(1, 1, (comm, window) -> {
            Runnable bothRefused = () -> {
                refused(ErrorClass.RMA_SYNC, window::fence, "fence");
                refused(ErrorClass.RMA_SYNC, window::free, "free");
            };
            for (EpochKind epoch : EnumSet.range(EpochKind.EXCLUSIVE_LOCK, EpochKind.LOCK_ALL)) {
                epoch.run(window, Group.of(), Group.of(0), _ -> bothRefused.run());
            }
            window.post(Group.of());
            bothRefused.run();
            window.await();
            window.start(Group.of());
            bothRefused.run();
            window.complete();
        });
    }

    @RankTest(ranks = 2)
    void freeWaitsForThoseWhoStillAccessTheRank(Communicator comm) {
        long[] buffer = new long[1];
        Window window = Window.create(comm, longs(buffer), 8);
        if (comm.rank() == 0) {
            Background<Boolean> freeing = Background.blockedIn(window::free);
            comm.barrier();
            freeing.result();
            assertThat(buffer).containsExactly(7);
        } else {
            comm.barrier();
            window.lock(0, EXCLUSIVE);
            window.putLong(0, 0, 7);
            window.unlock(0);
            window.free();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {65, 129})
    void manyRanksTakeEveryKindOfEpoch(int size) {
        String job = Suite.newJobName();
        Suite.runRanks(
                4,
                host -> Background.onThreads(Thread.ofPlatform(), (size - host.rank() + 3) / 4, index -> {
                    try (Communicator comm = Communicator.join(job, 4 * index + host.rank(), size)) {
                        Window window = Window.allocateShared(comm, 8, 8);
                        for (EpochKind epoch : EpochKind.values()) {
                            epoch.run(window, Group.of(previous(comm)), Group.of(next(comm)), target -> {
                                window.accumulate(target, 0, longs(comm.rank()), Datatype.LONG, Op.SUM);
                            });
                        }
                        assertThat(longsOf(window.local()))
                                .containsExactly((long) EpochKind.values().length * previous(comm));
                        assertThat(comm.allReduceLong(1, Op.SUM)).isEqualTo(size);
                        window.free();
                    }
                }));
    }

    @RankTest(ranks = 2)
    void aFenceDoesNotPassForAnotherRanksFree(Communicator comm) {
        try (Window window = Window.open(comm, "kept", 8, 8)) {
            if (comm.rank() == 0) {
                assertThatThrownBy(window::free).hasMessage("This rank called free, but rank 1 fence");
            } else {
                window.fence();
                assertThatThrownBy(window::fence).isInstanceOf(RankFailedException.class);
            }
        }
        comm.barrier();
    }
}
