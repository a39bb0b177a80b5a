package dev.oriel.internal.alloc;

import dev.oriel.internal.memory.Lifetime;

/** A range of a rank's heap that Oriel itself uses. It is backed at once, and goes back when its parent closes. */
public final class Staging implements Lifetime.Owner {
    private final Heap heap;
    private final Heap.Extent extent;

    /** Takes whole pages of zeros. */
    public Staging(Heap heap, long bytes, Lifetime parent) {
        this.heap = heap;
        extent = heap.map(bytes, 1, parent);
        extent.lifetime().setOwner(this);
        try {
            heap.back(extent.offset(), bytes);
        } catch (RuntimeException e) {
            extent.lifetime().close();
            throw e;
        }
    }

    public long offsetInFile() {
        return extent.offset();
    }

    /** Returns its address, for use inside the guard of its {@link #lifetime}. */
    public long address() {
        return extent.memory().address();
    }

    public Lifetime lifetime() {
        return extent.lifetime();
    }

    @Override
    public void afterCutOff() {
        heap.recycle(extent);
    }
}
