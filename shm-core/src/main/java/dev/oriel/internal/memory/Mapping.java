package dev.oriel.internal.memory;

import dev.oriel.internal.sys.Pages;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a file. Whoever alone knows its address closes it. One that other threads may use is handed to a
 * {@link Lifetime} instead.
 */
public final class Mapping implements AutoCloseable {
    private final long address;
    private final long bytes;

    private final boolean viewOnly;

    private boolean closed;

    Mapping(long address, long bytes, boolean viewOnly) {
        this.address = address;
        this.bytes = bytes;
        this.viewOnly = viewOnly;
    }

    public long address() {
        return address;
    }

    public long bytes() {
        return bytes;
    }

    /** Returns whether it is reached through checked segments only, so that no store can follow their close. */
    public boolean isViewOnly() {
        return viewOnly;
    }

    /** Maps the first pages again at another address, or returns null if the kernel refuses. */
    public @Nullable Mapping duplicate(long firstBytes) {
        long copy = Pages.duplicate(address, firstBytes);
        return copy < 0 ? null : new Mapping(copy, firstBytes, false);
    }

    /** Unmaps the range at once. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            AddressSpace.giveBack(address, bytes);
        }
    }
}
