package dev.oriel.ipc.chaos;

import dev.oriel.Communicator;
import dev.oriel.RankFailedException;
import dev.oriel.Window;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Messages;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import java.time.Duration;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Sends numbered messages to the next rank, and checks those of the one before. Each side notes its number only after
 * the message, so a restart may repeat the last one. None may be missing, damaged or out of order.
 */
final class Courier implements AutoCloseable {
    private static final int SENT = 0;
    private static final int RECEIVED = 1;

    private final int rank;
    private final Window numbers;
    private final Sender sender;
    private final Receiver receiver;

    Courier(Communicator comm) {
        rank = comm.rank();
        numbers = openNumbers(comm);
        sender = from(rank).openSender(comm);
        receiver = from((rank + Bank.RANKS - 1) % Bank.RANKS).openReceiver(comm);
    }

    private static Window openNumbers(Communicator comm) {
        return Window.open(comm, "numbers", 2 * Long.BYTES, Long.BYTES);
    }

    private static Channel from(int sender) {
        return Channel.oneToOne("from-" + sender, sender, (sender + 1) % Bank.RANKS)
                .withCapacity(Messages.SMALL_RING);
    }

    /** Returns how many messages all ranks have received. */
    static long delivered(Communicator comm) {
        try (Window numbers = openNumbers(comm)) {
            return IntStream.range(0, Bank.RANKS)
                    .mapToLong(rank -> numbers.getLongAcquire(rank, RECEIVED))
                    .sum();
        }
    }

    void doSomething() {
        try {
            for (int i = 0; i < 4; i++) {
                sendIfThereIsRoom();
            }
        } catch (RankFailedException _) {
            // It will be back.
        }
        try {
            receiver.poll(this::check, 16, Duration.ofMillis(5));
        } catch (RankFailedException _) {
            // Likewise.
        }
    }

    private void sendIfThereIsRoom() {
        long number = numbers.getLongAcquire(rank, SENT) + 1;
        MutableDirectBuffer room = sender.tryClaim(Messages.typeOf(number), Messages.lengthOf(number));
        if (room != null) {
            Messages.write(room, number);
            sender.commit();
            numbers.putLongRelease(rank, SENT, number);
        }
    }

    private void check(int type, DirectBuffer buffer, int index, int length) {
        long number = Messages.read(type, buffer, index, length);
        long last = numbers.getLongAcquire(rank, RECEIVED);
        if (number != last && number != last + 1) {
            throw new AssertionError("Message " + number + " has come after " + last);
        }
        numbers.putLongRelease(rank, RECEIVED, number);
    }

    /** The receiver goes first: a handler that fails for want of the numbers would still consume its message. */
    @Override
    public void close() {
        receiver.close();
        sender.close();
        numbers.close();
    }
}
