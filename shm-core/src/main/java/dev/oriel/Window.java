package dev.oriel;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.sync.Signals;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.window.ActiveTarget;
import dev.oriel.internal.window.Addressing;
import dev.oriel.internal.window.Atomics;
import dev.oriel.internal.window.NamedRequest;
import dev.oriel.internal.window.PassiveTarget;
import dev.oriel.internal.window.Signalling;
import dev.oriel.internal.window.Transfers;
import dev.oriel.internal.window.WindowEngine;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator expose to one another. Each rank contributes one <i>part</i>, which may be
 * empty. All parts together may have 32 TiB.
 *
 * <p>An operation names a <i>target</i> rank and a <i>displacement</i>, which counts in the target's displacement unit
 * from the start of its part. The calling rank is the <i>origin</i>. Puts, gets and accumulates must be made in an
 * <i>epoch</i>, a period in which the origin may access the target: after a {@link #fence()}, between
 * {@link #start(Group)} and {@link #complete()}, or under a {@linkplain #lock(int, LockType) lock}. Atomics on one
 * element, acquire and release accesses, and signals need none. The package describes
 * <a href="package-summary.html#ordering">which calls order which accesses</a>.
 *
 * <p>A method is not collective and does not block unless it says so. Those that block end early as
 * <a href="package-summary.html#waiting">every wait</a> does. All check their arguments, and throw an
 * {@link RmaException} before they change any memory:
 *
 * <ul>
 *   <li>{@code WIN} if the window is closed, and {@code RANK} if there is no such target;
 *   <li>{@code DISP} for a negative displacement, and {@code RMA_RANGE} for bytes outside the target's part. In a
 *       dynamic window both are {@code RMA_RANGE};
 *   <li>{@code RMA_SYNC} for a call that the open epochs do not allow;
 *   <li>{@code BUFFER}, {@code COUNT}, {@code TYPE}, {@code TRUNCATE} or {@code OP} for a local buffer, count, datatype
 *       or operation that does not fit.
 * </ul>
 */
public final class Window implements AutoCloseable {
    // The engine works on raw addresses. A guard around each call keeps them mapped, and detects a concurrent close.

    /**
     * MPI's null process. With this target, operations, signals, locks and flushes do nothing and need no epoch, and
     * calls that return a value from the target return zero. Do not rely on their other arguments being checked. The
     * window must still be open. {@link #byteSize}, {@link #lockHolders} and {@link #sharedLock} refuse it with class
     * {@code RANK}, and {@link #sharedQuery} and {@link #dispUnit} give it a meaning of its own.
     */
    public static final int PROC_NULL = Addressing.PROC_NULL;

    /** As the source in {@code awaitSignal}, says that any rank may signal. No rank's death then ends the wait. */
    public static final int ANY_SOURCE = Signals.ANY_SOURCE;

    private static final Set<Assertion> OF_FENCE = EnumSet.complementOf(EnumSet.of(Assertion.NOCHECK));
    private static final Set<Assertion> OF_POST = EnumSet.of(Assertion.NOCHECK, Assertion.NOSTORE, Assertion.NOPUT);
    private static final Set<Assertion> OF_ACCESS = EnumSet.of(Assertion.NOCHECK);
    private static final Assertion[] ASSERTIONS = Assertion.values();

    private final Communicator communicator;
    private final WindowEngine engine;
    private final Lifetime lifetime;
    private final Transfers transfers;
    private final Atomics atomics;
    private final Signalling signalling;
    private final ActiveTarget active;
    private final PassiveTarget passive;
    /** By target, made on first use. A race is harmless: a handle is immutable, and any of them will do. */
    private final @Nullable LockHandle[] lockHandles;

    private volatile WindowOptions options;
    private volatile ErrorHandler errorHandler;

    private Window(Communicator communicator, WindowEngine engine, WindowOptions wanted) {
        lockHandles = new LockHandle[communicator.size() + 1];
        this.communicator = communicator;
        this.engine = engine;
        lifetime = engine.lifetime();
        transfers = engine.transfers();
        atomics = engine.atomics();
        signalling = engine.signalling();
        active = engine.active();
        passive = engine.passive();
        passive.forbidLocks(wanted.noLocks());
        options = wanted.inEffect(engine.spec());
        errorHandler = communicator.initialHandler();
    }

    private static Window collectively(
            Communicator comm,
            Flavor flavor,
            long bytes,
            int dispUnit,
            @Nullable MemorySegment memory,
            WindowOptions options) {
        try {
            return new Window(comm, comm.windows().create(flavor, bytes, dispUnit, options.spec(), memory), options);
        } catch (RmaException e) {
            throw comm.handled(e);
        }
    }

    /** As {@link #allocateShared(Communicator, long, int, WindowOptions)}, with the default options. */
    public static Window allocateShared(Communicator comm, long bytes, int dispUnit) {
        return allocateShared(comm, bytes, dispUnit, WindowOptions.defaults());
    }

    /**
     * Allocates a zeroed window whose parts lie end to end in rank order, unless all ranks set the {@linkplain
     * WindowOptions#withNonContiguous non-contiguous} option. Collective; sizes and units may differ.
     *
     * @throws RmaException on all ranks if it fails on one: {@code SIZE}, {@code DISP}, {@code INFO} if they disagree
     *     on name or schema, {@code NO_MEM} if the memory cannot be reserved
     */
    public static Window allocateShared(Communicator comm, long bytes, int dispUnit, WindowOptions options) {
        return collectively(comm, Flavor.SHARED, bytes, dispUnit, null, options);
    }

    /** As {@link #allocate(Communicator, long, int, WindowOptions)}, with the default options. */
    public static Window allocate(Communicator comm, long bytes, int dispUnit) {
        return allocate(comm, bytes, dispUnit, WindowOptions.defaults());
    }

    /**
     * Allocates a zeroed window whose parts are page-aligned and equally far apart. Collective; sizes and units may
     * differ.
     *
     * @throws RmaException on all ranks if it fails on one: {@code SIZE}, {@code DISP}, {@code INFO} if they disagree
     *     on name or schema, {@code NO_MEM} if the memory cannot be reserved
     */
    public static Window allocate(Communicator comm, long bytes, int dispUnit, WindowOptions options) {
        return collectively(comm, Flavor.ALLOCATE, bytes, dispUnit, null, options);
    }

    /** As {@link #create(Communicator, MemorySegment, int, WindowOptions)}, with the default options. */
    public static Window create(Communicator comm, MemorySegment memory, int dispUnit) {
        return create(comm, memory, dispUnit, WindowOptions.defaults());
    }

    /**
     * Exposes memory that exists already. Collective.
     *
     * <p>Memory from a {@link SharedAllocator} or from another window is exposed in place. Any other memory takes the
     * {@linkplain MemoryModel#SEPARATE separate model}: other ranks work on a copy, and the owner's synchronisation
     * calls search the whole buffer for stores. So use the allocator where speed matters. See {@link #model()} and
     * {@link WindowOptions#withUnifiedOnly}. Once a rank has closed the window, accesses to memory that it exposed in
     * place throw {@link RankFailedException}. An access that is already under way may still write, so reuse the memory
     * only after {@link #free()}.
     *
     * @throws RmaException on all ranks if it fails on one: {@code BUFFER} if the memory is read-only or closed,
     *     {@code SIZE}, {@code DISP}, {@code INFO} if they disagree on name or schema, {@code NO_MEM} if the memory
     *     cannot be reserved
     */
    public static Window create(Communicator comm, MemorySegment memory, int dispUnit, WindowOptions options) {
        return collectively(comm, Flavor.CREATE, memory.byteSize(), dispUnit, memory, options);
    }

    /** As {@link #createDynamic(Communicator, WindowOptions)}, with the default options. */
    public static Window createDynamic(Communicator comm) {
        return createDynamic(comm, WindowOptions.defaults());
    }

    /**
     * Creates a window with no memory, to which each rank can {@link #attach} some at any time. Collective.
     *
     * @throws RmaException on all ranks if it fails on one: {@code INFO} if they disagree on name or schema, {@code
     *     NO_MEM} if its control memory cannot be reserved
     */
    public static Window createDynamic(Communicator comm, WindowOptions options) {
        return collectively(comm, Flavor.DYNAMIC, 0, 1, null, options);
    }

    /** As {@link #open(Communicator, String, long, int, WindowOptions)}, with the default options. */
    public static Window open(Communicator comm, String name, long bytesPerRank, int dispUnit) {
        return open(comm, name, bytesPerRank, dispUnit, WindowOptions.defaults());
    }

    /**
     * Creates the job's window of that name, zeroed and laid out as by {@code allocate}, or attaches to it. Not
     * collective: it needs no other rank. The window lasts until it is freed or {@linkplain #remove removed}, or the
     * job ends, so a restarted rank finds its data. A restarted rank can also attach in this way to a window that the
     * whole job allocated under that {@linkplain WindowOptions#withName name}. A name in the options is ignored.
     *
     * @throws RmaException of class {@code SIZE}, {@code DISP} or {@code INFO} if the window exists with another size,
     *     unit or schema; {@code WIN} if this rank has it open; {@code COMM} on a derived communicator; {@code NO_MEM};
     *     {@code IO}
     */
    public static Window open(Communicator comm, String name, long bytesPerRank, int dispUnit, WindowOptions options) {
        return byName(comm, name, bytesPerRank, dispUnit, options, false);
    }

    /** As {@link #openSingle(Communicator, String, long, int, WindowOptions)}, with the default options. */
    public static Window openSingle(Communicator comm, String name, long bytes, int dispUnit) {
        return openSingle(comm, name, bytes, dispUnit, WindowOptions.defaults());
    }

    /**
     * As {@link #open(Communicator, String, long, int, WindowOptions) open}, for a window with one part, which every
     * rank reaches as target 0. No process need have rank 0. The other ranks' parts are empty.
     */
    public static Window openSingle(Communicator comm, String name, long bytes, int dispUnit, WindowOptions options) {
        return byName(comm, name, bytes, dispUnit, options, true);
    }

    private static Window byName(
            Communicator comm, String name, long bytes, int dispUnit, WindowOptions options, boolean single) {
        try {
            WindowOptions named = options.withName(name);
            NamedRequest request = new NamedRequest("window", bytes, dispUnit, named.spec(), single, true, List.of());
            return new Window(comm, comm.windows().open(request), named);
        } catch (RmaException e) {
            throw comm.handled(e);
        }
    }

    /**
     * Removes the name of a window, channel, server or map, as {@code unlink} does for a file. It needs no other rank.
     * Ranks that have the object open can go on using it, and {@link #isRemoved} tells them of the removal. Its memory
     * is released when the last of them closes it. The next call that opens the name creates a new object. A rank that
     * waits, on the old object, for a rank that does not have it open gets a {@link RankFailedException}.
     *
     * @return whether the name was in use
     * @throws RmaException of class {@code ARG} for a bad name; {@code COMM} on a derived communicator; {@code IO}
     */
    public static boolean remove(Communicator comm, String name) {
        try {
            return comm.windows().remove(name);
        } catch (RmaException e) {
            throw comm.handled(e);
        }
    }

    /** Returns whether the window's name has been {@linkplain #remove removed}. It is cheap enough to poll. */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return engine.scope().openers().isRemoved();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Exposes a region of this rank's {@linkplain SharedAllocator allocator} memory in a dynamic window, and returns
     * the displacement of its first byte, which is never 0. Until the region is detached, any rank can use that
     * displacement, plus an offset in bytes, with this rank as the target. Attaching and detaching are legal while
     * epochs are open. Regions may share a page. An operation may run across adjacent regions, but all bytes from its
     * first to its last must be attached, including the gaps in its datatype; otherwise it fails with
     * {@code RMA_RANGE}. {@link #free()} and {@link #close()} detach all of this rank's regions, and leave their blocks
     * allocated.
     *
     * @throws RmaException of class {@code RMA_ATTACH} if the memory is not within one block of an allocator, if it
     *     overlaps an attached region, or if this rank already has 65,536 regions in the window; {@code RMA_FLAVOR} if
     *     the window is not dynamic
     */
    public long attach(MemorySegment memory) {
        try (Guard _ = lifetime.enter()) {
            return engine.regions().attach(memory);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Detaches the region that starts where {@code memory} does.
     *
     * @throws RmaException of class {@code BASE} if there is none; {@code RMA_FLAVOR} if the window is not dynamic
     */
    public void detach(MemorySegment memory) {
        try (Guard _ = lifetime.enter()) {
            engine.regions().detach(memory);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns this rank's part, for direct loads and stores. The segment throws once the window is closed, unless it
     * is the one given to {@code create}. A dynamic window's is empty.
     */
    public MemorySegment local() {
        try (Guard _ = lifetime.enter()) {
            return engine.segment(communicator.rank());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns a rank's part, for direct loads and stores; an empty segment if that rank uses the separate model.
     * {@link #PROC_NULL} stands for the lowest rank whose segment is not empty.
     *
     * @throws RmaException of class {@code RMA_FLAVOR} if the window is dynamic
     */
    public MemorySegment sharedQuery(int rank) {
        try (Guard _ = lifetime.enter()) {
            if (flavor() == Flavor.DYNAMIC) {
                throw new RmaException(ErrorClass.RMA_FLAVOR, "A dynamic window has no parts to query");
            }
            return engine.segment(rank == PROC_NULL ? engine.firstSharedRank() : rank);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns all the parts of a contiguous shared window as one segment.
     *
     * @throws RmaException of class {@code RMA_FLAVOR} for any other window
     */
    public MemorySegment sharedQueryAll() {
        try (Guard _ = lifetime.enter()) {
            return engine.allParts();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns the size of a rank's part in bytes; 0 in a dynamic window. */
    public long byteSize(int rank) {
        try (Guard _ = lifetime.enter()) {
            return engine.bytes(rank);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns a rank's displacement unit in bytes. {@link #PROC_NULL} has the same meaning as in {@link #sharedQuery}.
     */
    public int dispUnit(int rank) {
        try (Guard _ = lifetime.enter()) {
            return engine.dispUnit(rank == PROC_NULL ? engine.firstSharedRank() : rank);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns whether this rank has the window at the address that the ranks agreed on, so that pointers into it can be
     * stored in it. It is false in the rare case that no address was free in all ranks, as when two ranks share a JVM.
     * All ranks of an allocated window get the same answer. For created and dynamic windows it is false.
     */
    public boolean hasSameAddress() {
        return engine.memory().hasSameAddress();
    }

    /** Returns how the window was made. */
    public Flavor flavor() {
        return engine.memory().header().flavor();
    }

    /** Returns the model of this rank's part. Ranks of one window may differ. */
    public MemoryModel model() {
        return engine.memory().isSeparate() ? MemoryModel.SEPARATE : MemoryModel.UNIFIED;
    }

    /** Returns the window's name, or the empty string. */
    public String name() {
        return options.name();
    }

    /** Returns the communicator that the window was made on. */
    public Communicator communicator() {
        return communicator;
    }

    /** Returns the group of all the window's ranks. */
    public Group group() {
        return Group.of(IntStream.range(0, communicator.size()).toArray());
    }

    /** Returns the options in effect, which may differ from those that were asked for. */
    public WindowOptions options() {
        return options;
    }

    /**
     * Changes, on this rank, the one option that can change: {@linkplain WindowOptions#withNoLocks no locks}. The
     * others keep their values.
     */
    public void setOptions(WindowOptions wanted) {
        options = options.withNoLocks(wanted.noLocks());
        passive.forbidLocks(wanted.noLocks());
    }

    /** Returns the handler of this window's errors. */
    public ErrorHandler errorHandler() {
        return errorHandler;
    }

    /** Replaces the {@linkplain #errorHandler() error handler}, on this rank only. */
    public void setErrorHandler(ErrorHandler handler) {
        errorHandler = Objects.requireNonNull(handler);
    }

    /** Copies a whole segment, heap or native, to the target. */
    public void put(int target, long disp, MemorySegment origin) {
        put(target, disp, origin, 0, origin.byteSize());
    }

    /** Copies {@code bytes} bytes of a segment, from byte {@code originOffset} on, to the target. */
    public void put(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        try (Guard _ = lifetime.enter()) {
            transfers.put(target, disp, origin, originOffset, bytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Copies {@code originCount} repeats of a datatype, from byte {@code originOffset} of a segment on, to the target.
     * The target's layout may differ, but must hold the same sequence of elements. The receiving side may be longer,
     * and must not overlap itself.
     */
    public void put(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType) {
        try (Guard _ = lifetime.enter()) {
            transfers.put(
                    target, disp, targetCount, targetType.map(), origin, originOffset, originCount, originType.map());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Copies {@code count} elements of an array, from element {@code index} on, to the target. */
    public void put(int target, long disp, double[] values, int index, int count) {
        putArray(target, disp, values, index, count, Datatype.DOUBLE);
    }

    /** As {@link #put(int, long, double[], int, int)}. */
    public void put(int target, long disp, float[] values, int index, int count) {
        putArray(target, disp, values, index, count, Datatype.FLOAT);
    }

    /** As {@link #put(int, long, double[], int, int)}. */
    public void put(int target, long disp, long[] values, int index, int count) {
        putArray(target, disp, values, index, count, Datatype.LONG);
    }

    /** As {@link #put(int, long, double[], int, int)}. */
    public void put(int target, long disp, int[] values, int index, int count) {
        putArray(target, disp, values, index, count, Datatype.INT);
    }

    private void putArray(int target, long disp, Object values, int index, int count, Datatype element) {
        try (Guard _ = lifetime.enter()) {
            transfers.putArray(target, disp, values, index, count, element.map());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Fills a whole segment, heap or native, from the target. */
    public void get(int target, long disp, MemorySegment origin) {
        get(target, disp, origin, 0, origin.byteSize());
    }

    /** Fills {@code bytes} bytes of a segment, from byte {@code originOffset} on, from the target. */
    public void get(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        try (Guard _ = lifetime.enter()) {
            transfers.get(target, disp, origin, originOffset, bytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Fills {@code originCount} repeats of a datatype, from byte {@code originOffset} of a segment on, from the
     * target. The target's layout may differ, but must hold the same sequence of elements. The receiving side may be
     * longer, and must not overlap itself.
     */
    public void get(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType) {
        try (Guard _ = lifetime.enter()) {
            transfers.get(
                    target, disp, targetCount, targetType.map(), origin, originOffset, originCount, originType.map());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Fills {@code count} elements of an array, from element {@code index} on, from the target. */
    public void get(int target, long disp, double[] values, int index, int count) {
        getArray(target, disp, values, index, count, Datatype.DOUBLE);
    }

    /** As {@link #get(int, long, double[], int, int)}. */
    public void get(int target, long disp, float[] values, int index, int count) {
        getArray(target, disp, values, index, count, Datatype.FLOAT);
    }

    /** As {@link #get(int, long, double[], int, int)}. */
    public void get(int target, long disp, long[] values, int index, int count) {
        getArray(target, disp, values, index, count, Datatype.LONG);
    }

    /** As {@link #get(int, long, double[], int, int)}. */
    public void get(int target, long disp, int[] values, int index, int count) {
        getArray(target, disp, values, index, count, Datatype.INT);
    }

    private void getArray(int target, long disp, Object values, int index, int count, Datatype element) {
        try (Guard _ = lifetime.enter()) {
            transfers.getArray(target, disp, values, index, count, element.map());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Puts a {@code boolean}. */
    public void putBoolean(int target, long disp, boolean value) {
        putByte(target, disp, (byte) (value ? 1 : 0));
    }

    /** Gets a {@code boolean}. */
    public boolean getBoolean(int target, long disp) {
        return getByte(target, disp) != 0;
    }

    /** Puts a {@code byte}. */
    public void putByte(int target, long disp, byte value) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putByte(transfers.storeAddress(target, disp, Byte.BYTES), value);
            transfers.stored(target, disp, Byte.BYTES);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Gets a {@code byte}. */
    public byte getByte(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return Memory.getByte(transfers.loadAddress(target, disp, Byte.BYTES));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Puts a {@code char}. */
    public void putChar(int target, long disp, char value) {
        putShort(target, disp, (short) value);
    }

    /** Gets a {@code char}. */
    public char getChar(int target, long disp) {
        return (char) getShort(target, disp);
    }

    /** Puts a {@code short}. */
    public void putShort(int target, long disp, short value) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putShort(transfers.storeAddress(target, disp, Short.BYTES), value);
            transfers.stored(target, disp, Short.BYTES);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Gets a {@code short}. */
    public short getShort(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return Memory.getShort(transfers.loadAddress(target, disp, Short.BYTES));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Puts an {@code int}. */
    public void putInt(int target, long disp, int value) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putInt(transfers.storeAddress(target, disp, Integer.BYTES), value);
            transfers.stored(target, disp, Integer.BYTES);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Gets an {@code int}. */
    public int getInt(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return Memory.getInt(transfers.loadAddress(target, disp, Integer.BYTES));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Puts a {@code long}. */
    public void putLong(int target, long disp, long value) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putLong(transfers.storeAddress(target, disp, Long.BYTES), value);
            transfers.stored(target, disp, Long.BYTES);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Gets a {@code long}. */
    public long getLong(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return Memory.getLong(transfers.loadAddress(target, disp, Long.BYTES));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Puts a {@code float}. */
    public void putFloat(int target, long disp, float value) {
        putInt(target, disp, Float.floatToRawIntBits(value));
    }

    /** Gets a {@code float}. */
    public float getFloat(int target, long disp) {
        return Float.intBitsToFloat(getInt(target, disp));
    }

    /** Puts a {@code double}. */
    public void putDouble(int target, long disp, double value) {
        putLong(target, disp, Double.doubleToRawLongBits(value));
    }

    /** Gets a {@code double}. */
    public double getDouble(int target, long disp) {
        return Double.longBitsToDouble(getLong(target, disp));
    }

    /** Combines a whole segment of elements of a predefined type into the target, atomically element by element. */
    public void accumulate(int target, long disp, MemorySegment origin, Datatype element, Op op) {
        try (Guard _ = lifetime.enter()) {
            atomics.accumulate(target, disp, origin, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Combines elements into the target, atomically element by element. The arguments are those of the {@code put} that
     * takes datatypes. Both datatypes must be built from the same predefined type.
     */
    public void accumulate(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType,
            Op op) {
        try (Guard _ = lifetime.enter()) {
            atomics.accumulate(
                    target,
                    disp,
                    targetCount,
                    targetType.map(),
                    origin,
                    originOffset,
                    originCount,
                    originType.map(),
                    op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Accumulates {@code count} elements of an array, from element {@code index} on. */
    public void accumulate(int target, long disp, double[] values, int index, int count, Op op) {
        accumulateArray(target, disp, values, index, count, Datatype.DOUBLE, op);
    }

    /** As {@link #accumulate(int, long, double[], int, int, Op)}. */
    public void accumulate(int target, long disp, float[] values, int index, int count, Op op) {
        accumulateArray(target, disp, values, index, count, Datatype.FLOAT, op);
    }

    /** As {@link #accumulate(int, long, double[], int, int, Op)}. */
    public void accumulate(int target, long disp, long[] values, int index, int count, Op op) {
        accumulateArray(target, disp, values, index, count, Datatype.LONG, op);
    }

    /** As {@link #accumulate(int, long, double[], int, int, Op)}. */
    public void accumulate(int target, long disp, int[] values, int index, int count, Op op) {
        accumulateArray(target, disp, values, index, count, Datatype.INT, op);
    }

    private void accumulateArray(int target, long disp, Object values, int index, int count, Datatype element, Op op) {
        try (Guard _ = lifetime.enter()) {
            atomics.accumulateArray(target, disp, values, index, count, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Accumulates as many elements of a predefined type as fill {@code result}, and stores their old values there.
     * With {@link Op#NO_OP} it is an atomic read, and {@code origin} may be null.
     */
    public void getAccumulate(
            int target, long disp, @Nullable MemorySegment origin, MemorySegment result, Datatype element, Op op) {
        try (Guard _ = lifetime.enter()) {
            long count = Atomics.countIn(result, element.map());
            long given = origin == null || op == Op.NO_OP ? count : Atomics.countIn(origin, element.map());
            atomics.getAccumulate(
                    target,
                    disp,
                    count,
                    element.map(),
                    origin,
                    0,
                    given,
                    element.map(),
                    result,
                    0,
                    count,
                    element.map(),
                    op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As the {@code accumulate} that takes datatypes, and stores the old values in {@code result}. That must not
     * overlap {@code origin}; the check for this is exact only if both layouts ascend in memory. With {@link Op#NO_OP}
     * the origin's arguments are ignored.
     */
    public void getAccumulate(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            @Nullable MemorySegment origin,
            long originOffset,
            long originCount,
            @Nullable Datatype originType,
            MemorySegment result,
            long resultOffset,
            long resultCount,
            Datatype resultType,
            Op op) {
        try (Guard _ = lifetime.enter()) {
            atomics.getAccumulate(
                    target,
                    disp,
                    targetCount,
                    targetType.map(),
                    origin,
                    originOffset,
                    originCount,
                    originType == null ? null : originType.map(),
                    result,
                    resultOffset,
                    resultCount,
                    resultType.map(),
                    op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically combines one element of any predefined type into the target, and stores its old value in {@code
     * result}. Needs no epoch.
     */
    public void fetchAndOp(
            int target, long disp, @Nullable MemorySegment operand, MemorySegment result, Datatype element, Op op) {
        try (Guard _ = lifetime.enter()) {
            atomics.fetchAndOp(target, disp, operand, result, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically replaces one integer, boolean or byte element if it equals {@code expected}, and stores its old value
     * in {@code result}. Needs no epoch.
     */
    public void compareAndSwap(
            int target,
            long disp,
            MemorySegment expected,
            MemorySegment value,
            MemorySegment result,
            Datatype element) {
        try (Guard _ = lifetime.enter()) {
            atomics.compareAndSwap(target, disp, expected, value, result, element.map());
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into a {@code long}, and returns its old value. Needs no epoch. */
    public long fetchAndOpLong(int target, long disp, long operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpLong(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into an {@code int}, and returns its old value. Needs no epoch. */
    public int fetchAndOpInt(int target, long disp, int operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpInt(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into a {@code short}, and returns its old value. Needs no epoch. */
    public short fetchAndOpShort(int target, long disp, short operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpShort(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into a signed {@code byte}, and returns its old value. Needs no epoch. */
    public byte fetchAndOpByte(int target, long disp, byte operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpByte(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into a {@code float}, and returns its old value. Needs no epoch. */
    public float fetchAndOpFloat(int target, long disp, float operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpFloat(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Atomically combines the operand into a {@code double}, and returns its old value. Needs no epoch. */
    public double fetchAndOpDouble(int target, long disp, double operand, Op op) {
        try (Guard _ = lifetime.enter()) {
            return atomics.fetchAndOpDouble(target, disp, operand, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically replaces a {@code long} if it equals {@code expected}, and returns its old value. Needs no epoch.
     */
    public long compareAndSwapLong(int target, long disp, long expected, long value) {
        try (Guard _ = lifetime.enter()) {
            return atomics.compareAndSwapLong(target, disp, expected, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically replaces an {@code int} if it equals {@code expected}, and returns its old value. Needs no epoch.
     */
    public int compareAndSwapInt(int target, long disp, int expected, int value) {
        try (Guard _ = lifetime.enter()) {
            return atomics.compareAndSwapInt(target, disp, expected, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically replaces a {@code short} if it equals {@code expected}, and returns its old value. Needs no epoch.
     */
    public short compareAndSwapShort(int target, long disp, short expected, short value) {
        try (Guard _ = lifetime.enter()) {
            return atomics.compareAndSwapShort(target, disp, expected, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically replaces a signed {@code byte} if it equals {@code expected}, and returns its old value. Needs no
     * epoch.
     */
    public byte compareAndSwapByte(int target, long disp, byte expected, byte value) {
        try (Guard _ = lifetime.enter()) {
            return atomics.compareAndSwapByte(target, disp, expected, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As the {@code put} that takes datatypes, and returns a request, which is already complete. Needs a lock on the
     * target.
     */
    public Request rput(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType) {
        checkLocked(target, "rput");
        put(target, disp, targetCount, targetType, origin, originOffset, originCount, originType);
        return Request.COMPLETE;
    }

    /**
     * As the {@code get} that takes datatypes, and returns a request, which is already complete. Needs a lock on the
     * target.
     */
    public Request rget(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType) {
        checkLocked(target, "rget");
        get(target, disp, targetCount, targetType, origin, originOffset, originCount, originType);
        return Request.COMPLETE;
    }

    /**
     * As the {@code accumulate} that takes datatypes, and returns a request, which is already complete. Needs a lock on
     * the target.
     */
    public Request raccumulate(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            Datatype originType,
            Op op) {
        checkLocked(target, "raccumulate");
        accumulate(target, disp, targetCount, targetType, origin, originOffset, originCount, originType, op);
        return Request.COMPLETE;
    }

    /**
     * As the {@code getAccumulate} that takes datatypes, and returns a request, which is already complete. Needs a lock
     * on the target.
     */
    public Request rgetAccumulate(
            int target,
            long disp,
            long targetCount,
            Datatype targetType,
            @Nullable MemorySegment origin,
            long originOffset,
            long originCount,
            @Nullable Datatype originType,
            MemorySegment result,
            long resultOffset,
            long resultCount,
            Datatype resultType,
            Op op) {
        checkLocked(target, "rgetAccumulate");
        getAccumulate(
                target,
                disp,
                targetCount,
                targetType,
                origin,
                originOffset,
                originCount,
                originType,
                result,
                resultOffset,
                resultCount,
                resultType,
                op);
        return Request.COMPLETE;
    }

    /**
     * Reads a {@code long}, aligned to 8 bytes, with acquire semantics: later accesses are not reordered before it.
     * Needs no epoch.
     */
    public long getLongAcquire(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return atomics.getLongAcquire(target, disp);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Writes a {@code long}, aligned to 8 bytes, with release semantics: earlier accesses are not reordered after it.
     * Needs no epoch. Unlike a signal, it does not wake waiting threads.
     */
    public void putLongRelease(int target, long disp, long value) {
        try (Guard _ = lifetime.enter()) {
            atomics.putLongRelease(target, disp, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Atomically updates a signal word, which is any {@code long} aligned to 8 bytes, and wakes those who wait for it.
     * Needs no epoch.
     *
     * @param op {@link Op#REPLACE} or {@link Op#SUM}
     */
    public void signal(int target, long disp, long value, Op op) {
        try (Guard _ = lifetime.enter()) {
            signalling.signal(target, disp, value, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Puts a whole segment and then {@linkplain #signal signals} the same target: whoever sees the signal sees the
     * data. Needs no epoch.
     */
    public void putWithSignal(int target, long disp, MemorySegment origin, long signalDisp, long value, Op op) {
        putWithSignal(target, disp, origin, 0, origin.byteSize(), signalDisp, value, op);
    }

    /** Puts part of a segment and then {@linkplain #signal signals} the same target. Needs no epoch. */
    public void putWithSignal(
            int target,
            long disp,
            MemorySegment origin,
            long originOffset,
            long bytes,
            long signalDisp,
            long value,
            Op op) {
        try (Guard _ = lifetime.enter()) {
            signalling.putWithSignal(target, disp, origin, originOffset, bytes, signalDisp, value, op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until a signal word meets a comparison, and returns the word. Needs no epoch. A change that is not made by
     * a signal is noticed too, but a sleeping thread may notice it up to 20 ms late.
     *
     * @param source the rank that is to signal, or {@link #ANY_SOURCE}; with {@link #PROC_NULL} it returns 0 at once
     * @throws RankFailedException if the source has died, left or closed the window. If the source has not yet entered
     *     the job, the call waits
     */
    public long awaitSignal(int target, long disp, Comparison comparison, long value, int source) {
        try (Guard _ = lifetime.enter()) {
            return signalling.awaitSignal(target, disp, comparison, value, source, Wait.FOREVER);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #awaitSignal(int, long, Comparison, long, int)}, for a limited time.
     *
     * @throws RmaException of class {@code TIMEOUT} if the time passes first
     */
    public long awaitSignal(int target, long disp, Comparison comparison, long value, int source, Duration timeout) {
        try (Guard _ = lifetime.enter()) {
            return signalling.awaitSignal(target, disp, comparison, value, source, Deadline.nanos(timeout));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #awaitSignal(int, long, Comparison, long, int)}, but returns false if the time passes first. Read the
     * word with {@link #getLongAcquire}.
     */
    public boolean tryAwaitSignal(
            int target, long disp, Comparison comparison, long value, int source, Duration timeout) {
        try (Guard _ = lifetime.enter()) {
            return signalling.tryAwaitSignal(target, disp, comparison, value, source, Deadline.nanos(timeout));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until all ranks have called it. It completes the operations before it, and gives access to all targets
     * until the next synchronisation call. Collective.
     */
    public void fence() {
        try (Guard _ = lifetime.enter()) {
            active.fence(false, false, false);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #fence()}, with assertions.
     *
     * @throws RmaException of class {@code ASSERT} if an assertion does not apply to this call
     */
    public void fence(Set<Assertion> assertions) {
        try (Guard _ = lifetime.enter()) {
            checkAssertions(assertions, OF_FENCE);
            active.fence(
                    assertions.contains(Assertion.NOSTORE),
                    assertions.contains(Assertion.NOPRECEDE),
                    assertions.contains(Assertion.NOSUCCEED));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Exposes this rank's part to the origins, until {@link #await()}. */
    public void post(Group origins) {
        try (Guard _ = lifetime.enter()) {
            active.post(origins, false);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #post(Group)}, with assertions.
     *
     * @throws RmaException of class {@code ASSERT} if an assertion does not apply to this call
     */
    public void post(Group origins, Set<Assertion> assertions) {
        try (Guard _ = lifetime.enter()) {
            checkAssertions(assertions, OF_POST);
            active.post(origins, assertions.contains(Assertion.NOSTORE));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Blocks until each target has posted to this rank, and gives access to them until {@link #complete()}. */
    public void start(Group targets) {
        try (Guard _ = lifetime.enter()) {
            active.start(targets);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #start(Group)}, with assertions.
     *
     * @throws RmaException of class {@code ASSERT} if an assertion does not apply to this call
     */
    public void start(Group targets, Set<Assertion> assertions) {
        accept(assertions, OF_ACCESS);
        start(targets);
    }

    /** Completes the operations since {@code start}, and tells the targets. */
    public void complete() {
        try (Guard _ = lifetime.enter()) {
            active.complete();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until each origin of the last {@code post} has completed. If an origin fails, the call throws, and the
     * epoch is over all the same.
     */
    public void await() {
        try (Guard _ = lifetime.enter()) {
            active.endExposure(true);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Does what {@link #await()} does and returns true, if that would not block; otherwise changes nothing. */
    public boolean test() {
        try (Guard _ = lifetime.enter()) {
            return active.endExposure(false);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until this process holds the lock on the target's part, which gives access to it until {@link #unlock}.
     * The target takes no part, and may be absent or dead. The lock belongs to the process, so it does not keep threads
     * apart and is not re-entrant; see {@link SharedLock} for that.
     *
     * <p>The lock is not first come, first served: whichever rank is running when it becomes free takes it. Once a rank
     * has waited for a millisecond, the others let the longest waiter go first. If that waiter is dead or stopped, they
     * do so once, for about 50 ms. A reader gives way for at most a second, because the readers that hold the lock may
     * be waiting for it. So readers that keep overlapping, and each hold the lock for longer than that, can starve a
     * writer. A {@code tryLock} whose time has run out makes one last attempt out of turn.
     *
     * @throws LockAbandonedException if the last exclusive holder did not unlock; see {@link #recover}
     */
    public void lock(int target, LockType type) {
        lock(target, type, Wait.FOREVER);
    }

    /**
     * As {@link #lock(int, LockType)}, with assertions.
     *
     * @throws RmaException of class {@code ASSERT} if an assertion does not apply to this call
     */
    public void lock(int target, LockType type, Set<Assertion> assertions) {
        accept(assertions, OF_ACCESS);
        lock(target, type);
    }

    /**
     * As {@link #lock(int, LockType)}, but returns false if the time passes first. {@link #lockHolders} tells which
     * ranks hold the lock.
     */
    public boolean tryLock(int target, LockType type, Duration timeout) {
        return lock(target, type, Deadline.nanos(timeout));
    }

    /** As {@link #lock(int, LockType)}, and returns a handle that unlocks at the end of a try-with-resources. */
    public LockHandle locked(int target, LockType type) {
        lock(target, type);
        int index = target == PROC_NULL ? lockHandles.length - 1 : target;
        LockHandle handle = lockHandles[index];
        if (handle == null) {
            handle = new LockHandle(this, target);
            lockHandles[index] = handle;
        }
        return handle;
    }

    void unlockIfHeld(int target) {
        try (Guard _ = lifetime.enter()) {
            if (target != PROC_NULL && passive.holds(target)) {
                passive.unlock(target);
            }
        } catch (RmaException e) {
            if (!lifetime.isClosed()) { // closing the window, in any thread, has given up its locks
                throw handled(e);
            }
        }
    }

    /** Completes the operations on the target, and releases its lock. */
    public void unlock(int target) {
        try (Guard _ = lifetime.enter()) {
            if (target != PROC_NULL) {
                passive.unlock(target);
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until this process holds a shared lock on every rank, which it keeps until {@link #unlockAll()}. If the
     * call throws, it has taken none of them.
     *
     * @throws LockAbandonedException as {@code lock} does
     */
    public void lockAll() {
        lockAll(Wait.FOREVER);
    }

    /** As {@link #lockAll()}, but returns false, and holds no lock, if the time passes first. */
    public boolean tryLockAll(Duration timeout) {
        return lockAll(Deadline.nanos(timeout));
    }

    private boolean lockAll(long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            return passive.lockAll(timeoutNanos);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #lockAll()}, with assertions.
     *
     * @throws RmaException of class {@code ASSERT} if an assertion does not apply to this call
     */
    public void lockAll(Set<Assertion> assertions) {
        accept(assertions, OF_ACCESS);
        lockAll();
    }

    /** Completes all operations, and releases the locks of {@link #lockAll()}. */
    public void unlockAll() {
        try (Guard _ = lifetime.enter()) {
            passive.unlockAll();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns the live ranks that hold the target's lock at this moment. */
    public Group lockHolders(int target) {
        try (Guard _ = lifetime.enter()) {
            return passive.holders(target);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Gives up the target's lock as if this process had died: a shared lock is released, and an exclusive one is marked
     * abandoned and must be {@linkplain #recover recovered}. Call it instead of {@code unlock} if an update cannot be
     * finished.
     */
    public void abandon(int target) {
        try (Guard _ = lifetime.enter()) {
            if (target != PROC_NULL) {
                passive.abandon(target);
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until this process holds the target's lock exclusively, even if it is abandoned. If the holder has died,
     * the call waits until that process has exited completely. Repair the data, call {@link #markConsistent}, and
     * unlock. Another rank may have repaired the data already, so the repair must be safe to run on consistent data.
     */
    public void recover(int target) {
        recover(target, Wait.FOREVER);
    }

    /** As {@link #recover(int)}, but returns false if the time passes first. */
    public boolean tryRecover(int target, Duration timeout) {
        return recover(target, Deadline.nanos(timeout));
    }

    private boolean recover(int target, long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            return target == PROC_NULL || passive.recover(target, timeoutNanos);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Declares that the data under a {@linkplain #recover recovered} lock is consistent again. Without this, unlocking
     * leaves the lock abandoned.
     *
     * @throws RmaException of class {@code RMA_SYNC} unless this process holds the lock exclusively
     */
    public void markConsistent(int target) {
        try (Guard _ = lifetime.enter()) {
            if (target != PROC_NULL) {
                passive.markConsistent(target);
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns a view of the {@link SharedLock} that is stored at a displacement, which must be aligned to 8 bytes. The
     * lock takes {@link SharedLock#byteSize} bytes. They must be zero before its first use, and the program must not
     * write to them.
     *
     * @throws RmaException of class {@code RMA_FLAVOR} in a created or dynamic window
     */
    public SharedLock sharedLock(int target, long disp) {
        try (Guard _ = lifetime.enter()) {
            return new SharedLock(this, target, disp, engine.lockAddress(target, disp));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Makes the operations on a locked target visible to all ranks. */
    public void flush(int target) {
        try {
            lifetime.checkOpen(); // it touches no shared memory, so it needs no guard
            if (target != PROC_NULL) {
                passive.flush(target);
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Makes the operations on all locked targets visible to all ranks. */
    public void flushAll() {
        try (Guard _ = lifetime.enter()) {
            passive.flushAll();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Completes the operations on a locked target locally. Operations are always locally complete when they return, so
     * this only checks the epoch.
     */
    public void flushLocal(int target) {
        checkLocked(target, "flushLocal");
    }

    /** As {@link #flushLocal}, for all locked targets. */
    public void flushLocalAll() {
        try (Guard _ = lifetime.enter()) {
            passive.checkAnyLocked("flushLocalAll");
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Orders this thread's direct loads and stores with a full fence, and in the {@linkplain MemoryModel#SEPARATE
     * separate model} also copies changes between the buffer and its public copy. Legal in any epoch, or none.
     */
    public void sync() {
        try (Guard _ = lifetime.enter()) {
            passive.sync();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Blocks until all ranks have called it, and then closes the window and gives back its memory and its name.
     * Collective.
     *
     * @throws RankFailedException if a rank has failed; the window is closed all the same
     * @throws RmaException of class {@code RMA_SYNC} if an epoch is open, in which case the window stays usable;
     *     {@code NOT_SAME} if another rank has called {@code fence} instead, in which case the window is closed
     */
    public void free() {
        try {
            engine.free();
        } catch (RmaException e) {
            throw reported(e);
        }
    }

    /**
     * Closes the window on this rank, without waiting for any other. Its part of an allocated window stays usable; an
     * exclusive lock that it holds is abandoned; and ranks that wait for a call that it has not made get a
     * {@link RankFailedException}. A call that another thread is making at the same time either completes correctly or
     * throws. If I/O is under way on one of the window's segments, the memory and the locks are released when the I/O
     * has finished. A second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    @Override
    public String toString() {
        return flavor() + " window \"" + options.name() + "\" on " + communicator;
    }

    private boolean lock(int target, LockType type, long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            boolean exclusive = Objects.requireNonNull(type, "type") == LockType.EXCLUSIVE;
            return target == PROC_NULL || passive.lock(target, exclusive, timeoutNanos);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    private void checkLocked(int target, String call) {
        try (Guard _ = lifetime.enter()) {
            if (target != PROC_NULL) {
                passive.checkLocked(target, call);
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    private void accept(Set<Assertion> assertions, Set<Assertion> allowed) {
        try {
            checkAssertions(assertions, allowed);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    private static void checkAssertions(Set<Assertion> assertions, Set<Assertion> allowed) {
        for (Assertion assertion : ASSERTIONS) {
            if (assertions.contains(assertion) && !allowed.contains(assertion)) {
                throw new RmaException(ErrorClass.ASSERT, "This call takes " + allowed + ", but not " + assertion);
            }
        }
    }

    WindowEngine engine() {
        return engine;
    }

    RmaException handled(RmaException met) {
        return reported(lifetime.explain(met));
    }

    private RmaException reported(RmaException error) {
        errorHandler.handle(communicator, this, error);
        return error;
    }
}
