package dev.oriel.internal.memory;

import dev.oriel.internal.sys.Pages;
import java.lang.foreign.MemorySegment;
import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The address ranges of closed {@link Lifetime}s, which now hold private zero pages. Each is unmapped once the garbage
 * collector shows that no call can still be using it.
 */
final class RetiredMappings {
    private static final Set<Retirement> WAITING = new HashSet<>();
    private static final Map<Long, Range> BY_ADDRESS = new HashMap<>();

    private RetiredMappings() {}

    /** Has blank mappings unmapped when their guard is unreachable. The guard must keep the returned object. */
    static synchronized Object add(List<Mapping> mappings, Lifetime.Guard guard) {
        Retirement retirement = new Retirement(guard);
        for (Mapping mapping : mappings) {
            Range range = BY_ADDRESS.get(mapping.address());
            if (range == null || !range.mappedAgain || range.bytes != mapping.bytes()) {
                range = new Range(mapping);
                BY_ADDRESS.put(range.address, range);
            }
            range.mappedAgain = false;
            range.viewOnly = mapping.isViewOnly();
            range.guards++;
            retirement.ranges.add(range);
        }
        WAITING.add(retirement);
        return Pages.whenUnreachable(retirement);
    }

    /** Hands a blank range back to a caller that maps a file over it, if no late store can come there. */
    static synchronized boolean reclaim(long address, long bytes) {
        Range range = BY_ADDRESS.get(address);
        if (range == null || range.mappedAgain || !range.viewOnly || range.bytes != bytes) {
            return false;
        }
        range.mappedAgain = true;
        return true;
    }

    /** Asks for a collection, unless nothing waits for one, and unmaps what it has freed. */
    static void collect() {
        if (count() > 0) {
            System.gc();
            unmapUnreachable();
        }
    }

    /** The cleaner would get there too, but in its own time. */
    private static synchronized void unmapUnreachable() {
        for (Retirement retirement : List.copyOf(WAITING)) {
            if (retirement.guard.refersTo(null)) {
                unmap(retirement);
            }
        }
    }

    /** Returns how many closed lifetimes still occupy address space. */
    static synchronized int count() {
        return WAITING.size();
    }

    private static synchronized void unmap(Retirement retirement) {
        if (!WAITING.remove(retirement)) {
            return;
        }
        for (Range range : retirement.ranges) {
            if (--range.guards == 0 && BY_ADDRESS.remove(range.address, range) && !range.mappedAgain) {
                Pages.unmap(range.address, range.bytes);
            }
        }
    }

    private static final class Retirement implements Consumer<MemorySegment> {
        final PhantomReference<Lifetime.Guard> guard;
        final List<Range> ranges = new ArrayList<>();

        Retirement(Lifetime.Guard guard) {
            this.guard = new PhantomReference<>(guard, null);
        }

        @Override
        public void accept(MemorySegment unused) {
            unmap(this);
        }
    }

    /** A range that is reclaimed and closed again waits for the guards of all its lifetimes. */
    private static final class Range {
        final long address;
        final long bytes;
        boolean viewOnly;
        boolean mappedAgain;
        int guards;

        Range(Mapping mapping) {
            address = mapping.address();
            bytes = mapping.bytes();
        }
    }
}
