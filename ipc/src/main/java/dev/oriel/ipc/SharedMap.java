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
 * A hash table from bytes to bytes that all ranks of a job share. It grows as needed. If a process is killed during an
 * update, the entry has either its old or its new value. The next writer finishes or undoes the update and frees its
 * space, so the program needs no recovery code.
 *
 * {@snippet :
 * try (SharedMap map = SharedMap.open(comm, "prices")) {
 *     ConcurrentMap<String, Double> prices = map.asMap(Codec.STRING, Codec.DOUBLE);
 *     prices.put("ACME", 12.5);
 * }
 * }
 *
 * <p>Any number of threads may use one {@code SharedMap} object. Operations on one key are linearizable. Once warmed
 * up, those that take segments allocate no objects unless the map has to grow or the call fails. A read takes no lock,
 * and retries if a writer changes its bucket meanwhile. A write locks one of 64 shards, and briefly the map's free
 * list. So a suspended writer can block other writers until it resumes or dies. An interrupt ends the wait for a shard,
 * but not the wait for the free list.
 *
 * <p>A key has 0 to 65,536 bytes, and a value up to 16 MiB. Calls throw {@link RmaException} of class {@code SIZE}
 * beyond those limits, {@code BUFFER} for a segment that cannot be used, {@code WIN} after a close, and {@code IO} if
 * they find a broken reference in the map. Keys, values and locks have no checksum, so other damage goes unnoticed. A
 * write also throws {@code NO_MEM} at the {@linkplain #setCeiling ceiling} or on a full file system, and
 * {@code INTERRUPTED} if an interrupt ends its wait; in both cases it has changed no entry.
 *
 * <p>The entries may take 128 GiB in all. The map's file is sparse and 144 GiB long, and each open map takes that much
 * address space. So a process can open a few hundred maps, and none under a low {@code ulimit -v}. To copy a stored
 * job, use a tool that preserves holes, such as {@code tar --sparse}.
 *
 * <p>The name must differ from those of the job's windows, channels and servers. The map lasts until
 * {@link Window#remove} or the end of the job.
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
     * Opens the map with the given name, and creates an empty one if there is none. This call is not collective, and
     * does not wait for other ranks.
     *
     * @param comm the job's own communicator, not a derived one
     * @throws RmaException of class {@code ARG} for an invalid name; {@code INFO} if the name is in use for something
     *     else; {@code WIN} if this rank already has the map open; {@code NO_MEM} if there is not enough shared memory
     *     or address space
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
     * Opens a job's map read-only, from a process that does not have to be one of the job's ranks. A call that would
     * change it throws {@link UnsupportedOperationException}.
     *
     * @param options where to look for the job
     * @throws RmaException of class {@code COMM} if there is no such job, and {@code WIN} if it has no such map
     */
    public static SharedMap observe(String job, String name, JobOptions options) {
        return new SharedMap(GrowingWindow.observe(options, job, NOUN, name, MapLayout.LENGTH, MapLayout.SCHEMA), name);
    }

    /**
     * Looks up a key, and copies its value to the start of the {@code value} segment if it fits. If the map changes
     * during the call, any part of that segment may be overwritten, whatever the result, so it must not overlap the
     * key.
     *
     * @return the length of the value, even if it did not fit, or {@link #ABSENT}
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

    /** Sets a key's value. */
    public void put(MemorySegment key, MemorySegment value) {
        update(key, false, null, Objects.requireNonNull(value, "value"));
    }

    /** Sets a key's value if the key is absent, and returns whether it did. */
    public boolean putIfAbsent(MemorySegment key, MemorySegment value) {
        return update(key, true, null, Objects.requireNonNull(value, "value"));
    }

    /** Replaces a key's value if that equals the expected bytes, and returns whether it did. */
    public boolean replace(MemorySegment key, MemorySegment expected, MemorySegment value) {
        return update(key, false, Objects.requireNonNull(expected, "expected"), Objects.requireNonNull(value, "value"));
    }

    /** Removes a key, and returns whether it was there. This works even when the map is full. */
    public boolean remove(MemorySegment key) {
        return update(key, false, null, null);
    }

    /** Removes a key if its value equals the expected bytes, and returns whether it did. */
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

    /** Returns the number of entries. While others are changing the map, this is an estimate. */
    public long size() {
        try (Guard _ = lifetime.enter()) {
            return index.size();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Calls the action with a copy of each key and its value, in no particular order. The map may be changed meanwhile,
     * even by the action. A key that is present throughout is visited exactly once, and any other key at most once.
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
     * Returns a view of this map with objects for keys and values. The view allocates objects for each call, and
     * rejects null keys and values. Its iterators give the same guarantees as {@link #forEach}. A function given to
     * {@code compute} or {@code merge} may be called more than once.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the values
     */
    public <K, V> ConcurrentMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
        return new MapView<>(this, Objects.requireNonNull(keys, "keys"), Objects.requireNonNull(values, "values"));
    }

    /**
     * Returns the bytes of shared memory that the map has reserved for its entries and its index. An entry takes its
     * key, its value and a 16-byte header, rounded up to a multiple of 16. The index takes 64 bytes for every three or
     * four entries. The space of removed or replaced entries is reused for entries of any length, but the total never
     * shrinks.
     */
    public long byteSize() {
        try (Guard _ = lifetime.enter()) {
            return memory.byteSize();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Limits {@link #byteSize}. The limit applies to all ranks, and is stored with the map; {@link Long#MAX_VALUE}
     * removes it. A new value is written before the old one is freed, so at the limit even a put of the same length can
     * fail.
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

    /** Returns the map's name, for logs and error messages. */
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
