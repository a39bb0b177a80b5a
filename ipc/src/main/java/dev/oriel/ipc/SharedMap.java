package dev.oriel.ipc;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.GrowingWindow;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.window.Observation;
import dev.oriel.ipc.map.Index;
import dev.oriel.ipc.map.MapLayout;
import dev.oriel.ipc.map.MapMemory;
import dev.oriel.ipc.map.Scan;
import dev.oriel.ipc.map.Writer;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from bytes to bytes that all ranks of a job share. It grows as it is filled, and any process may be
 * killed at any moment: each entry then has its old value or its new one, and the others go on with no recovery code.
 *
 * {@snippet :
 * try (SharedMap map = SharedMap.open(comm, "prices")) {
 *     ConcurrentMap<String, Double> prices = map.asMap(Codec.STRING, Codec.DOUBLE);
 *     prices.put("ACME", 12.5);
 * }
 * }
 *
 * <p>Any number of threads may use one of these objects. Operations on one key are linearizable, and those that take
 * segments allocate nothing unless the map has to grow. A read takes no lock, and never waits for a writer. A change
 * waits while another thread is changing a key of the same shard, of which there are 64, or is taking or freeing
 * memory.
 *
 * <p>A key has 0 to 65,536 bytes, and a value up to 16 MiB. Calls throw {@link RmaException} of class {@code SIZE} past
 * those limits, {@code BUFFER} for a segment that cannot be used, {@code WIN} after a close, and {@code IO} if they
 * find the map damaged. A change also throws {@code NO_MEM} at the {@linkplain #setCeiling ceiling} or on a full file
 * system, and {@code INTERRUPTED} if it is interrupted while it waits; it has then changed no entry.
 *
 * <p>The entries may take 128 GiB in all, and an open map takes 144 GiB of address space.
 *
 * <p>The name is shared with the job's named windows. The map lasts until {@link Window#remove} or the end of the job.
 */
public final class SharedMap implements AutoCloseable {
    /** What {@link #get} returns for a key that is not there. */
    public static final long ABSENT = Index.ABSENT;

    private static final String NOUN = "map";

    private final Lifetime lifetime;
    private final MapMemory memory;
    private final Index index;
    private final BooleanSupplier isRemoved;
    // An observer has neither.
    private final @Nullable Attachment attachment;
    private final @Nullable Writer writer;

    private SharedMap(GrowingWindow window, String name) {
        attachment = window.attachment();
        lifetime = attachment.lifetime();
        memory = new MapMemory(attachment.memory().address(), name);
        index = new Index(memory);
        isRemoved = window::isRemoved;
        writer = new Writer(memory, window);
    }

    private SharedMap(Observation observation, String name) {
        attachment = null;
        lifetime = observation.lifetime();
        memory = new MapMemory(observation.address(), name);
        index = new Index(memory);
        isRemoved = observation::isRemoved;
        writer = null;
    }

    /**
     * Opens the map of that name, and creates an empty one if there is none. Not collective; waits for no peer.
     *
     * @param comm the job's own communicator
     * @throws RmaException of class {@code ARG} for a bad name, {@code INFO} if the name stands for something else,
     *     {@code WIN} if this rank has the map open; {@code NO_MEM}
     */
    public static SharedMap open(Communicator comm, String name) {
        try {
            GrowingWindow window =
                    GrowingWindow.open(comm, NOUN, name, MapLayout.LENGTH, MapLayout.SCHEMA, Writer.FIRST_RANGES);
            Lifetime lifetime = window.attachment().lifetime();
            try (Guard _ = lifetime.enter()) {
                return new SharedMap(window, name);
            } catch (RuntimeException | Error e) {
                lifetime.close();
                throw e;
            }
        } catch (RmaException e) {
            String other = "The name \"" + name + "\" stands for something other than a map of this version of Oriel";
            throw Attachment.reported(
                    comm, e.errorClass() == ErrorClass.INFO ? new RmaException(ErrorClass.INFO, other, e) : e);
        }
    }

    /** As {@link #observe(String, String, JobOptions)}, with the default options. */
    public static SharedMap observe(String job, String name) {
        return observe(job, name, JobOptions.defaults());
    }

    /**
     * Maps a job's map read-only, in a process that need be no rank. A call that would change it throws {@link
     * UnsupportedOperationException}.
     *
     * @param options where to look for the job
     * @throws RmaException of class {@code COMM} if there is no such job, and {@code WIN} if it has no such map
     */
    public static SharedMap observe(String job, String name, JobOptions options) {
        return new SharedMap(GrowingWindow.observe(options, job, NOUN, name, MapLayout.LENGTH, MapLayout.SCHEMA), name);
    }

    /**
     * Returns the length of a key's value, or {@link #ABSENT}. If the value fits into the segment, it is copied to its
     * start. If the map changes during the call, any of the segment may be overwritten, whatever the result. So it
     * must not overlap the key.
     */
    public long get(MemorySegment key, MemorySegment value) {
        try (Guard _ = lifetime.enter()) {
            checkLength("key", key, MapLayout.MAX_KEY_BYTES);
            long length = index.get(key, value);
            trace();
            return length;
        } catch (RmaException | IllegalStateException | IllegalArgumentException | WrongThreadException e) {
            throw handled(e);
        }
    }

    /** Gives a key a value. */
    public void put(MemorySegment key, MemorySegment value) {
        update(key, false, null, Objects.requireNonNull(value, "value"));
    }

    /** Gives a key a value if it has none, and returns whether it did. */
    public boolean putIfAbsent(MemorySegment key, MemorySegment value) {
        return update(key, true, null, Objects.requireNonNull(value, "value"));
    }

    /** Gives a key a new value if it has exactly the expected bytes, and returns whether it did. */
    public boolean replace(MemorySegment key, MemorySegment expected, MemorySegment value) {
        return update(key, false, Objects.requireNonNull(expected, "expected"), Objects.requireNonNull(value, "value"));
    }

    /** Removes a key, and returns whether it was there. It needs no memory. */
    public boolean remove(MemorySegment key) {
        return update(key, false, null, null);
    }

    /** Removes a key if it has exactly the expected bytes, and returns whether it did. */
    public boolean remove(MemorySegment key, MemorySegment expected) {
        return update(key, false, Objects.requireNonNull(expected, "expected"), null);
    }

    private boolean update(
            MemorySegment key, boolean onlyIfAbsent, @Nullable MemorySegment expected, @Nullable MemorySegment value) {
        try (Guard _ = lifetime.enter()) {
            checkLength("key", key, MapLayout.MAX_KEY_BYTES);
            if (value != null) {
                checkLength("value", value, MapLayout.MAX_VALUE_BYTES);
            }
            trace();
            boolean changed = writer().update(key, onlyIfAbsent, expected, value);
            trace();
            return changed;
        } catch (RmaException | IllegalStateException | WrongThreadException e) {
            throw handled(e);
        }
    }

    /** Returns the number of entries. While others change the map, it need not be that of any one moment. */
    public long size() {
        try (Guard _ = lifetime.enter()) {
            return index.size();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Gives the action a copy of each key and its value, in no order. The map may change meanwhile, also by the action.
     * A key that is there all the time is met exactly once, and any other at most once.
     */
    public void forEach(BiConsumer<MemorySegment, MemorySegment> action) {
        Scan scan = newScan();
        for (Scan.Entry entry; (entry = advance(scan)) != null; ) {
            action.accept(MemorySegment.ofArray(entry.key()), MemorySegment.ofArray(entry.value()));
        }
    }

    Scan newScan() {
        return new Scan(memory);
    }

    Scan.@Nullable Entry advance(Scan scan) {
        try (Guard _ = lifetime.enter()) {
            Scan.Entry entry = scan.next();
            trace();
            return entry;
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns a view of this map with objects for keys and values. It takes no null, its iterators go as {@link
     * #forEach} does, and a function given to {@code compute} or {@code merge} may be called more than once.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the values
     */
    public <K, V> ConcurrentMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
        return new MapView<>(this, Objects.requireNonNull(keys, "keys"), Objects.requireNonNull(values, "values"));
    }

    /** Returns the memory that the map has taken for its entries and its index. It never falls. */
    public long byteSize() {
        try (Guard _ = lifetime.enter()) {
            return memory.byteSize();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Keeps {@link #byteSize} from growing past a limit. It holds for all ranks, and is stored with the map. {@link
     * Long#MAX_VALUE} lifts it.
     *
     * @throws RmaException of class {@code SIZE} unless the limit is positive
     */
    public void setCeiling(long bytes) {
        try (Guard _ = lifetime.enter()) {
            if (bytes < 1) {
                throw new RmaException(ErrorClass.SIZE, "A map's ceiling must be positive, not " + bytes);
            }
            writer().setCeiling(bytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns whether the name has been {@linkplain Window#remove removed}. Those who have the map open keep it. */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return isRemoved.getAsBoolean();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Closes the map for this rank, without waiting. The entries stay. A call that is under way in another thread
     * throws, and may have made its change. A second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    /** Returns the map's name, for messages. */
    @Override
    public String toString() {
        return memory.toString();
    }

    private Writer writer() {
        if (writer == null) {
            throw new UnsupportedOperationException("An observer cannot change " + this);
        }
        return writer;
    }

    private static void checkLength(String role, MemorySegment bytes, int most) {
        if (bytes.byteSize() > most) {
            throw new RmaException(
                    ErrorClass.SIZE, "A map's " + role + " may have " + most + " bytes, not " + bytes.byteSize());
        }
    }

    /** An entry orders what its writer did before it with what its reader does after it, as a message does. */
    private void trace() {
        if (Trace.ON && attachment != null) {
            attachment.traceMessage();
        }
    }

    private RmaException handled(RuntimeException met) {
        RmaException error = met instanceof RmaException own
                ? own
                : new RmaException(ErrorClass.BUFFER, "A segment is closed, read-only or another thread's", met);
        return attachment != null ? attachment.handled(error) : lifetime.explain(error);
    }
}
