package dev.oriel.ipc;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.ChannelWindow;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiFunction;

/**
 * Describes a channel: its name, who sends, who receives, and how much it holds. Immutable. Every rank opens its own
 * end from an equal description, at any time and with no other rank present.
 *
 * {@snippet :
 * Channel orders = Channel.oneToOne("orders", 0, 1);
 * try (Sender sender = orders.openSender(comm)) {         // on rank 0
 *     sender.claim(1, Long.BYTES).putLong(0, 42);
 *     sender.commit();
 * }
 * try (Receiver receiver = orders.openReceiver(comm)) {   // on rank 1
 *     receiver.receive((type, buffer, index, length) -> IO.println(buffer.getLong(index)), 1);
 * }
 * }
 *
 * <p>A channel lies in the job's window of the same name, and lasts as long as the job. A rank that opens its end
 * again, after a close or a restart, goes on where it had stopped.
 */
public final class Channel {
    private static final int DEFAULT_CAPACITY = 1 << 20;
    private static final int MIN_CAPACITY = 1 << 10;
    private static final int MAX_CAPACITY = 1 << 30;
    private static final int EVERY_RANK = -1;

    private final String name;
    private final int[] senders;
    private final int receiver;
    private final int capacity;

    private Channel(String name, int[] senders, int receiver, int capacity) {
        this.name = Objects.requireNonNull(name, "name");
        this.senders = senders;
        this.receiver = receiver;
        this.capacity = capacity;
    }

    /**
     * Describes a channel from one rank to another. It loses nothing: a full one holds the sender back.
     *
     * @throws RmaException of class {@code RANK} if a rank is negative, or the two are the same
     */
    public static Channel oneToOne(String name, int sender, int receiver) {
        return manyToOne(name, Group.of(checkRank(sender)), receiver);
    }

    /**
     * Describes a channel from several ranks to one. It loses nothing, and each sender has a ring to itself, so none
     * can hold up another. One sender's messages arrive in order; different senders' have no order.
     *
     * @throws RmaException of class {@code GROUP} if there is no sender, {@code RANK} if the receiver is negative or
     *     among the senders
     */
    public static Channel manyToOne(String name, Group senders, int receiver) {
        if (senders.size() == 0) {
            throw new RmaException(ErrorClass.GROUP, "Channel \"" + name + "\" needs at least one sender");
        }
        if (senders.contains(checkRank(receiver))) {
            throw new RmaException(
                    ErrorClass.RANK, "Rank " + receiver + " cannot be at both ends of channel \"" + name + "\"");
        }
        int[] ranks = senders.toArray();
        Arrays.sort(ranks);
        return new Channel(name, ranks, receiver, DEFAULT_CAPACITY);
    }

    /**
     * Describes a channel from one rank to any others that open it. The sender never waits: a receiver that falls a
     * whole ring behind skips to the latest message, and is told how many it has {@linkplain Receiver#missed missed}.
     *
     * @throws RmaException of class {@code RANK} if the sender is negative
     */
    public static Channel oneToMany(String name, int sender) {
        return new Channel(name, new int[] {checkRank(sender)}, EVERY_RANK, DEFAULT_CAPACITY);
    }

    private static int checkRank(int rank) {
        if (rank < 0) {
            throw new RmaException(ErrorClass.RANK, "Rank " + rank + " is negative");
        }
        return rank;
    }

