package dev.oriel.internal.wait;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.testing.Peer;
import dev.oriel.testing.Sandbox;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A sleeper looks again after each slice, which hides a missing wake-up. Here a slice lasts an hour. */
@SuppressWarnings("serial") // javac distrusts serializable lambdas in a package named internal
class WakeUpTest {
    @Test
    void everyKindOfSleeperIsWoken() {
        String job = Sandbox.newJobName();
        try (Peer peer = Peer.start()) {
            peer.run(() -> {
                Memory.putLong(Wait.SLICE, Duration.ofHours(1).toSeconds());
                JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP);
                try (Communicator first = Communicator.open(job, 0, 2, options);
                        Communicator second = Communicator.open(job, 1, 2, options)) {
                    wakeInTurn(Window.open(first, "data", 8, 8), Window.open(second, "data", 8, 8));
                }
            });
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

    private static void assertWakes(String name, Runnable sleep, Runnable wake) {
        FutureTask<Boolean> sleeping = new FutureTask<>(sleep, true);
        Thread thread = Thread.ofPlatform().daemon().start(sleeping);
        while (!isAsleep(thread)) {
            assertThat(sleeping).as("%s did not wait", name).isNotDone();
            LockSupport.parkNanos(1_000_000);
        }
        wake.run();
        assertThat(sleeping).as(name).succeedsWithin(Duration.ofSeconds(20));
    }

    private static boolean isAsleep(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(Futex.class.getName()));
    }
}
