package dev.oriel.internal.alloc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The one sparse file from which all of a rank's allocators take their memory, and which its peers map by offset.
 *
 * <p>The file holds nothing but users' data. Its first page is never used, so that offset 0 can mean null. It never
 * shrinks, because a peer would die on a mapped page past its end.
 */
public final class Heap implements AutoCloseable {
    /** A quarter of the kernel's default {@code vm.max_map_count}. A JVM that runs out of mappings aborts. */
    static final int MAX_EXTENTS = 16_384;

    /** A page-aligned range of the file, its mapping, and the lifetime of that. */
    record Extent(long offset, MemorySegment memory, Lifetime lifetime) {}

    private final Path path;
    private final Lifetime parent;
    private final List<Allocator> allocators = new CopyOnWriteArrayList<>();
    private final Extents extents = new Extents(Memory.PAGE_BYTES);
    private @Nullable SharedFile file;
    private long fileBytes;
    private int extentCount;
    private long allocatorsMade;
    private boolean closed;

    /** Creates nothing: the file, which must not exist, is made when the first pool is. */
    public Heap(Path file, Lifetime parent) {
        path = file;
        this.parent = parent;
    }

    public synchronized Allocator newAllocator(Allocator.Policy policy) {
        checkOpen();
        allocatorsMade++;
        String name = policy.strategy() + " allocator " + allocatorsMade + " of " + path.getFileName();
        Allocator allocator = new Allocator(this, policy, name);
        allocators.add(allocator);
        return allocator;
    }

    /**
     * Keeps the block that holds some memory from being freed.
     *
     * @return null if the memory is not in this heap
     * @throws RmaException {@link ErrorClass#RMA_ATTACH} if it is in a pool, but not wholly inside one live block
     */
    public @Nullable Pin pin(MemorySegment memory) {
        // The address of a closed segment may belong to another block by now.
        if (memory.isNative() && memory.scope().isAlive()) {
            for (Allocator allocator : allocators) {
                Pin pin = allocator.pin(memory);
                if (pin != null) {
                    return pin;
                }
            }
        }
        return null;
    }

    /** Closes every allocator, unmaps even what is pinned, and removes the file's name. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        for (Allocator allocator : allocators) {
            allocator.closeWithHeap();
        }
        synchronized (this) {
            try (SharedFile closing = file) {
                file = null;
                if (closing != null) {
                    closing.delete();
                }
            }
        }
    }

    void forget(Allocator allocator) {
        allocators.remove(allocator);
    }

    /** Maps an unused range, none of which is backed yet. */
    Extent map(long bytes, long alignment) {
        return map(bytes, alignment, parent);
    }

    /** As {@link #map(long, long)}, for a range that closes with another lifetime of the job. */
    synchronized Extent map(long bytes, long alignment, Lifetime user) {
        checkOpen();
        if (extentCount == MAX_EXTENTS) {
            throw new RmaException(
                    ErrorClass.NO_MEM,
                    "A rank can have " + MAX_EXTENTS + " pools and direct blocks. Use the buddy strategy for more");
        }
        if (file == null) {
            file = SharedFile.create(path);
        }
        long offset = extents.take(bytes);
        try {
            if (offset + bytes > fileBytes) {
                file.resize(offset + bytes);
                fileBytes = offset + bytes;
            }
            Mapping mapping = file.map(offset, bytes, alignment);
            Lifetime lifetime = user.child(ErrorClass.ARG, "allocator", mapping);
            Extent extent = new Extent(offset, lifetime.view(mapping.address(), bytes), lifetime);
            extentCount++;
            return extent;
        } catch (RuntimeException e) {
            extents.giveBack(offset, bytes);
            throw e;
        }
    }

    /** Takes back a range that is no longer mapped. */
    synchronized void recycle(Extent extent) {
        long bytes = extent.memory().byteSize();
        if (file != null) { // else I/O on the range has outlasted the heap
            file.release(extent.offset(), bytes);
        }
        extents.giveBack(extent.offset(), bytes);
        extentCount--;
    }

    void back(long offset, long bytes) {
        file().reserve(offset, bytes);
    }

    void punch(long offset, long bytes) {
        file().release(offset, bytes);
    }

    /** The file is open for as long as any allocator has a pool. */
    private synchronized SharedFile file() {
        return Objects.requireNonNull(file);
    }

    private void checkOpen() {
        if (closed) {
            throw new RmaException(ErrorClass.COMM, "Cannot allocate: the communicator is closed");
        }
    }
}
