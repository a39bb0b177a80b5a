package dev.oriel.halo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.WindowEngine;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One rank's tile of a {@link Grid}, and the exchange that fills the halo round it with the neighbours' cells.
 *
 * {@snippet :
 * try (Halo halo = Halo.create(world, Grid.of(1024, 1024), JAVA_DOUBLE)) {
 *     ShapedArray field = ShapedArray.allocate(arena, JAVA_DOUBLE, halo.fieldShape());
 *     halo.exchange(field);
 * }
 * }
 *
 * <p>A field is any array of the halo's {@linkplain #fieldShape shape} and element type, in any memory, and is indexed
 * by the coordinates of the whole grid. One halo serves any number of fields, one at a time. An exchange never writes
 * the tile, the cells beyond an edge that is not periodic, or corners that the grid does not ask for.
 *
 * <p>All ranks make the same exchanges in the same order, but each waits only for its neighbours. Exchanges allocate
 * nothing. One thread at a time may use a halo.
 */
public final class Halo implements AutoCloseable {
    /*
     * A rank packs all that a neighbour needs into that neighbour's mailbox and raises one signal. Fields stay private,
     * so a column crosses between cores as a few full cache lines, and no line of a tile is ever taken from its owner.
     *
     * Nothing is acknowledged. Exchanges alternate between two slots, and being neighbours is mutual: a rank that
     * begins exchange n has received n - 1, which its neighbour sent only after it had unpacked n - 2 from the slot
     * that is now reused.
     */

    /** Holds the longest description of a grid and an element type. */
    private static final int DESCRIPTION_BYTES = 256;

    private final Communicator comm;
    private final Lifetime lifetime;
    private final Tiling tiling;
    private final Shape fieldShape;
    private final Class<?> elementType;
    private final Link[] links;

    private long exchanges;
    private @Nullable MemorySegment begun;

    private Halo(Communicator comm, Grid grid, ValueLayout element) {
        this.comm = comm;
        long cellBytes = element.byteSize();
        elementType = element.carrier();
        tiling = new Tiling(grid, comm.size());
        fieldShape = tiling.tile(comm.rank(), grid.width);
        Inbox inbox = new Inbox(tiling, comm.rank(), cellBytes);
        WindowEngine window = ApiAccess.get().windowsOf(comm).createForExchange("halo", inbox.bytes);
        lifetime = window.lifetime();
        links = inbox.mailboxes.keySet().stream()
                .map(neighbour -> new Link(
                        window,
                        neighbour,
                        new Inbox(tiling, neighbour, cellBytes).from(comm.rank()),
                        inbox.from(neighbour),
                        fieldShape,
                        cellBytes))
                .toArray(Link[]::new);
    }

    /**
     * Cuts a grid into one tile for each rank, in row-major order. Their extents differ by at most one. Collective.
     *
     * @param element the primitive type of the fields' cells
     * @throws RmaException on all ranks: of class {@code NOT_SAME} if they disagree on the grid or the element; {@code
     *     SIZE} if the grid cannot be cut into that many tiles; {@code TYPE} if the element is not a primitive; {@code
     *     NO_MEM} if there is no room for the messages
     */
    public static Halo create(Communicator comm, Grid grid, ValueLayout element) {
        String description = element.carrier().getSimpleName() + " " + grid;
        MemorySegment descriptions = allGather(comm, description);
        try {
            checkAgreement(comm, description, descriptions);
            if (!element.carrier().isPrimitive()) {
                throw new RmaException(ErrorClass.TYPE, "A field's element must be a primitive, not " + element);
            }
            return new Halo(comm, grid, element);
        } catch (RmaException e) {
            throw reported(comm, e);
        }
    }

    private static RmaException reported(Communicator comm, RmaException error) {
        comm.errorHandler().handle(comm, null, error);
        return error;
    }

    private static MemorySegment allGather(Communicator comm, String description) {
        byte[] own = Arrays.copyOf(description.getBytes(US_ASCII), DESCRIPTION_BYTES);
        MemorySegment all = MemorySegment.ofArray(new byte[comm.size() * DESCRIPTION_BYTES]);
        comm.allGather(MemorySegment.ofArray(own), all);
        return all;
    }

