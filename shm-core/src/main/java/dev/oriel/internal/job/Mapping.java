package dev.oriel.internal.job;

import dev.oriel.internal.sys.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a file that can be closed under running threads.
 *
 * <p>Users get segments of a shared arena, which throw once it is closed. Oriel's own code uses raw addresses and would
 * die on an unmapped page, so closing only puts private zeros in the file's place. The address space is given back when
 * the collector finds this object unreachable: code that uses an address keeps the mapping reachable until it is done.
 */
public final class Mapping implements AutoCloseable {
    private static final Map<Long, Range> CLOSED = new ConcurrentHashMap<>();

    private final Range range;
    private @Nullable Arena arena;
    private boolean closed;

    Mapping(long address, long bytes) {
        range = new Range(address, bytes);
    }

    /** Takes over the address space of a closed mapping, for a caller that maps the very same file there again. */
    static boolean reclaim(long address, long bytes) {
        Range closed = CLOSED.get(address);
        return closed != null && closed.bytes == bytes && CLOSED.remove(address, closed);
    }

    public long address() {
        return range.address;
    }

    public long bytes() {
        return range.bytes;
    }

    /** Returns the whole range. The arena is made on first use, since closing one stops every thread briefly. */
    @SuppressWarnings("MustBeClosedChecker")
    public synchronized MemorySegment segment() {
        if (closed) {
            throw new IllegalStateException("Already closed");
        }
        if (arena == null) {
            arena = Arena.ofShared();
        }
        return Pages.view(range.address, range.bytes, arena);
    }

    /** Cuts this process off from the file from {@code offset} on, and leaves what lies before it mapped. */
    public synchronized void closeFrom(long offset) {
        if (arena != null) {
            try {
                arena.close();
            } catch (IllegalStateException inUse) {
                return; // A native call or a channel holds a segment. close() keeps the range for good.
            } finally {
                blankFrom(offset);
            }
            arena = null;
        } else {
            blankFrom(offset);
        }
    }

    private void blankFrom(long offset) {
        if (offset < range.bytes) {
            Pages.blank(range.address + offset, range.bytes - offset);
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        closeFrom(0);
        if (arena == null) {
            CLOSED.put(range.address, range);
            Unmapper.CLEANER.register(this, range);
        }
    }

    /** Holds the cleaner, so that its thread starts only when a mapping is closed. */
    private static final class Unmapper {
        static final Cleaner CLEANER = Cleaner.create();
    }

    private static final class Range implements Runnable {
        final long address;
        final long bytes;

        Range(long address, long bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        @Override
        public void run() {
            if (CLOSED.remove(address, this)) {
                Pages.unmap(address, bytes);
            }
        }
    }
}
