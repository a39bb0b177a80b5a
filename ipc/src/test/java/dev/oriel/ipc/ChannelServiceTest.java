package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static dev.oriel.ipc.Messages.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What long-running services need of channels, in a job most of whose ranks never come. */
@Timeout(60)
class ChannelServiceTest {
    private static final int RANKS = 256;
    private static final Channel PAIR = Channel.oneToOne("pair", 0, 1).withCapacity(SMALL_RING);

    private final String job = Suite.newJobName();
    private final Communicator zero = Communicator.open(job, 0, RANKS);
    private final Communicator one = Communicator.open(job, 1, RANKS);

    @AfterEach
    void leave() {
        zero.close();
        one.close();
    }

    private static Channel toRankTwo(String kind) {
        Channel channel = switch (kind) {
            case "oneToOne" -> Channel.oneToOne(kind, 0, 2);
            case "manyToOne" -> Channel.manyToOne(kind, Group.of(0, 1), 2);
            case "oneToMany" -> Channel.oneToMany(kind, 0);
            default -> Channel.fanOut(kind, 0);
        };
        return channel.withCapacity(SMALL_RING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"oneToOne", "manyToOne", "oneToMany"})
    void aMessageThatHasKilledItsReceiverIsMarkedAndKeepsItsPosition(String kind) {
        String name = job;
        Messages.send(toRankTwo(kind).openSender(zero), 0, 4);
        int fatalPosition;
        try (Peer victim = Suite.startPeer()) {
            victim.submitAction(() -> {
                Receiver receiver = toRankTwo(kind).openReceiver(Communicator.open(name, 2, RANKS));
                Messages.expect(receiver, 0, 1);
                receiver.receive((_, _, _, _) -> Runtime.getRuntime().halt((int) receiver.position()), 1);
            });
            fatalPosition = victim.awaitExit();
        }
        try (Communicator two = Communicator.open(job, 2, RANKS)) {
            Receiver receiver = toRankTwo(kind).openReceiver(two);
            List<Boolean> marks = new ArrayList<>();
            List<Long> positions = new ArrayList<>();
            receiver.poll(
                    (_, _, _, _) -> {
                        marks.add(receiver.isRedelivery());
                        positions.add(receiver.position());
                    },
                    9);
            assertThat(marks).containsExactly(true, false, false);
            assertThat(positions).startsWith((long) fatalPosition).isSorted().doesNotHaveDuplicates();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"oneToOne", "manyToOne", "oneToMany", "fanOut"})
    void positionsGrowAcrossWrapsAndRestartsOfTheSender(String kind) {
        try (Communicator two = Communicator.open(job, 2, RANKS)) {
            Receiver receiver = toRankTwo(kind).openReceiver(two);
            List<Long> positions = new ArrayList<>();
            for (long number = 0; number < 200; number += 5) {
                try (Sender sender = toRankTwo(kind).openSender(zero)) {
                    Messages.send(sender, number, number + 5);
                }
                receiver.poll((_, _, _, _) -> positions.add(receiver.isRedelivery() ? -1 : receiver.position()), 9);
            }
            assertThat(positions)
                    .hasSize(200)
                    .isSorted()
                    .doesNotHaveDuplicates()
                    .doesNotContain(-1L);
            assertRefused(ErrorClass.RMA_SYNC, "inside its handler", receiver::position);
        }
    }

    @Test
    void aLateReceiverOfOneToManyStartsAtTheFirstMessageIfThatIsStillThere() {
        Channel channel = toRankTwo("oneToMany");
        Sender sender = channel.openSender(zero);
        Messages.send(sender, 0, 3);
        assertThat(Messages.poll(channel.openReceiver(one))).containsExactly(0L, 1L, 2L);
        Messages.send(sender, 3, 100);
        try (Communicator two = Communicator.open(job, 2, RANKS)) {
            assertThat(Messages.poll(channel.openReceiver(two))).containsExactly(99L);
        }
    }

    @Test
    void absentSendersTakeNoRing() throws IOException {
        Channel channel =
                Channel.manyToOne("orders", Group.of(IntStream.range(1, RANKS).toArray()), 0);
        long before = Suite.backedBytes(job);
        Receiver receiver = channel.openReceiver(zero);
        assertThat(Messages.poll(receiver)).isEmpty();
        Messages.send(channel.openSender(one), 0, 3);
        Messages.expect(receiver, 0, 3);
        assertThat(Suite.backedBytes(job) - before).isLessThan((1 << 20) + RANKS * 2 * 4096);
    }

    @Test
    void aRemovedChannelServesItsOpenEndsAndItsNameTakesAnotherDescription() {
        Sender sender = PAIR.openSender(zero);
        Receiver receiver = PAIR.openReceiver(one);
        Channel larger = PAIR.withCapacity(4096);
        assertRefused(ErrorClass.INFO, "equal description", () -> larger.openSender(zero));
        assertThat(larger.remove(zero)).isTrue();
        assertThat(sender.isRemoved() && receiver.isRemoved()).isTrue();

        Messages.send(sender, 0, 2);
        Messages.send(larger.openSender(zero), 10, 11);
        assertThat(Messages.poll(larger.openReceiver(one))).containsExactly(10L);
        sender.close();
        Messages.expect(receiver, 0, 2);
        for (int again = 0; again < 2; again++) {
            assertBlames(Group.of(0), "removed", () -> Messages.expect(receiver, 2, 3));
        }
    }

    @Test
    void aSenderDoesNotWaitForAReceiverThatTheRemovalHasShutOut() {
        Sender sender = toRankTwo("oneToOne").openSender(zero);
        toRankTwo("oneToOne").remove(one);
        assertBlames(Group.of(2), "removed", () -> Messages.send(sender, 0, 100));
    }

    @Test
    void sendsARangeOfAnAgronaBuffer() {
        Sender sender = PAIR.openSender(zero);
        MutableDirectBuffer source = Agrona.buffer(Window.openSingle(zero, "source", 64, 1), 0, 0, 64);
        source.putLong(13, 0);
        source.putLong(5, -1);
        sender.send(Messages.typeOf(0), source, 13, Long.BYTES);
        assertRefused(ErrorClass.BUFFER, "outside", () -> sender.send(1, source, 60, Long.BYTES));
        assertRefused(ErrorClass.BUFFER, "outside", () -> sender.trySend(1, source, -1, Long.BYTES));
        assertRefused(ErrorClass.SIZE, "-1 bytes", () -> sender.trySend(1, source, 0, -1));
        assertThat(Messages.poll(PAIR.openReceiver(one))).containsExactly(0L);
    }
}
