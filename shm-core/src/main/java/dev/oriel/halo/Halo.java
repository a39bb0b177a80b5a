package dev.oriel.halo;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Tiling.Span;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.kernel.Reduction;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.UserSegments;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Divides a {@link Grid} into one <i>tile</i> for each rank, and fills the <i>halo</i>, the cells around this rank's
 * tile, with the neighbours' values.
 *
 * {@snippet :
 * try (Halo halo = Halo.create(world, Grid.of(1024, 1024), JAVA_DOUBLE)) {
 *     ShapedArray field = halo.newField();
 *     halo.exchange(field);
 * }
 * }
 *
 * <p>A field is any array of the halo's element type, in any memory, that has the bounds of {@link #fieldShape} or
 * those of a {@linkplain #newField new field}. It is indexed by the coordinates of the whole grid. One halo serves any
 * number of fields, one exchange at a time. Filling the halo never writes the tile, the cells beyond an edge that is
 * not periodic, or corners that the grid does not ask for.
 *
 * <p>All ranks must make the same exchanges in the same order, but each waits only for its neighbours. An exchange is
 * not a collective call of the communicator, so a rank in {@link #finish} and a neighbour that calls {@link #gather} or
 * a barrier instead wait for each other for ever. Once the JVM has warmed up, an exchange allocates nothing; for
 * several fields, pass an array that you keep. One thread at a time may use a halo. For two exchanges at once, create
 * two halos.
 *
 * <p>An exchange sends each neighbour one packed message and one signal, which {@code oriel trace summary} counts as
 * bytes put. The messages are the only shared memory that a halo uses. On each rank they take twice the size of the
 * halo, times the largest number of fields that one exchange has carried. Their file is sparse, and appears as large as
 * 64 fields would make it. Strided faces, such as columns, are packed faster from native memory than from a Java array.
 *
 * <p>{@link #gather}, {@link #write} and {@link #read} are collective, and fail on all ranks if they fail on one. An
 * interrupt ends one of them only while it waits for the other ranks to call it; repeat the call then. After that point
 * the call finishes, and the interrupt status stays set.
 */
public final class Halo implements AutoCloseable {
    private static final int MAX_FIELDS = 64;

    private final Communicator comm;
    private final String description;
    private final Primitive type;
    private final Class<?> elementType;
    private final Tiling tiling;
    private final Shape fieldShape;
    private final Shape interior;
    private final List<Shape> rim;
    private final AlignedFields aligned;
    private final Route[] plainRoutes;
    private final Route[] alignedRoutes;
    private final Exchanger exchanger;

    private Halo(Rounds rounds, Grid grid, ValueLayout element) {
        rounds.agree(() -> "a " + Primitive.of(element) + " " + grid);
        comm = rounds.communicator();
        type = Primitive.of(element);
        elementType = element.carrier();
        description = "a " + type + " " + grid;
        tiling = new Tiling(grid, comm.size());
        int rank = comm.rank();
        fieldShape = tiling.field(rank);
        interior = tiling.interior(rank);
        rim = tiling.rim(rank);
        aligned = new AlignedFields(fieldShape, tiling.tile(rank), type);
        plainRoutes = routes(tiling, rank, fieldShape, type);
        alignedRoutes = routes(tiling, rank, aligned.shape(), type);
        exchanger = Exchanger.create(rounds, "halo", plainRoutes, MAX_FIELDS);
    }

    /** Being neighbours is mutual on a grid, so the owners of a rank's halo are all that it has. */
    private static Route[] routes(Tiling tiling, int rank, Shape field, Primitive type) {
        return tiling.halo(rank).entrySet().stream()
                .map(from -> new Route(
                        from.getKey(),
                        new Boxes(field, tiling.halo(from.getKey()).getOrDefault(rank, List.of()), Span::source, type),
                        new Boxes(field, from.getValue(), Span::index, type)))
                .toArray(Route[]::new);
    }

    /**
     * Cuts a grid into one tile for each rank, in row-major order. Where a dimension does not divide evenly, its first
     * tiles are one cell longer. Every rank needs at least one cell. Collective.
     *
     * @param element the primitive type of the fields' cells
     * @throws RmaException on all ranks: of class {@code NOT_SAME} if they disagree on the grid or the element;
     *     {@code SIZE} if the grid cannot be cut into that many tiles; {@code TYPE} if the element is not a primitive;
     *     {@code NO_MEM} if there is no room for the messages
     */
    public static Halo create(Communicator comm, Grid grid, ValueLayout element) {
        return Rounds.call(comm, Call.HALO_CREATE, rounds -> new Halo(rounds, grid, element));
    }

    /**
     * Returns the cells that a rank owns.
     *
     * @throws RmaException of class {@code RANK} if there is no such rank
     */
    public Shape tile(int rank) {
        int size = comm.size();
        if (rank < 0 || rank >= size) {
            throw Rounds.reported(
                    comm,
                    new RmaException(
                            ErrorClass.RANK, "Rank " + rank + " has no tile; the ranks are 0 to " + (size - 1)));
        }
        return tiling.tile(rank);
    }

    /** Returns the bounds of this rank's fields: its tile, and the halo's width on every side. */
    public Shape fieldShape() {
        return fieldShape;
    }

    /** Returns the number of tiles in each dimension, in a new array. */
    public int[] cuts() {
        return tiling.cuts();
    }

    /**
     * Returns the rank whose tile lies the given number of tiles from this rank's in each dimension, or {@link
     * Window#PROC_NULL} if that is beyond an edge that is not periodic.
     *
     * @throws RmaException of class {@code ARG} unless there is one number for each dimension
     */
    public int neighbour(int... direction) {
        try {
            return tiling.neighbour(comm.rank(), direction);
        } catch (RmaException e) {
            throw Rounds.reported(comm, e);
        }
    }

    /**
     * Returns the rank that owns a cell, or {@link Window#PROC_NULL} if that is beyond an edge that is not periodic. An
     * index wraps around a periodic dimension.
     *
     * @throws RmaException of class {@code ARG} unless there is one index for each dimension
     */
    public int owner(long... cell) {
        try {
            return tiling.owner(cell);
        } catch (RmaException e) {
            throw Rounds.reported(comm, e);
        }
    }

    /**
     * Returns the cells of this rank's tile from which a stencil of the halo's width stays inside the tile. They can be
     * computed between {@code begin} and {@link #finish}. The shape is empty if the tile is too narrow.
     */
    public Shape interior() {
        return interior;
    }

    /**
     * Returns the cells of this rank's tile that are not in the {@link #interior}, as an immutable list of disjoint
     * boxes.
     */
    public List<Shape> rim() {
        return rim;
    }

    /**
     * Returns a field of zeros that is aligned for speed, in native memory that the garbage collector frees and
     * {@code -XX:MaxDirectMemorySize} limits.
     *
     * <p>Its bounds are those of {@link #fieldShape}, plus padding at the end of the last dimension, so loop over the
     * tile and not over the field's shape. No call of a halo touches the padding. In a field of {@code double} or
     * {@code float} it is NaN, which exposes a formula that reaches past the halo. In every row, the tile's first cell
     * lies on a 64-byte boundary. Rows are a multiple of 64 bytes apart, but not of 2,048, and successive fields start
     * at different offsets modulo 4,096, which keeps them out of each other's cache sets. A field of 2 MiB or more asks
     * the kernel for huge pages. All the fields that this method returns have the same shape.
     */
    public ShapedArray newField() {
        return aligned.allocate();
    }

    /** Fills a field's halo: {@code begin} and then {@link #finish}. Blocks until the neighbours have begun. */
    public void exchange(ShapedArray field) {
        begin(field);
        finish();
    }

    /** Fills the halos of 1 to 64 fields: {@link #begin(ShapedArray...)} and then {@link #finish}. */
    public void exchange(ShapedArray... fields) {
        begin(fields);
        finish();
    }

    /**
     * Sends the neighbours the cells that they need, as they are now. Does not block. Until {@link #finish} the tile
     * may be read and written, but the halo is undefined.
     *
     * @throws RmaException before anything is sent: of class {@code RMA_SYNC} if the last exchange is not finished;
     *     {@code ARG} or {@code TYPE} if the field has another shape or element type; {@code BUFFER} if it is
     *     read-only, closed or confined to another thread; {@code WIN} if the halo is closed
     */
    public void begin(ShapedArray field) {
        try (Guard _ = exchanger.enter()) {
            stage(0, field);
            exchanger.send(1, null);
        } catch (RmaException e) {
            throw exchanger.reported(e);
        }
    }

    /**
     * As {@link #begin(ShapedArray)} for 1 to 64 fields, with one message for each neighbour. All ranks give the same
     * fields in the same order. The array is not kept. Shared memory for that many fields is reserved on first need.
     *
     * @throws RmaException before anything is sent: of class {@code ARG} if there is no field or there are more than
     *     64; {@code NO_MEM} if there is no room for the messages; and as for one field
     */
    public void begin(ShapedArray... fields) {
        try (Guard _ = exchanger.enter()) {
            if (fields.length < 1 || fields.length > MAX_FIELDS) {
                throw new RmaException(
                        ErrorClass.ARG, "An exchange takes 1 to " + MAX_FIELDS + " fields, not " + fields.length);
            }
            for (int i = 0; i < fields.length; i++) {
                stage(i, fields[i]);
            }
            exchanger.send(fields.length, null);
        } catch (RmaException e) {
            throw exchanger.reported(e);
        }
    }

    /**
     * Blocks until the neighbours have begun this exchange, and fills the halo of each field given to {@code begin}.
     *
     * @throws RankFailedException if a neighbour has died, left, closed its halo or called {@code shrink} or
     *     {@code restore}. This halo is then closed too, so that the failure reaches every rank that goes on
     *     exchanging. The exception names the neighbour; {@link Communicator#failedRanks()} names the ranks that died
     * @throws RmaException of class {@code NOT_SAME}, which closes this halo likewise, if a neighbour has sent a
     *     different number of fields, or disagrees on the direction or the operation; {@code RMA_SYNC} if no exchange
     *     has begun; {@code BUFFER} if a field has been closed; {@code WIN} if the halo is closed; {@code INTERRUPTED},
     *     after which it can be called again
     */
    public void finish() {
        exchanger.finish();
    }

    /**
     * Combines each halo cell that an exchange would fill into the cell that it is a copy of, and leaves the halo as it
     * is. Blocks until the neighbours have called it. The copies of a cell are combined in rank order, and those of one
     * rank in a fixed order, so the result is the same in every run with the same tiles. A {@code byte} counts as a
     * signed integer.
     *
     * @throws RmaException of class {@code OP} unless the operation reduces elements of this type; and as
     *     {@link #begin(ShapedArray...)} and {@link #finish} do. After {@code INTERRUPTED}, {@link #finish} completes
     *     the call
     */
    public void reverse(ShapedArray field, Op op) {
        try (Guard _ = exchanger.enter()) {
            Reduction.check(type.element(), op);
            stage(0, field);
            exchanger.send(1, op);
        } catch (RmaException e) {
            throw exchanger.reported(e);
        }
        finish();
    }

    /**
     * Copies every rank's tile of a field into one array on the root. Collective.
     *
     * @param whole on the root, an array with the grid's extents whose indices start at 0; ignored on other ranks
     * @throws RmaException on all ranks: of class {@code ROOT} if there is no such rank; {@code NOT_SAME} if they
     *     disagree on it; {@code ARG}, {@code TYPE} or {@code BUFFER} if an array has another shape or element type or
     *     cannot be used, or if the two overlap; {@code WIN} if the halo is closed
     */
    public void gather(int root, ShapedArray field, @Nullable ShapedArray whole) {
        Rounds.run(comm, Call.HALO_GATHER, rounds -> {
            Gathering gathering = new Gathering(rounds, tiling, type, root, field, whole);
            rounds.agree(() -> {
                check(field, false);
                gathering.checkRootAndWhole();
                return "a gather to rank " + root + " of " + description;
            });
            gathering.run();
        });
    }

    /**
     * Saves the whole of a field, without halos, as a NumPy {@code .npy} file. Collective: each rank writes its tile.
     * The dtype is {@code float64}, {@code float32}, {@code int64}, {@code int32}, {@code int16} or {@code int8} for
     * Java's numbers, {@code uint16} for {@code char}, and {@code bool}.
     *
     * <p>The file appears whole or not at all. The ranks write {@code .oriel-ID.tmp} in the same folder, force it to
     * the disk, and then rename it. If a rank fails before it has written its tile, the older file stays, and the other
     * ranks remove the temporary one; it is left behind only if all ranks are killed. After a later death the call may
     * throw although the new file is in place. If the path is a symbolic link, the link is replaced, not the file that
     * it points to.
     *
     * @throws RmaException on all ranks: of class {@code IO} if the file cannot be written; {@code NOT_SAME} if they
     *     disagree on the path; {@code ARG}, {@code TYPE} or {@code BUFFER} if a field has another shape or element
     *     type or cannot be used; {@code WIN} if the halo is closed
     */
    public void write(Path npy, ShapedArray field) {
        Rounds.run(
                comm,
                Call.HALO_WRITE,
                rounds -> checkpoint(rounds, npy, field, false).write());
    }

    /**
     * Loads this rank's tile of a field from a NumPy {@code .npy} file, and leaves the halo as it is. Collective. The
     * file must have the grid's shape and the element's {@linkplain #write dtype}; no type is converted. It may have
     * format version 1, 2 or 3, C or Fortran order, and either byte order. Any number of ranks may have written it.
     *
     * @throws RmaException on all ranks, and before any field is changed unless the file fails while it is read: of
     *     class {@code SIZE} or {@code TYPE} if the file has another shape or dtype; {@code IO} if it is missing,
     *     truncated, an {@code .npz} archive or otherwise not a {@code .npy} file; and as {@link #write} does
     */
    public void read(Path npy, ShapedArray field) {
        Rounds.run(
                comm,
                Call.HALO_READ,
                rounds -> checkpoint(rounds, npy, field, true).read());
    }

    private Checkpoint checkpoint(Rounds rounds, Path npy, ShapedArray field, boolean reads) {
        rounds.agree(() -> {
            check(field, reads);
            return (reads ? "a read of " : "a write of ") + description + " at "
                    + npy.toAbsolutePath().normalize();
        });
        return new Checkpoint(rounds, tiling, type, npy, field);
    }

    private void stage(int index, ShapedArray field) {
        checkShapeAndType(field);
        boolean padded = field.shape().size() != fieldShape.size();
        exchanger.stage(index, field.memory(), padded ? alignedRoutes : plainRoutes);
    }

    private void check(ShapedArray field, boolean written) {
        exchanger.checkOpen();
        checkShapeAndType(field);
        UserSegments.check("field", field.memory(), written);
    }

    @SuppressWarnings("ReferenceEquality") // a short cut: nearly every field has one of these very objects
    private void checkShapeAndType(ShapedArray field) {
        Shape shape = field.shape();
        Shape padded = aligned.shape();
        if (shape != padded && shape != fieldShape && !shape.equals(padded) && !shape.equals(fieldShape)) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The field is " + field + ", but needs the bounds " + fieldShape + ", or newField's " + padded);
        }
        if (field.elementType() != elementType) {
            throw new RmaException(ErrorClass.TYPE, "The field is " + field + ", but the halo is for " + type);
        }
    }

    /** Releases the halo's shared memory, and leaves the fields as they are. Never waits for another rank. */
    @Override
    public void close() {
        exchanger.close();
    }
}
