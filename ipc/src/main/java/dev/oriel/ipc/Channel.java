package dev.oriel.ipc;

import static dev.oriel.ipc.ChannelDescription.FAN_OUT;
import static dev.oriel.ipc.ChannelDescription.ONE_TO_MANY;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.ChannelWindow;
import dev.oriel.internal.window.NamedRequest.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
 * <p>A channel lies in the job's window of the same name, and lasts until it is removed or the job ends. A rank that
 * opens its end again, after a close or a restart, goes on where it had stopped.
 */
public final class Channel {
    private static final int DEFAULT_CAPACITY = 1 << 20;

    private static final int MAX_CAPACITY = 1 << 30;

    private static final int NO_RING = -1;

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
     * <p>A rank that opens it for the first time starts at the channel's first message if that is still in the ring,
     * and otherwise at the latest. One that has had it open before goes on from where that rank stopped.
     *
     * @throws RmaException of class {@code RANK} if the sender is negative
     */
    public static Channel oneToMany(String name, int sender) {
        return new Channel(name, new int[] {checkRank(sender)}, ONE_TO_MANY, DEFAULT_CAPACITY);
    }

    /**
     * Describes a channel from one rank to any others that open it, which loses nothing. The sender waits for the
     * slowest subscriber, also one that is stopped, but never for one that has closed or died. All read the same bytes
     * in place, so their buffers are read-only.
     *
     * <p>A subscriber starts with the first message that is claimed or sent after it has opened its end, also if its
     * rank has been a subscriber before. A message that is sent while there is no subscriber reaches nobody; see {@link
     * Sender#receivers}.
     *
     * @throws RmaException of class {@code RANK} if the sender is negative
     */
    public static Channel fanOut(String name, int sender) {
        return new Channel(name, new int[] {checkRank(sender)}, FAN_OUT, DEFAULT_CAPACITY);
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
        return new Channel(name, senders, receiver, RingLayout.checkCapacity(bytes, MAX_CAPACITY));
    }

    /** Returns the most bytes that one message may have: an eighth of the capacity. */
    public int maxMessageLength() {
        return RingLayout.maxMessageLength(capacity);
    }

    /**
     * Opens the calling rank's sending end, and creates the channel if need be. Not collective; waits for no peer.
     *
     * @param comm the job's own communicator
     * @throws RmaException of class {@code RANK} if this rank is no sender or the job lacks a rank of the channel,
     *     {@code INFO} if the name stands for something else, {@code WIN} if this rank has it open; and as {@link
     *     Window#open(Communicator, String, long, int) Window.open} does
     */
    public Sender openSender(Communicator comm) {
        int ring = Arrays.binarySearch(senders, comm.rank());
        if (ring < 0) {
            throw Attachment.reported(comm, notAnEnd(comm, "sender"));
        }
        return open(comm, ring, (window, layout) -> {
            int self = comm.rank();
            int[] receivers = hasSubscribers()
                    ? IntStream.range(0, comm.size())
                            .filter(rank -> rank != self)
                            .toArray()
                    : new int[] {receiver};
            Subscribers subscribers = receiver == FAN_OUT ? new Subscribers(window, layout, self) : null;
            Ring.Writer writer = receiver == ONE_TO_MANY
                    ? new BroadcastWriter(window.attachment(), layout.ring(ring))
                    : new QueueWriter(window.attachment(), layout.ring(ring), subscribers);
            return new Sender(new ChannelLink(this, window, receivers, _ -> false, subscribers), writer);
        });
    }

    /**
     * Opens the calling rank's receiving end, and creates the channel if need be. Not collective; waits for no peer.
     *
     * @param comm the job's own communicator
     * @throws RmaException as {@link #openSender} does, with class {@code RANK} if this rank is no receiver
     */
    public Receiver openReceiver(Communicator comm) {
        int self = comm.rank();
        if (hasSubscribers() ? self == senders[0] : self != receiver) {
            throw Attachment.reported(comm, notAnEnd(comm, "receiver"));
        }
        return open(comm, NO_RING, (window, layout) -> {
            Ring.Reader[] readers = new Ring.Reader[senders.length];
            Arrays.setAll(readers, ring -> newReader(window.attachment(), layout, ring, self));
            IntPredicate readable = receiver == FAN_OUT
                    ? _ -> Subscribers.isAdmitted(window, layout, self)
                    : sender -> window.latestOpening(sender) != 0;
            return new Receiver(new ChannelLink(this, window, senders, readable, null), readers);
        });
    }

