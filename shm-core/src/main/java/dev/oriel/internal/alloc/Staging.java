package dev.oriel.internal.alloc;

import dev.oriel.internal.memory.Lifetime;

/** A range of a rank's heap that Oriel itself uses. It is backed at once, and goes back when its parent closes. */
public final class Staging implements Lifetime.Owner {
    private final Heap heap;
    private final Heap.Extent extent;

    /** Takes whole pages of zeros. */
    public Staging(Heap heap, long bytes, Lifetime parent) {
        this.heap = heap;
        RuntimeException failure;
        synchronized (heap) { // so that a close neither takes the file away nor recycles the range before it is backed
            extent = heap.map(bytes, 1, parent);
            try {
                extent.lifetime().setOwner(this);
            } catch (RuntimeException e) { // the parent has closed, and will not call afterCutOff
                heap.recycle(extent);
                throw e;
            }
            try {
                heap.back(extent.offset(), bytes);
                return;
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        extent.lifetime().close(); // outside the lock, which a closing thread takes after its own
        throw failure;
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
