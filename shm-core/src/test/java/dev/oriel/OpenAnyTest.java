package dev.oriel;

import static dev.oriel.DatatypeTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.RankStatus.State;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class OpenAnyTest {
    private final String job = Suite.newJobName();

    private static JobOptions labelled(String label) {
        return JobOptions.defaults().withLabel(label);
    }

    @Test
    void takesTheLowestFreeRankAndRefusesAFullJob() {
        try (Communicator one = Communicator.open(job, 1, 3);
                Communicator zero = Communicator.openAny(job, 3)) {
            assertThat(zero.rank()).isZero();
            try (Communicator two = Communicator.openAny(job, 3)) {
                assertThat(two.rank()).isEqualTo(2);
                assertThatThrownBy(() -> Communicator.openAny(job, 3)).hasMessageContaining("All 3 ranks");
            }
            try (Communicator again = Communicator.openAny(job, 3)) {
                assertThat(one.status(again.rank())).isEqualTo(new RankStatus(State.ALIVE, 2, ""));
            }
            assertRefused(ErrorClass.SIZE, () -> Communicator.openAny(job, 4));
        }
    }

    @Test
    void processesThatRaceGetDifferentRanks() {
        String name = job;
        try (Peer first = Suite.startPeer();
                Peer second = Suite.startPeer()) {
            Peer.Task<List<Integer>> takeTwenty = () -> Stream.generate(() -> Communicator.openAny(name, 40))
                    .limit(20)
                    .map(Communicator::rank)
                    .toList();
            Future<List<Integer>> racing = first.submit(takeTwenty);
            assertThat(Stream.concat(second.call(takeTwenty).stream(), first.await(racing).stream()))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, 40).boxed().toList());
        }
    }

    @Test
    void aStatusFollowsARankThroughItsLives() {
        String name = job;
        String label = "pricer \"eu/1\" $HOME é";
        try (Communicator watcher = Communicator.openAny(job, 2);
                Peer peer = Suite.startPeer()) {
            assertThat(watcher.status(1)).isEqualTo(new RankStatus(State.ABSENT, 0, ""));
            peer.run(() -> Communicator.openAny(name, 2, labelled(label)));
            peer.stop();
            assertThat(watcher.status(1)).isEqualTo(new RankStatus(State.ALIVE, 1, label));
            assertRefused(ErrorClass.RANK, () -> Communicator.openAny(job, 2));

            peer.kill();
            assertThat(watcher.status(1)).isEqualTo(new RankStatus(State.DEAD, 1, label));
            Communicator.openAny(job, 2, labelled("short")).close();
            assertThat(watcher.status(1)).isEqualTo(new RankStatus(State.LEFT, 2, "short"));
            assertRefused(ErrorClass.RANK, () -> watcher.status(2));
        }
    }

    @Test
    void refusesLabelsThatAreNotShortText() {
        for (String label : List.of("two\nlines", "x".repeat(73), "\uD800")) {
            assertRefused(ErrorClass.ARG, () -> labelled(label));
        }
    }
}
