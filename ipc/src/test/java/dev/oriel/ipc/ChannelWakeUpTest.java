package dev.oriel.ipc;

import static dev.oriel.testing.Sleepers.assertWakes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.WaitPolicy;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.ChannelWindow;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Sleepers;
import dev.oriel.testing.Suite;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** A channel wakes sleepers without a fence. Here a slice of sleep lasts an hour, so that a lost wake-up shows. */
class ChannelWakeUpTest {
    private static Communicator enter(String job, int rank) throws ReflectiveOperationException {
        Sleepers.lengthenSlice();
        return Communicator.open(job, rank, 2, JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP));
    }

    @Test
    void aCommitWakesTheReceiverAndRoomWakesTheSender() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.startPeer()) {
            peer.run(() -> {
                Communicator zero = enter(job, 0);
                Communicator one = enter(job, 1);
                Receiver subscriber = Channel.oneToMany("many", 0).openReceiver(one);
                Sender publisher = Channel.oneToMany("many", 0).openSender(zero);
                assertWakes(
                        "subscriber", () -> Messages.expect(subscriber, 0, 1), () -> Messages.send(publisher, 0, 1));

                Channel channel = Channel.oneToOne("one", 0, 1).withCapacity(Messages.SMALL_RING);
                Receiver receiver = channel.openReceiver(one);
                Sender sender = channel.openSender(zero);
                assertWakes("receiver", () -> Messages.expect(receiver, 0, 1), () -> Messages.send(sender, 0, 1));
                long unsent = Messages.fill(sender, 1);
                assertWakes(
                        "sender",
                        () -> Messages.send(sender, unsent, unsent + 1),
                        () -> Messages.expect(receiver, 1, unsent));
            });
        }
    }

    /** The condition stands for a waker that found the bell unarmed while its own store was still in its buffer. */
    @Test
    void aSleeperSeesAStoreThatArrivesJustAfterItHasArmedTheBell() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.startPeer()) {
            peer.run(() -> {
                Attachment window = ChannelWindow.open(enter(job, 0), "bell", Long.BYTES, 0, List.of())
                        .attachment();
                long bell = window.memory().address();
                long[] armedAt = {0};
                BooleanSupplier hasArrived = () -> {
                    boolean seenArmed = armedAt[0] != 0;
                    if (!seenArmed && Memory.getLongAcquire(bell) != 0) {
                        armedAt[0] = System.nanoTime();
                    }
                    return seenArmed && System.nanoTime() - armedAt[0] > 1_500;
                };
                for (int round = 0; round < 5_000; round++) { // until it is compiled, a look alone takes that long
                    Memory.putLong(bell, 0);
                    armedAt[0] = 0;
                    assertThat(window.await(
                                    WaitKind.RECEIVE, hasArrived, bell, Attachment.Awaited.NOBODY, Wait.FOREVER))
                            .isTrue();
                }
            });
        }
    }
}
