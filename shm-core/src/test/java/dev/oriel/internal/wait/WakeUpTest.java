package dev.oriel.internal.wait;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.testing.Sleepers.assertWakes;
import static dev.oriel.testing.Sleepers.putToSleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Sleepers;
import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A sleeper looks again after each slice, which hides a missing wake-up. Here a slice lasts an hour. */
@SuppressWarnings("serial") // javac distrusts serializable lambdas in a package named internal
class WakeUpTest {
    @Test
    void everyKindOfSleeperIsWoken() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.startPeer()) {
            peer.run(() -> {
                Sleepers.lengthenSlice();
                JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP);
                try (Communicator first = Communicator.open(job, 0, 2, options);
                        Communicator second = Communicator.open(job, 1, 2, options)) {
                    wakeInTurn(Window.open(first, "data", 8, 8), Window.open(second, "data", 8, 8));
                }
            });
        }
    }

    @Test
    void aDeathWakesTheSleepersOfEveryProcess() {
        String job = Suite.newJobName();
        try (Peer first = Suite.startPeer();
                Peer second = Suite.startPeer();
                Peer victim = Suite.startPeer()) {
            victim.run(() ->
                    Window.open(Communicator.open(job, 2, 3), "data", 8, 8).lock(0, EXCLUSIVE));
            List<Peer> survivors = List.of(first, second);
            for (Peer survivor : survivors) {
                int rank = survivors.indexOf(survivor);
                survivor.run(() -> {
                    Sleepers.lengthenSlice();
                    JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP);
                    Window window = Window.open(Communicator.open(job, rank, 3, options), "data", 8, 8);
                    Peer.keep(
                            "sleepers",
                            List.of(
                                    putToSleep("signal", () -> window.awaitSignal(rank, 0, Comparison.NE, 0, 2)),
                                    putToSleep("start", () -> window.start(Group.of(2)))));
                });
            }
            victim.kill();
            for (Peer survivor : survivors) {
                survivor.run(() -> assertThat(Peer.<List<Future<?>>>kept("sleepers"))
                        .allSatisfy(sleeper -> assertThat(sleeper)
                                .failsWithin(Duration.ofSeconds(20))
                                .withThrowableThat()
                                .withCauseInstanceOf(RankFailedException.class)));
            }
        }
    }

    private static void wakeInTurn(Window sleeper, Window waker) {
        assertWakes("barrier", sleeper.communicator()::barrier, waker.communicator()::barrier);
        assertWakes("fence", sleeper::fence, waker::fence);

        assertWakes("start", () -> sleeper.start(Group.of(1)), () -> waker.post(Group.of(0)));
        assertWakes("await", waker::await, sleeper::complete);

        assertWakes(
                "signal", () -> sleeper.awaitSignal(0, 0, Comparison.EQ, 1, 1), () -> waker.signal(0, 0, 1, Op.SUM));

        waker.lock(0, EXCLUSIVE);
        assertWakes("reader", () -> sleeper.lock(0, SHARED), () -> waker.unlock(0));
        assertWakes("writer", () -> waker.lock(0, EXCLUSIVE), () -> sleeper.unlock(0));
        assertWakes("recovery", () -> sleeper.recover(0), () -> waker.abandon(0));
        assertWakes("recovery after a close", () -> waker.recover(0), sleeper::close);

        assertWakes("shrink", sleeper.communicator()::shrink, waker.communicator()::shrink);
    }
}