    private static void checkAgreement(Communicator comm, String description, MemorySegment all) {
        for (int rank = 0; rank < comm.size(); rank++) {
            String other = all.getString((long) rank * DESCRIPTION_BYTES);
            if (!other.equals(description)) {
                throw new RmaException(
                        ErrorClass.NOT_SAME,
                        "Rank " + comm.rank() + " asks for a " + description + "; rank " + rank + " for a " + other);
            }
        }
    }

    /**
     * Returns the cells that a rank owns.
     *
     * @throws RmaException of class {@code RANK} if there is no such rank
     */
    public Shape tile(int rank) {
        int size = comm.size();
        if (rank < 0 || rank >= size) {
            throw reported(
                    comm,
                    new RmaException(
                            ErrorClass.RANK, "Rank " + rank + " has no tile; the ranks are 0 to " + (size - 1)));
        }
        return tiling.tile(rank, 0);
    }

    /** Returns the bounds of this rank's fields: its tile, and the halo's width on every side. */
    public Shape fieldShape() {
        return fieldShape;
    }

    /** Fills a field's halo: {@link #begin} and then {@link #finish}. Blocks until the neighbours have begun. */
    public void exchange(ShapedArray field) {
        begin(field);
        finish();
    }

    /**
     * Sends the neighbours the cells that they need, as they are now. Does not block. Until {@link #finish} the tile
     * may be read and written, but the halo is undefined.
     *
     * @throws RmaException before anything is sent: of class {@code RMA_SYNC} if the last exchange is not finished;
     *     {@code ARG} or {@code TYPE} if the field has another shape or element type; {@code BUFFER} if it is
     *     read-only; {@code WIN} if the halo is closed
     */
    public void begin(ShapedArray field) {
        try (Guard _ = lifetime.enter()) {
            if (begun != null) {
                throw new RmaException(ErrorClass.RMA_SYNC, "The last exchange has begun, and needs finish() first");
            }
            MemorySegment memory = memoryOf(field);
            send(exchanges + 1, memory);
            exchanges++;
            begun = memory;
        } catch (RmaException e) {
            throw reported(comm, lifetime.explain(e));
        }
    }

    private void send(long exchange, MemorySegment memory) {
        for (Link link : links) {
            link.pack(exchange, memory);
        }
        for (Link link : links) { // apart from packing, since each signal waits for all the stores before it
            link.send(exchange);
        }
    }

    /**
     * Blocks until the neighbours have begun this exchange, and fills the halo of the field given to {@link #begin}.
     *
     * @throws RankFailedException if a neighbour has died, left, closed its halo or begun a repair. This halo is then
     *     closed too, so that the failure reaches every rank that goes on exchanging
     * @throws RmaException of class {@code RMA_SYNC} if no exchange has begun; {@code WIN} if the halo is closed;
     *     {@code INTERRUPTED}, after which it can be called again
     */
    public void finish() {
        try (Guard _ = lifetime.enter()) {
            MemorySegment memory = begun;
            if (memory == null) {
                throw new RmaException(ErrorClass.RMA_SYNC, "No exchange has begun, so there is none to finish");
            }
            for (Link link : links) {
                link.receive(exchanges, memory);
            }
            begun = null;
        } catch (RmaException met) {
            RmaException error = lifetime.explain(met);
            if (error instanceof RankFailedException) {
                close();
            }
            throw reported(comm, error);
        }
    }

    private MemorySegment memoryOf(ShapedArray field) {
        if (!field.shape().equals(fieldShape)) {
            throw new RmaException(ErrorClass.ARG, "The field is " + field + ", but needs the bounds " + fieldShape);
        }
        if (field.elementType() != elementType) {
            throw new RmaException(ErrorClass.TYPE, "The field is " + field + ", but the halo is for " + elementType);
        }
        if (field.memory().isReadOnly()) {
            throw new RmaException(ErrorClass.BUFFER, "The field " + field + " is read-only");
        }
        return field.memory();
    }

    /** Releases the halo's shared memory, and leaves the fields as they are. Never waits for another rank. */
    @Override
    public void close() {
        lifetime.close();
    }
}
