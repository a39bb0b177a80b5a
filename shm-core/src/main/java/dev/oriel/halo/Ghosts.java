package dev.oriel.halo;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.kernel.Reduction;
import dev.oriel.internal.memory.Lifetime.Guard;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps copies of other ranks' entries of a distributed vector, as unstructured meshes and sparse matrices need.
 *
 * {@snippet :
 * try (Ghosts ghosts = Ghosts.create(world, rows, remoteColumns, JAVA_DOUBLE)) {
 *     double[] x = new double[rows + remoteColumns.length];
 *     ghosts.exchange(MemorySegment.ofArray(x));
 * }
 * }
 *
 * <p>The ranks own consecutive ranges of one global numbering, in rank order. A rank's <i>values</i> are its own
 * entries, followed by one <i>ghost</i> for each index that it wants. They may lie in any memory, and one object serves
 * any number of vectors, one at a time.
 *
 * <p>All ranks must make the same exchanges in the same order, but each waits only for its neighbours: the ranks whose
 * entries it wants, and those that want some of its entries. So a rank that only sends waits for its readers too. Each
 * neighbour gets one packed message and one signal, which {@code oriel trace summary} counts as bytes put. Once the JVM
 * has warmed up, an exchange allocates nothing. One thread at a time may use this object.
 */
public final class Ghosts implements AutoCloseable {
    private final Primitive type;
    private final long entries;
    private final Route[] routes;
    private final Exchanger exchanger;

    private Ghosts(Rounds rounds, long owned, long[] wanted, ValueLayout element) {
        rounds.agree(() -> describe(owned, wanted, element));
        type = Primitive.of(element);
        entries = owned + wanted.length;
        Numbering numbering = new Numbering(rounds.allGather(owned));
        Numbering.Requests requests = rounds.compute(() -> numbering.sort(wanted, (int) owned));
        int[][] ghosts = requests.places();
        int[][] asked = rounds.allToAll(requests.indices());
        routes = IntStream.range(0, asked.length)
                .filter(rank -> asked[rank].length > 0 || ghosts[rank].length > 0)
                .mapToObj(rank -> new Route(
                        rank, new Selection(asked[rank], type.element()), new Selection(ghosts[rank], type.element())))
                .toArray(Route[]::new);
        exchanger = Exchanger.create(rounds, "ghosts", routes, 1);
    }

    /**
     * Works out which entries each rank has to send to each other rank. Collective.
     *
     * @param owned how many entries this rank owns, which may be 0
     * @param wanted the global index of each ghost, in any order. The list may be empty, repeat an index, or name this
     *     rank's own entries. If it is sorted, each neighbour's ghosts arrive in a single copy. The array is not kept
     * @param element the primitive type of the entries
     * @throws RmaException on all ranks: of class {@code RMA_RANGE} if nobody owns a wanted index; {@code SIZE} if
     *     {@code owned} is negative, or a rank has more than {@link Integer#MAX_VALUE} entries and ghosts; {@code TYPE}
     *     unless the element is a primitive in native byte order; {@code NOT_SAME} if the ranks disagree on it;
     *     {@code NO_MEM} if there is no room for the messages, or a rank's Java heap cannot hold the index lists
     */
    public static Ghosts create(Communicator comm, long owned, long[] wanted, ValueLayout element) {
        return Rounds.call(comm, Call.GHOSTS_CREATE, rounds -> new Ghosts(rounds, owned, wanted, element));
    }

    private static String describe(long owned, long[] wanted, ValueLayout element) {
        if (owned < 0 || owned > Integer.MAX_VALUE - wanted.length) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "A rank with " + wanted.length + " ghosts can own 0 to " + (Integer.MAX_VALUE - wanted.length)
                            + " entries, not " + owned);
        }
        if (!element.order().equals(ByteOrder.nativeOrder())) {
            throw new RmaException(ErrorClass.TYPE, "An element must be in native byte order, not " + element);
        }
        return "ghosts of " + Primitive.of(element);
    }

    /** Fills the ghosts: {@link #begin} and then {@link #finish}. Blocks until the neighbours have begun. */
    public void exchange(MemorySegment values) {
        begin(values);
        finish();
    }

    /**
     * Sends the neighbours the entries that they want, as they are now. Does not block. Until {@link #finish} the owned
     * entries may be read and written, but the ghosts are undefined.
     *
     * @param values the owned entries and then the ghosts. Anything after them is left alone
     * @throws RmaException before anything is sent: of class {@code RMA_SYNC} if the last exchange is not finished;
     *     {@code BUFFER} if the values are too short, read-only, closed or confined to another thread; {@code WIN} if
     *     this object is closed
     */
    public void begin(MemorySegment values) {
        send(values, null);
    }

    /**
     * Blocks until the neighbours have begun this exchange, and fills the ghosts of the values given to {@link #begin}.
     *
     * @throws RankFailedException if a neighbour has died, left, closed its ghosts or called {@code shrink} or
     *     {@code restore}. This object is then closed too, so that the failure reaches every rank that goes on
     *     exchanging
     * @throws RmaException of class {@code NOT_SAME}, which closes this object likewise, if a neighbour disagrees on
     *     the direction or the operation; {@code RMA_SYNC} if no exchange has begun; {@code BUFFER} if the values have
     *     been closed; {@code WIN} if this object is closed; {@code INTERRUPTED}, after which it can be called again
     */
    public void finish() {
        exchanger.finish();
    }

    /**
     * Combines each ghost into its owner's entry, and leaves the ghosts as they are. Blocks until the neighbours have
     * called it. The ghosts of an entry are combined in rank order, and those of one rank in the order of that rank's
     * list, so the result is the same in every run.
     *
     * @throws RmaException of class {@code OP} unless the operation reduces elements of this type; and as
     *     {@link #begin} and {@link #finish} do. After {@code INTERRUPTED}, {@link #finish} completes the call
     */
    public void reverse(MemorySegment values, Op op) {
        send(values, Objects.requireNonNull(op));
        finish();
    }

    private void send(MemorySegment values, @Nullable Op reversal) {
        try (Guard _ = exchanger.enter()) {
            if (reversal != null) {
                Reduction.check(type.element(), reversal);
            }
            if (values.byteSize() < entries * type.bytes()) {
                throw new RmaException(
                        ErrorClass.BUFFER,
                        "The values have " + values.byteSize() + " bytes, but the " + entries
                                + " owned entries and ghosts need " + entries * type.bytes());
            }
            exchanger.stage(0, values, routes);
            exchanger.send(1, reversal);
        } catch (RmaException e) {
            throw exchanger.reported(e);
        }
    }

    /** Releases the shared memory, and leaves the values as they are. Never waits for another rank. */
    @Override
    public void close() {
        exchanger.close();
    }
}
