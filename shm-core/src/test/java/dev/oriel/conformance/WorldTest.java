package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.junit.Peer;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import dev.oriel.testing.Suite;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WorldTest {
    /** A rank that asks for the world again and again, and frees only some of its windows. */
    static final class Forgetful {
        private Forgetful() {}

        public static void main(String[] arguments) {
            Communicator first = Communicator.world();
            Window kept = Window.allocate(first, 8, 8);
            try (Communicator second = Communicator.world()) {
                assertThat(second.jobName()).isEqualTo(first.jobName());
                assertThat((second.rank() == 0 ? first : second).allGatherLong(second.rank()))
                        .containsExactly(0, 1);
                Window.allocateShared(second, 8, 8).free();
                Window.allocateShared(second, 8, 8);
            }
            if (first.rank() == 0) {
                System.gc();
            }
            EpochKind.FENCE.run(kept, others(first), others(first), target -> kept.putLong(target, 0, 1));
            assertThat(longsOf(kept.local())).containsExactly(1);
            kept.free();
            Communicator.world().barrier();
        }
    }

    @Test
    void everyCallMeansTheSameJobAndAForgottenWindowDoesNotHoldUpItsEnd() {
        try (RunningJob job = Launcher.of(Forgetful.class.getName())
                .environment("ORIEL_DIR", Suite.directory().toString())
                .timeout(Duration.ofSeconds(60), _ -> {})
                .start(2)) {
            assertThat(job.await()).isZero();
            assertThat(JobFolder.of(Suite.directory(), job.name()).jobFile().getParent())
                    .doesNotExist();
        }
    }

    @Test
    void aloneItIsAJobOfOneThatCanBeLeftAndEnteredAgain() {
        try (Peer peer = Suite.startPeer()) {
            peer.run(() -> {
                for (int round = 0; round < 2; round++) {
                    Communicator world = Communicator.world();
                    Communicator.world().close();
                    assertThat(world.allGatherLong(5)).containsExactly(5);
                    world.close();
                    refused(ErrorClass.COMM, world::barrier);
                }
            });
        }
    }
}
