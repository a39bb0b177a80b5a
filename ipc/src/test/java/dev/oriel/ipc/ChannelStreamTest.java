package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.junit.RankTest;

/** Streams between running processes, through rings so small that they wrap and fill all the time. */
class ChannelStreamTest {
    private static final int COUNT = 20_000;

    @RankTest(ranks = 3)
    void deliversEverySendersMessagesWholeAndInOrder(Communicator comm) {
        Channel channel = Channel.manyToOne("many", Group.of(2, 0), 1).withCapacity(SMALL_RING);
        if (comm.rank() != 1) {
            try (Sender sender = channel.openSender(comm)) {
                Messages.send(sender, 0, COUNT);
            }
            return;
        }
        try (Receiver receiver = channel.openReceiver(comm)) {
            long[] next = new long[comm.size()];
            while (next[0] + next[2] < 2 * COUNT) {
                receiver.receive(
                        (type, buffer, index, length) -> assertThat(Messages.read(type, buffer, index, length))
                                .isEqualTo(next[receiver.source()]++),
                        5);
            }
            assertThat(next).containsExactly(COUNT, 0, COUNT);
            Messages.assertBlames(Group.of(0, 2), "every sender has left", () -> Messages.expect(receiver, 0, 1));
        }
    }

    @RankTest(ranks = 3)
    void subscribersThatRaceTheSenderSeeNoTornMessageAndAccountForEveryOne(Communicator comm) {
        int count = 20 * COUNT;
        Channel channel = Channel.oneToMany("ticks", 0).withCapacity(SMALL_RING);
        if (comm.rank() == 0) {
            try (Sender sender = channel.openSender(comm)) {
                comm.barrier();
                Messages.send(sender, 0, count);
            }
            return;
        }
        try (Receiver receiver = channel.openReceiver(comm)) {
            comm.barrier();
            long[] seen = {0};
            while (seen[0] + receiver.missed() < count) {
                receiver.receive(
                        (type, buffer, index, length) -> assertThat(Messages.read(type, buffer, index, length))
                                .isEqualTo(seen[0]++ + receiver.missed()),
                        16);
            }
            assertThat(seen[0] + receiver.missed()).isEqualTo(count);
        }
    }
}
