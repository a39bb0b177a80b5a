package dev.oriel.internal.job;

import dev.oriel.internal.sys.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a file that can be closed under running threads.
 *
 * <p>Users get segments of a shared arena, which throw once it is closed. Oriel's own code uses raw addresses and would
 * die on an unmapped page, so closing only puts private zeros in the file's place. The address space is given back when
 * the collector finds this object unreachable: code that uses an address keeps the mapping reachable until it is done.
 */
public final class Mapping implements AutoCloseable {
    private final long address;
    private final long bytes;
    private @Nullable Arena arena;
    private boolean closed;

    Mapping(long address, long bytes) {
        this.address = address;
        this.bytes = bytes;
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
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
        return Pages.view(address, bytes, arena);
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
        if (offset < bytes) {
            Pages.blank(address + offset, bytes - offset);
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
            Blanks.add(this);
        }
    }
}
