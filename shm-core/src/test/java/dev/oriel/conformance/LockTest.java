package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.doubles;
import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.previous;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LockTest {
    private static final Set<Assertion> NOCHECK = Set.of(Assertion.NOCHECK);

    private static boolean isFree(Window window, int target, LockType type) {
        boolean granted = window.tryLock(target, type, Duration.ZERO);
        if (granted) {
            window.unlock(target);
        }
        return granted;
    }

    @ParameterizedTest
    @EnumSource
    void aLockExcludesOnlyConflictingLocksOnItsTargetAndWindow(LockType held) {
        inWindow(2, 1, (comm, window) -> {
            Window other = Window.allocate(comm, 8, 8);
            inTurn(comm, 0, () -> window.lock(0, held));
            inTurn(comm, 1, () -> {
                assertThat(isFree(window, 0, SHARED)).isEqualTo(held == SHARED);
                assertThat(isFree(window, 0, EXCLUSIVE)).isFalse();
                assertThat(isFree(window, 1, EXCLUSIVE)).isTrue();
                assertThat(isFree(other, 0, EXCLUSIVE)).isTrue();
            });
            inTurn(comm, 0, () -> window.unlock(0));
            inTurn(comm, 1, () -> assertThat(isFree(window, 0, EXCLUSIVE)).isTrue());
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8})
    void theNextHolderSeesPutsAndDirectStoresWhole(int size) {
        inWindow(size, 2, (comm, window) -> {
            MemorySegment direct = window.sharedQuery(0);
            for (int i = 0; i < 2000; i++) {
                window.lock(0, EXCLUSIVE);
                window.putLong(0, 0, window.getLong(0, 0) + 1);
                direct.set(JAVA_LONG, 8, direct.get(JAVA_LONG, 8) + 1);
                window.unlock(0);
                window.lock(0, SHARED);
                long difference = window.getLong(0, 0) - window.getLong(0, 1);
                window.unlock(0);
                assertThat(difference).isZero();
            }
            comm.barrier();
            assertThat(longsOf(direct)).containsOnly(2000L * size);
        });
    }

    @Test
    void aTimedLockWaitsItsTimeAndTheHolderCanBeNamed() {
        inWindow(2, 1, (comm, window) -> {
            inTurn(comm, 0, () -> window.lock(0, EXCLUSIVE));
            inTurn(comm, 1, () -> {
                long start = System.nanoTime();
                assertThat(window.tryLock(0, SHARED, Duration.ofMillis(30))).isFalse();
                assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(30_000_000);
                assertThat(window.lockHolders(0)).isEqualTo(Group.of(0));
                refused(ErrorClass.RMA_SYNC, () -> window.getLong(0, 0));
            });
            inTurn(comm, 0, () -> window.unlock(0));
        });
    }

    @Test
    void severalTargetsAreLockedEachInItsOwnWayAndReleasedInAnyOrder() {
        inWindow(3, 1, (comm, window) -> {
            inTurn(comm, 0, () -> {
                window.lock(1, EXCLUSIVE);
                window.lock(0, EXCLUSIVE, NOCHECK);
                window.lock(2, SHARED);
                refused(ErrorClass.RMA_SYNC, () -> window.lock(2, SHARED), "rank 2");
                window.unlock(2);
                refused(ErrorClass.RMA_SYNC, () -> window.unlock(2), "rank 2");
                refused(ErrorClass.RMA_SYNC, () -> window.flush(2), "rank 2");
                refused(ErrorClass.RMA_SYNC, () -> window.putLong(2, 0, 1), "rank 2");
                window.unlock(1);
                window.flushAll();
                window.flushLocalAll();
                window.unlock(0);
                refused(ErrorClass.RANK, () -> window.lock(3, SHARED), "3", "2");
            });
            inTurn(
                    comm,
                    2,
                    () -> assertThat(new Integer[] {0, 1, 2}).allMatch(rank -> isFree(window, rank, EXCLUSIVE)));
        });
    }

    @Test
    void lockAllIsALocalCallThatSharesEveryLockAndMixesWithNoOther() {
        inWindow(2, 1, (comm, window) -> {
            inTurn(comm, 0, () -> {
                window.lock(1, SHARED);
                refused(ErrorClass.RMA_SYNC, window::lockAll);
                refused(ErrorClass.RMA_SYNC, window::unlockAll);
                window.unlock(1);
                window.lockAll();
                refused(ErrorClass.RMA_SYNC, window::lockAll);
                refused(ErrorClass.RMA_SYNC, () -> window.lock(1, SHARED));
                refused(ErrorClass.RMA_SYNC, () -> window.unlock(1), "unlockAll");
            });
            inTurn(
                    comm,
                    1,
                    () -> assertThat(new Integer[] {0, 1})
                            .allMatch(rank -> isFree(window, rank, SHARED) && !isFree(window, rank, EXCLUSIVE)));
            inTurn(comm, 0, window::unlockAll);
        });
    }

    @Test
    void lockAllGetsInOnceAnExclusiveHolderLeavesAndLetsItTakeAnotherLockFirst() {
        inWindow(2, 1, (comm, window) -> {
            inTurn(comm, 1, () -> window.lock(1, EXCLUSIVE));
            if (comm.rank() == 0) {
                Background<Boolean> all = Background.blockedIn(window::lockAll);
                comm.barrier();
                all.result();
                assertThat(window.getLong(0, 0)).isEqualTo(7);
                window.unlockAll();
            } else {
                comm.barrier();
                window.lock(0, EXCLUSIVE);
                window.putLong(0, 0, 7);
                window.unlock(1);
                window.unlock(0);
            }
        });
    }

    @Test
    void uncheckedLocksStillOpenAndCompleteEpochs() {
        inWindow(3, 2, (comm, window) -> {
            window.lockAll(NOCHECK);
            window.accumulate(comm.rank(), 0, doubles(1.5), Datatype.DOUBLE, Op.SUM);
            window.flushAll();
            assertThat(window.getDouble(comm.rank(), 0)).isEqualTo(1.5);
            window.unlockAll();
            window.lock(0, SHARED, NOCHECK);
            window.accumulate(0, 1, longs(1), Datatype.LONG, Op.SUM);
            window.unlock(0);
            comm.barrier();
            assertThat(window.getLongAcquire(0, 1)).isEqualTo(3);
        });
    }

    @Test
    void aFlushShowsAPutToAThirdRankWhileTheTargetMakesNoCall() {
        inLockAll(3, 2, (comm, window) -> {
            if (comm.rank() == 1) {
                window.putLong(0, 0, 42);
                window.flush(0);
                window.putByte(2, 0, (byte) 1);
                window.flushAll();
            } else if (comm.rank() == 2) {
                while (window.getByte(2, 0) == 0) {
                    window.flush(2);
                }
                assertThat(window.getLong(0, 0)).isEqualTo(42);
                window.putByte(0, 1, (byte) 1);
                window.flushLocal(0);
            } else {
                while ((long) JAVA_LONG.varHandle().getOpaque(window.local(), 8L) == 0) {
                    Thread.yield();
                }
            }
        });
    }

    @Test
    void ofTwoRanksThatPutFlushAndGetAtLeastOneSeesTheOther() {
        int rounds = 20_000;
        inLockAll(2, rounds, (comm, window) -> {
            long[] seen = new long[rounds];
            for (int i = 0; i < rounds; i++) {
                if (i % 100 == 0) {
                    comm.barrier();
                }
                window.putLong(comm.rank(), i, 1);
                window.flush(comm.rank());
                seen[i] = window.getLong(next(comm), i);
            }
            comm.allReduce(longs(seen), longs(seen), Datatype.LONG, Op.BOR);
            assertThat(seen).containsOnly(1);
        });
    }

    @Test
    void directStoresAreSharedBySyncAndABarrierWithNoEpoch() {
        inWindow(3, 1, (comm, window) -> {
            window.sharedQuery(next(comm)).copyFrom(longs(comm.rank()));
            window.sync();
            comm.barrier();
            window.sync();
            assertThat(longsOf(window.local())).containsExactly(previous(comm));
            refused(ErrorClass.RMA_SYNC, () -> window.getLong(0, 0));
        });
    }
}