    /**
     * Returns a description with that many bytes in each sender's ring; the default is 1 MiB. A message takes up its
     * length rounded up to 8, and 8 bytes more, or 16 from one to many.
     *
     * @throws RmaException of class {@code SIZE} unless it is a power of two from 1 KiB to 1 GiB
     */
    public Channel withCapacity(long bytes) {
        if (bytes < MIN_CAPACITY || bytes > MAX_CAPACITY || Long.bitCount(bytes) != 1) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "A channel's capacity must be a power of two from " + MIN_CAPACITY + " to " + MAX_CAPACITY
                            + " bytes, not " + bytes);
        }
        return new Channel(name, senders, receiver, (int) bytes);
    }

    /** Returns the most bytes that one message may have: an eighth of the capacity. */
    public int maxMessageLength() {
        return ChannelLayout.maxMessageLength(capacity);
    }

    /**
     * Opens the calling rank's sending end, and creates the channel if need be. Not collective; waits for no peer.
     *
     * @param comm the job's own communicator
     * @throws RmaException of class {@code RANK} if this rank is no sender or the job lacks a rank of the channel,
     *     {@code INFO} if the name stands for something else, {@code WIN} if this rank has it open; and as {@link
     *     dev.oriel.Window#open(Communicator, String, long, int) Window.open} does
     */
    public Sender openSender(Communicator comm) {
        int ring = Arrays.binarySearch(senders, comm.rank());
        if (ring < 0) {
            throw reported(comm, notAnEnd(comm, "sender"));
        }
        return open(comm, (window, layout) -> {
            Ring.Writer writer =
                    isBroadcast() ? new BroadcastWriter(window, layout) : new QueueWriter(window, layout, ring);
            return new Sender(this, writer, receiver);
        });
    }

    /**
     * Opens the calling rank's receiving end, and creates the channel if need be. Not collective; waits for no peer.
     *
     * @param comm the job's own communicator
     * @throws RmaException as {@link #openSender} does, with class {@code RANK} if this rank is no receiver
     */
    public Receiver openReceiver(Communicator comm) {
        if (isBroadcast() ? comm.rank() == senders[0] : comm.rank() != receiver) {
            throw reported(comm, notAnEnd(comm, "receiver"));
        }
        return open(comm, (window, layout) -> {
            Ring.Reader[] readers = new Ring.Reader[senders.length];
            for (int ring = 0; ring < readers.length; ring++) {
                readers[ring] = isBroadcast()
                        ? new BroadcastReader(window, layout, comm.rank())
                        : new QueueReader(window, layout, ring);
            }
            return new Receiver(this, readers, senders);
        });
    }

    private boolean isBroadcast() {
        return receiver == EVERY_RANK;
    }

    private ChannelLayout layout(Communicator comm) {
        int highest = Math.max(receiver, senders[senders.length - 1]);
        if (highest >= comm.size()) {
            throw new RmaException(
                    ErrorClass.RANK, "A job of " + comm.size() + " ranks has no rank " + highest + " for " + this);
        }
        return new ChannelLayout(capacity, senders.length, isBroadcast() ? comm.size() : 0);
    }

    private RmaException notAnEnd(Communicator comm, String end) {
        return new RmaException(ErrorClass.RANK, "Rank " + comm.rank() + " is not a " + end + " of " + this);
    }

    private static RmaException reported(Communicator comm, RmaException error) {
        comm.errorHandler().handle(comm, null, error);
        return error;
    }

    private <T> T open(Communicator comm, BiFunction<ChannelWindow, ChannelLayout, T> end) {
        try {
            ChannelLayout layout = layout(comm);
            ChannelWindow window = openWindow(comm, layout);
            try (Guard _ = window.lifetime().enter()) {
                return end.apply(window, layout);
            } catch (RuntimeException | Error e) {
                window.lifetime().close();
                throw e;
            }
        } catch (RmaException e) {
            throw reported(comm, e);
        }
    }

    private ChannelWindow openWindow(Communicator comm, ChannelLayout layout) {
        try {
            return new ChannelWindow(comm, name, layout.bytes(), schema());
        } catch (RmaException e) {
            if (e.errorClass() != ErrorClass.INFO) {
                throw e;
            }
            throw new RmaException(
                    ErrorClass.INFO,
                    "Cannot open " + this + ": the name stands for a window, or for a channel with other ranks,"
                            + " another capacity or another version of Oriel",
                    e);
        }
    }

    /** Digests all that the ends must agree on. */
    private long schema() {
        long digest = mix(mix(mix(0, ChannelLayout.VERSION), capacity), receiver);
        for (int sender : senders) {
            digest = mix(digest, sender);
        }
        return digest >>> 1;
    }

    private static long mix(long digest, int value) {
        return Long.rotateLeft((digest + value + 1) * 0x9e37_79b9_7f4a_7c15L, 29);
    }

    /** Returns the description in words. */
    @Override
    public String toString() {
        return "channel \"" + name + "\" (from " + Arrays.toString(senders) + " to "
                + (isBroadcast() ? "every other rank" : String.valueOf(receiver)) + ", capacity " + capacity + ")";
    }
}
