package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Sleepers;
import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ChannelFanOutTest {
    private static final Channel PRICES = Channel.fanOut("prices", 0).withCapacity(SMALL_RING);

    private final String job = Suite.newJobName();
    private final Communicator zero = Communicator.open(job, 0, 4);
    private final Communicator one = Communicator.open(job, 1, 4);
    private final Communicator two = Communicator.open(job, 2, 4);

    @AfterEach
    void leave() {
        List.of(zero, one, two).forEach(Communicator::close);
    }

    @Test
    void everySubscriberGetsEveryMessage() {
        Suite.runRanks(3, comm -> {
            if (comm.rank() == 0) {
                try (Sender sender = PRICES.openSender(comm)) {
                    comm.barrier();
                    Messages.send(sender, 0, 20_000);
                }
            } else {
                try (Receiver receiver = PRICES.openReceiver(comm)) {
                    comm.barrier();
                    Messages.expect(receiver, 0, 20_000);
                }
            }
        });
    }

    @Test
    void aSubscriberStartsWithTheNextMessageEachTimeThatItJoins() {
        Sender sender = PRICES.openSender(zero);
        Messages.send(sender, 0, 100);
        assertThat(sender.receivers()).isZero();
        Receiver early = PRICES.openReceiver(one);
        Messages.send(sender, 100, 102);
        Receiver late = PRICES.openReceiver(two);
        assertThat(Messages.poll(late)).isEmpty();
        Messages.send(sender, 102, 103);
        assertThat(sender.receivers()).isEqualTo(2);
        assertThat(Messages.poll(late)).containsExactly(102L);
        Messages.expect(early, 100, 101);

        early.close();
        Receiver again = PRICES.openReceiver(one);
        Messages.send(sender, 103, 104);
        assertThat(Messages.poll(again)).containsExactly(103L);
    }

    @Test
    void theSenderWaitsForTheSlowestUntilThatLeaves() {
        Receiver quick = PRICES.openReceiver(one);
        Receiver slow = PRICES.openReceiver(two);
        Sender sender = PRICES.openSender(zero);
        long sent = Messages.fill(sender, 0);
        Messages.expect(quick, 0, sent);
        assertThat(Messages.fill(sender, sent)).isEqualTo(sent);
        Future<Boolean> held = Sleepers.putToSleep("sender", () -> Messages.send(sender, sent, sent + 1));
        slow.close();
        assertThat(held).succeedsWithin(Duration.ofSeconds(20));
        Messages.expect(quick, sent, sent + 1);
    }

    @Test
    void theSenderWaitsForAStoppedSubscriberButNotForADeadOne() {
        String name = job;
        Sender sender = PRICES.openSender(zero);
        try (Peer victim = Suite.startPeer()) {
            victim.run(() -> Peer.keep("prices", PRICES.openReceiver(Communicator.open(name, 3, 4))));
            victim.stop();
            long sent = Messages.fill(sender, 0);
            assertThat(sender.tryClaim(1, 128, Duration.ofMillis(50))).isNull();
            victim.resume();
            victim.run(() -> Messages.expect(Peer.kept("prices"), 0, sent));

            Future<Boolean> held = Sleepers.putToSleep("sender", () -> Messages.send(sender, sent, 1000));
            victim.kill();
            assertThat(held).succeedsWithin(Duration.ofSeconds(20));
        }
    }

    @Test
    void aRestartedSenderStillWaitsForItsSubscribers() {
        String name = job;
        Receiver receiver = PRICES.openReceiver(one);
        zero.close();
        long sent;
        try (Peer victim = Suite.startPeer()) {
            sent = victim.call(() -> Messages.fill(PRICES.openSender(Communicator.open(name, 0, 4)), 0));
        }
        Messages.expect(receiver, 0, sent);
        assertBlames(Group.of(0), "has died", () -> Messages.poll(receiver));
        try (Communicator first = Communicator.open(job, 0, 4)) {
            sent = Messages.fill(PRICES.openSender(first), 500);
        }
        try (Communicator second = Communicator.open(job, 0, 4)) {
            assertThat(Messages.fill(PRICES.openSender(second), sent)).isEqualTo(sent);
            Messages.expect(receiver, 500, sent);
        }
    }

    @Test
    void aSubscriberCannotChangeWhatTheOthersRead() {
        Receiver vandal = PRICES.openReceiver(one);
        Receiver other = PRICES.openReceiver(two);
        Messages.send(PRICES.openSender(zero), 0, 1);
        assertThatThrownBy(() -> vandal.poll((_, buffer, index, _) -> buffer.putLong(index, 9), 1))
                .hasMessageContaining("read-only");
        Messages.expect(other, 0, 1);
    }
}