    private Ring.Reader newReader(Attachment attachment, ChannelLayout layout, int ring, int rank) {
        return switch (receiver) {
            case ONE_TO_MANY -> new BroadcastReader(attachment, layout.ring(ring), layout.subscriberOffset(rank));
            case FAN_OUT -> QueueReader.subscriber(attachment, layout.ring(ring), layout.subscriberOffset(rank));
            default -> QueueReader.sole(attachment, layout.ring(ring));
        };
    }

    /**
     * Takes the name away from whatever has it, as {@link Window#remove} does. Ends that are open go on working with
     * each other, and the next to open the name gets an empty channel, of any description.
     *
     * @return whether the name was in use
     */
    public boolean remove(Communicator comm) {
        return Window.remove(comm, name);
    }

    private boolean hasSubscribers() {
        return description().hasSubscribers();
    }

    private ChannelLayout layout(Communicator comm, int version) {
        int highest = Math.max(receiver, senders[senders.length - 1]);
        if (highest >= comm.size()) {
            throw new RmaException(
                    ErrorClass.RANK, "A job of " + comm.size() + " ranks has no rank " + highest + " for " + this);
        }
        return description().layout(version, comm.size());
    }

    private RmaException notAnEnd(Communicator comm, String end) {
        return new RmaException(ErrorClass.RANK, "Rank " + comm.rank() + " is not a " + end + " of " + this);
    }

    private <T> T open(Communicator comm, int ownRing, BiFunction<ChannelWindow, ChannelLayout, T> end) {
        try {
            ChannelLayout layout = layout(comm, ChannelLayout.VERSION);
            ChannelWindow window = tryOpen(comm, layout, ownRing);
            if (window == null && receiver != FAN_OUT) { // a persistent job may have kept it from release 0.1.0
                layout = layout(comm, 1);
                window = tryOpen(comm, layout, ownRing);
            }
            if (window == null) {
                throw new RmaException(
                        ErrorClass.INFO,
                        "Cannot open " + this
                                + ": the name stands for a window, a server, a map, or a channel of another"
                                + " kind, capacity or version of Oriel, or with other ranks. All ends must use an"
                                + " equal description");
            }
            Lifetime lifetime = window.attachment().lifetime();
            try (Guard _ = lifetime.enter()) {
                description().write(window.attachment().memory().address() + ChannelLayout.DESCRIPTION_OFFSET);
                return end.apply(window, layout);
            } catch (RuntimeException | Error e) {
                lifetime.close();
                throw e;
            }
        } catch (RmaException e) {
            throw Attachment.reported(comm, e);
        }
    }

    /** Returns null if the name stands for something else. */
    private @Nullable ChannelWindow tryOpen(Communicator comm, ChannelLayout layout, int ownRing) {
        Range shared = new Range(0, layout.ringOffset(0));
        long ringBytes = layout.ringOffset(1) - layout.ringOffset(0);
        List<Range> needed = ownRing == NO_RING
                ? List.of(shared)
                : List.of(shared, new Range(layout.ringOffset(ownRing), ringBytes));
        try {
            return layout.version() == 1
                    ? ChannelWindow.openSpread(
                            comm, name, layout.bytes(), description().schema(1))
                    : ChannelWindow.open(
                            comm, name, layout.bytes(), description().schema(layout.version()), needed);
        } catch (RmaException e) {
            if (e.errorClass() != ErrorClass.INFO) {
                throw e;
            }
            return null;
        }
    }

    private ChannelDescription description() {
        return new ChannelDescription(senders, receiver, capacity);
    }

    /** Returns the description in words. */
    @Override
    public String toString() {
        return "channel \"" + name + "\" (from " + Arrays.toString(senders) + " to "
                + (receiver == FAN_OUT
                        ? "its subscribers"
                        : hasSubscribers() ? "every other rank" : String.valueOf(receiver))
                + ", capacity " + capacity + ")";
    }
}
