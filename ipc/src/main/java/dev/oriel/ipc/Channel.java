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
 * An immutable description of a message channel: its name, its senders and receivers, and its capacity. Each rank opens
 * its own end from an equal description. It may do so at any time, even if no other rank is running.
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
 * <p>Each sender writes to its own ring buffer in shared memory. That ring takes no memory until the sender first opens
 * its end. A rank may have one end of a channel open at a time. If it opens its end again, after a close or a restart,
 * it continues where it left off, except as a subscriber of a {@link #fanOut} channel.
 *
 * <p>A channel is stored in a named window, so its name may have up to 72 bytes of UTF-8, and must differ from those of
 * the job's other windows, servers and maps. It lasts until it is {@linkplain #remove removed} or the job ends.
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
     * Describes a channel from one rank to another. No message is lost: when the ring is full, the sender waits. The
     * receiver's handler reads each message in place, without a copy.
     *
     * @throws RmaException of class {@code RANK} if a rank is negative, or the two are the same
     */
    public static Channel oneToOne(String name, int sender, int receiver) {
        return manyToOne(name, Group.of(checkRank(sender)), receiver);
    }

    /**
     * Describes a channel from several ranks to one. It works as {@link #oneToOne} does. Each sender has its own ring,
     * so a slow or suspended sender does not block the others. One sender's messages arrive in order, but there is no
     * order between senders.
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
     * Describes a lossy broadcast from one rank to any others that open the channel. The sender never waits. A receiver
     * that falls a whole ring behind skips to the latest message, and {@link Receiver#missed} counts those that it
     * lost. Handlers get a copy of each message.
     *
     * <p>A rank that opens the channel for the first time starts at the channel's first message, and one that opens it
     * again continues where it left off. If that message has been overwritten, it starts at the latest.
     *
     * @throws RmaException of class {@code RANK} if the sender is negative
     */
    public static Channel oneToMany(String name, int sender) {
        return new Channel(name, new int[] {checkRank(sender)}, ONE_TO_MANY, DEFAULT_CAPACITY);
    }

    /**
     * Describes a lossless broadcast from one rank to any others that open the channel, its <i>subscribers</i>. When
     * the ring is full, the sender waits for the slowest subscriber, even a suspended one, but not for one that has
     * closed or died. All subscribers read the same bytes in place, so their buffers are read-only.
     *
     * <p>A subscriber starts with the first message that is claimed or sent after it has opened its end, even if its
     * rank was a subscriber before. A message that is sent while there is no subscriber is dropped; see
     * {@link Sender#receivers}.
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
     * Returns a copy of this description with the given size for each sender's ring. The default is 1 MiB. In the ring,
     * a message takes its length rounded up to a multiple of 8, plus a header of 8 bytes (16 in a {@link #oneToMany}
     * channel).
     *
     * @throws RmaException of class {@code SIZE} unless it is a power of two from 1 KiB to 1 GiB
     */
    public Channel withCapacity(long bytes) {
        return new Channel(name, senders, receiver, RingLayout.checkCapacity(bytes, MAX_CAPACITY));
    }

    /** Returns the maximum length of a message in bytes, which is an eighth of the capacity. */
    public int maxMessageLength() {
        return RingLayout.maxMessageLength(capacity);
    }

    /**
     * Opens the calling rank's sending end, and creates the channel if it does not exist. This call is not collective,
     * and does not wait for other ranks.
     *
     * @param comm the job's own communicator, not a derived one
     * @throws RmaException of class {@code RANK} if this rank is not a sender, or the description names a rank outside
     *     the job; {@code INFO} if the name is in use for something else, such as a channel with another description;
     *     {@code WIN} if this rank already has the channel open; and as {@link Window#open(Communicator, String, long,
     *     int) Window.open} does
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
     * Opens the calling rank's receiving end, and creates the channel if it does not exist. This call is not
     * collective, and does not wait for other ranks.
     *
     * @param comm the job's own communicator, not a derived one
     * @throws RmaException as {@link #openSender} does, with class {@code RANK} if this rank is not a receiver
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
     * Removes the channel's name, as {@link Window#remove} does, even if the name belongs to something other than this
     * channel. Ends that are already open keep working with each other. The next rank to open the name creates an empty
     * channel, which may have a different description.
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

    /** Returns the name, ranks and capacity as text. */
    @Override
    public String toString() {
        return "channel \"" + name + "\" (from " + Arrays.toString(senders) + " to "
                + (receiver == FAN_OUT
                        ? "its subscribers"
                        : hasSubscribers() ? "every other rank" : String.valueOf(receiver))
                + ", capacity " + capacity + ")";
    }
}
