package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Rank 0 is a process that gets killed or stopped. Ranks 1 and 2 live in this JVM. */
@Timeout(60)
class ChannelFailureTest {
    private static final Channel FAN_IN = fanIn("in");
    private static final Channel FAN_OUT = Channel.oneToMany("out", 0).withCapacity(SMALL_RING);
    private static final Channel BACK = Channel.oneToOne("back", 1, 0).withCapacity(SMALL_RING);

    private final String job = Suite.newJobName();
    private final Communicator one = Communicator.open(job, 1, 3);
    private final Communicator two = Communicator.open(job, 2, 3);

    @AfterEach
    void leave() {
        one.close();
        two.close();
    }

    private static Channel fanIn(String name) {
        return Channel.manyToOne(name, Group.of(0, 2), 1).withCapacity(SMALL_RING);
    }

    private Peer startRankZero() {
        String name = job;
        Peer peer = Suite.startPeer();
        peer.run(() -> Peer.keep("comm", Communicator.open(name, 0, 3)));
        return peer;
    }

    private static Communicator zero() {
        return Peer.kept("comm");
    }

    /** A claim after each number of messages up to two laps: with the ring empty, nearly full and at the wrap. */
    @Test
    void aSenderKilledInMidWriteBlocksNobodyAndItsSuccessorResumes() {
        int cases = 20;
        int unread = 5;
        Receiver[] receivers = new Receiver[cases];
        try (Peer victim = startRankZero()) {
            for (int i = 0; i < cases; i++) {
                int sent = i;
                int read = Math.max(0, sent - unread);
                receivers[i] = fanIn("in" + i).openReceiver(one);
                Future<?> claimed = victim.submitAction(() -> {
                    Sender sender = fanIn("in" + sent).openSender(zero());
                    Messages.send(sender, 0, sent);
                    sender.claim(1, 120).setMemory(0, 120, (byte) 1);
                });
                Messages.expect(receivers[i], 0, read);
                victim.await(claimed);
            }
        }
        for (int sent = 0; sent < cases; sent++) {
            Receiver receiver = receivers[sent];
            Messages.expect(receiver, Math.max(0, sent - unread), sent);
            assertBlames(Group.of(0), "has died", () -> Messages.poll(receiver));
            Messages.expect(receiver, 500, Messages.fill(fanIn("in" + sent).openSender(two), 500));
        }
        try (Communicator successor = Communicator.open(job, 0, 3)) {
            for (int sent = 0; sent < cases; sent++) {
                Messages.expect(
                        receivers[sent], sent, Messages.fill(fanIn("in" + sent).openSender(successor), sent));
                assertThat(Messages.poll(receivers[sent])).isEmpty();
            }
        }
    }

    @Test
    void aSenderKilledAtFullSpeedLeavesAnUnbrokenStream() {
        Receiver receiver = FAN_IN.openReceiver(one);
        try (Peer victim = startRankZero()) {
            victim.submitAction(() -> Messages.send(FAN_IN.openSender(zero()), 0, Long.MAX_VALUE));
            Messages.expect(receiver, 0, 2000);
        }
        assertBlames(Group.of(0), "has died", () -> Messages.expect(receiver, 2000, 1_000_000));
    }

    @Test
    void aSenderStoppedBetweenClaimAndCommitKeepsItsClaim() {
        Receiver receiver = FAN_IN.openReceiver(one);
        Sender other = FAN_IN.openSender(two);
        try (Peer sleeper = startRankZero()) {
            sleeper.run(() -> {
                Sender sender = Peer.keep("sender", FAN_IN.openSender(zero()));
                Peer.keep("room", sender.claim(Messages.typeOf(9999), Messages.lengthOf(9999)));
            });
            sleeper.stop();
            long sent = 0;
            for (int lap = 0; lap < 5; lap++) {
                long from = sent;
                sent = Messages.fill(other, from);
                Messages.expect(receiver, from, sent);
            }
            assertThat(receiver.poll((_, _, _, _) -> {}, 1, Duration.ofMillis(50)))
                    .isZero();
            long pending = Messages.fill(other, sent);
            sleeper.resume();
            sleeper.run(() -> {
                Messages.write(Peer.<MutableDirectBuffer>kept("room"), 9999);
                Peer.<Sender>kept("sender").commit();
            });
            assertThat(Messages.poll(receiver))
                    .hasSize((int) (pending - sent) + 1)
                    .contains(9999L, sent, pending - 1);
        }
    }

    @Test
    void aDeathIsReportedWhileAnotherSenderStaysBusyEvenIfTheDeadOneNeverOpened() {
        Receiver receiver = FAN_IN.openReceiver(one);
        Messages.fill(FAN_IN.openSender(two), 0);
        startRankZero().kill();
        assertBlames(Group.of(0), "has died", () -> {
            receiver.poll((_, _, _, _) -> {}, 1);
            receiver.poll((_, _, _, _) -> {}, 1);
        });
        assertThat(Messages.poll(receiver)).isNotEmpty();
    }

    @Test
    void aReceiverThatDiesInAHandlerFailsTheBlockedSenderAndGetsThatMessageAgain() {
        Sender sender = BACK.openSender(one);
        long sent = Messages.fill(sender, 0);
        try (Peer victim = startRankZero()) {
            victim.submit(() -> BACK.openReceiver(zero())
                    .receive(
                            (_, buffer, index, _) -> {
                                if (buffer.getLong(index) == 3) {
                                    Runtime.getRuntime().halt(1);
                                }
                            },
                            100));
            assertBlames(Group.of(0), "has died", () -> sender.claim(1, 128));
        }
        assertThat(sender.tryClaim(1, 128)).isNull();
        try (Communicator successor = Communicator.open(job, 0, 3)) {
            Receiver receiver = BACK.openReceiver(successor);
            Messages.expect(receiver, 3, sent);
            Messages.expect(receiver, sent, Messages.fill(sender, sent));
        }
    }

    @Test
    void everySubscriberLearnsOfTheSendersDeathAndItsSuccessorKeepsTheCount() {
        List<Receiver> subscribers = List.of(FAN_OUT.openReceiver(one), FAN_OUT.openReceiver(two));
        try (Peer victim = startRankZero()) {
            victim.run(() -> {
                Sender sender = FAN_OUT.openSender(zero());
                Messages.send(sender, 0, 50);
                sender.claim(1, 128).setMemory(0, 128, (byte) 1);
            });
        }
        for (Receiver subscriber : subscribers) {
            Messages.expect(subscriber, 49, 50);
            assertBlames(Group.of(0), "has died", () -> Messages.expect(subscriber, 50, 51));
        }
        try (Communicator successor = Communicator.open(job, 0, 3)) {
            Messages.send(FAN_OUT.openSender(successor), 50, 53);
        }
        for (Receiver subscriber : subscribers) {
            Messages.expect(subscriber, 50, 53);
            assertThat(subscriber.missed()).isEqualTo(49);
        }
    }
}
