package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.RankStatus;
import dev.oriel.Window;
import dev.oriel.ipc.Snapshot.Backlog;
import dev.oriel.ipc.Snapshot.CounterValue;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SnapshotTest {
    private final String job = Suite.newJobName();

    @AutoClose
    private final Communicator zero = Communicator.open(job, 0, 4);

    @AutoClose
    private final Communicator one = Communicator.open(job, 1, 4);

    @Test
    void theBacklogOfEveryKindOfChannelIsWhatIsSentAndUnread() {
        Random random = new Random(1);
        for (Channel channel :
                List.of(Channel.oneToOne("a", 0, 1), Channel.oneToMany("b", 0), Channel.fanOut("c", 0))) {
            try (Receiver receiver = channel.withCapacity(16 << 10).openReceiver(one);
                    Sender sender = channel.withCapacity(16 << 10).openSender(zero)) {
                long sent = 0;
                long read = 0;
                for (int round = 0; round < 100; round++) {
                    Messages.send(sender, sent, sent += random.nextInt(100 - (int) (sent - read)));
                    read += receiver.poll((_, _, _, _) -> {}, 1 + random.nextInt(80));
                    Backlog backlog = Snapshot.of(job).backlogs().getFirst();
                    assertThat(backlog.messages()).as(channel.toString()).isEqualTo(sent - read);
                    assertThat(backlog.bytes()).isBetween(16 * (sent - read), 160 * (sent - read + 1));
                    assertThat(backlog.position()).isGreaterThanOrEqualTo(16 * read);
                }
            }
            channel.remove(zero);
        }
    }

    @Test
    void itNamesChannelsSessionsAndMapsAndTakesNoMemory() throws IOException {
        Messages.send(Channel.manyToOne("orders", Group.of(0, 2), 1).openSender(zero), 0, 3);
        Messages.send(Client.connect(one, "gateway").sender(), 0, 40);
        SharedMap.open(zero, "prices").asMap(Codec.LONG, Codec.LONG).putAll(Map.of(1L, 1L, 2L, 2L));
        Window.open(zero, "plain", 8, 1);
        long backed = Suite.backedBytes(job);

        Snapshot snapshot = Snapshot.of(job);

        assertThat(snapshot.channels()).containsExactly("orders");
        assertThat(snapshot.servers()).containsExactly("gateway");
        assertThat(snapshot.mapSizes()).isEqualTo(Map.of("prices", 2L));
        assertThat(snapshot.backlogs())
                .extracting(Backlog::name, Backlog::sender, Backlog::receiver, Backlog::messages)
                .containsExactly(
                        tuple("gateway", 1, Backlog.NO_RANK, 40L),
                        tuple("gateway", Backlog.NO_RANK, 1, 0L),
                        tuple("orders", 0, 1, 3L),
                        tuple("orders", 2, 1, 0L));
        assertThat(Suite.backedBytes(job)).isEqualTo(backed);
        assertRefused(ErrorClass.COMM, "no job", () -> Snapshot.of("no such job"));
    }

    @Test
    void aChannelOfTheFirstReleaseShowsOnceAnEndHasOpenedIt() throws IOException, InterruptedException {
        String stored = StoredJobs.unpack(Path.of("src/test/stored/v1/market.oriel"));
        try (Communicator comm = Communicator.open(stored, 1, 3)) {
            Channel.oneToOne("one-to-one", 0, 1)
                    .withCapacity(Messages.SMALL_RING)
                    .openReceiver(comm);
            assertThat(Snapshot.of(stored).backlogs())
                    .extracting(Backlog::messages)
                    .containsExactly(7L);
        }
    }

    @Test
    void itTellsARanksLabelAndWhetherItIsStopped() {
        String name = job;
        try (Peer peer = Suite.startPeer()) {
            peer.run(() -> Peer.keep(
                    "comm", Communicator.open(name, 2, 4, JobOptions.defaults().withLabel("pricer"))));
            assertThat(Snapshot.of(job).ranks()).noneMatch(Snapshot.Rank::stopped);
            peer.stop();
            assertThat(Snapshot.of(job).ranks())
                    .filteredOn(Snapshot.Rank::stopped)
                    .extracting(Snapshot.Rank::status)
                    .containsExactly(new RankStatus(RankStatus.State.ALIVE, 1, "pricer"));
        }
    }

    @Test
    void aCounterBelongsToItsRankAndOutlivesTheProcess() {
        String name = job;
        Counter.open(zero, "fills/s \"é\"").set(-5);
        for (int start = 0; start < 2; start++) {
            try (Peer peer = Suite.startPeer()) {
                peer.run(() -> Counter.open(Communicator.open(name, 3, 4), "fills/s \"é\"")
                        .add(21));
            }
        }
        assertThat(Snapshot.of(job).counters())
                .containsExactly(new CounterValue("fills/s \"é\"", 0, -5), new CounterValue("fills/s \"é\"", 3, 42));
    }

    @Test
    void aCounterAllocatesNothingAndRefusesMisuse() throws Throwable {
        Counter counter = Counter.open(zero, "0");
        Allocation.assertNone(() -> counter.add(1));
        assertThat(counter.get()).isPositive();
        counter.close();
        assertRefused(ErrorClass.WIN, "counter is closed", () -> counter.add(1));
        assertRefused(ErrorClass.ARG, "empty", () -> Counter.open(zero, ""));
        assertRefused(ErrorClass.ARG, "control character", () -> Counter.open(zero, "a\nb"));
        for (int number = 1; number < CounterLayout.SLOTS_PER_RANK; number++) {
            Counter.open(zero, Integer.toString(number)).close();
        }
        assertRefused(ErrorClass.NO_MEM, "1024 counters", () -> Counter.open(zero, "one more"));
        assertThat(Counter.open(zero, "0").get()).isPositive();
    }
}
