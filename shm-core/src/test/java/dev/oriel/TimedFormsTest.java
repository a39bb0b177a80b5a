package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The waits that return false when their time has passed. */
@Timeout(60)
class TimedFormsTest {
    private static final Duration BRIEF = Duration.ofNanos(200_000);

    private final String job = Suite.newJobName();
    private final Communicator zero = Communicator.open(job, 0, 2);
    private final Communicator one = Communicator.open(job, 1, 2);
    private final Window ours = Window.open(zero, "words", 256, 8);
    private final Window theirs = Window.open(one, "words", 256, 8);

    @AfterEach
    void leave() {
        zero.close();
        one.close();
    }

    @Test
    void aSignalIsAwaitedForATime() {
        assertThat(ours.tryAwaitSignal(0, 0, Comparison.GE, 1, 1, BRIEF)).isFalse();
        assertThatThrownBy(() -> ours.awaitSignal(0, 0, Comparison.GE, 1, 1, BRIEF))
                .hasMessageContaining("after 0.2 ms");
        theirs.signal(0, 0, 1, Op.SUM);
        assertThat(ours.tryAwaitSignal(0, 0, Comparison.GE, 1, 1, Duration.ZERO))
                .isTrue();
        one.close();
        assertThatThrownBy(() -> ours.tryAwaitSignal(0, 0, Comparison.GE, 2, 1, Duration.ofSeconds(20)))
                .isInstanceOf(RankFailedException.class);
    }

    @Test
    void aLockAllThatTimesOutHoldsNothing() {
        theirs.lock(1, LockType.EXCLUSIVE);
        assertThat(ours.tryLockAll(BRIEF)).isFalse();
        assertThat(theirs.tryLock(0, LockType.EXCLUSIVE, Duration.ZERO)).isTrue();
        theirs.unlock(0);
        theirs.unlock(1);
        assertThat(ours.tryLockAll(Duration.ZERO)).isTrue();
        assertThat(theirs.tryLock(1, LockType.EXCLUSIVE, BRIEF)).isFalse();
    }

    @Test
    void aRecoveryWaitsOnlySoLongForAnotherRanksRepair() {
        theirs.recover(0);
        assertThat(ours.tryRecover(0, BRIEF)).isFalse();
        theirs.unlock(0);
        assertThat(ours.tryRecover(0, Duration.ZERO)).isTrue();
        assertThat(theirs.tryLock(0, LockType.SHARED, BRIEF)).isFalse();
    }

    @Test
    void soDoesThatOfASharedLock() {
        SharedLock held = theirs.sharedLock(0, 8);
        SharedLock wanted = ours.sharedLock(0, 8);
        held.recover();
        assertThat(CompletableFuture.supplyAsync(() -> wanted.tryRecover(BRIEF)).join())
                .isFalse();
        held.writeLock().unlock();
        assertThat(wanted.tryRecover(Duration.ZERO)).isTrue();
        assertThat(held.readLock().tryLock()).isFalse();
    }
}
