package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a dynamic window. A displacement is an offset in the target's heap file, which an origin maps when it
 * first needs it. Every access is checked against the target's own {@link RegionTable}; an origin remembers only where
 * in the table to look first, so nothing that it keeps can go stale.
 */
public final class Regions {
    private static final int GUESSES = 8192;
    private static final long LEAST_VIEW_BYTES = 64L << 20;

    private final WindowScope scope;
    private final WindowMemory memory;
    private final Heap heap;
    private final WindowTrace trace;
    private final int rank;
    private final char[] guesses = new char[GUESSES];
    /** Each target's heap. Read without a lock: a mapping's fields are final, and an outgrown one stays valid. */
    private final @Nullable Mapping[] views;

    private final Map<Long, Pin> pinsByAddress = new HashMap<>();
    private long reservedBytes;

    Regions(WindowScope scope, WindowMemory memory, Heap heap, WindowTrace trace) {
        this.scope = scope;
        this.memory = memory;
        this.heap = heap;
        this.trace = trace;
        rank = scope.members().rank();
        views = new Mapping[scope.members().size()];
    }

    public synchronized long attach(MemorySegment region) {
        scope.checkOpen();
        UserSegments.check("memory to attach", region, true);
        makeRoom();
        Pin pin = heap.pin(region);
        if (pin == null) {
            throw new RmaException(
                    ErrorClass.RMA_ATTACH,
                    "Other ranks cannot map " + region + ". Attach memory from Communicator.allocator(), or expose this"
                            + " with Window.create");
        }
        if (!RegionTable.add(memory.share(rank), pin.offset(), pin.offset() + region.byteSize())) {
            pin.release();
            throw new RmaException(ErrorClass.RMA_ATTACH, region + " overlaps a region that is attached already");
        }
        pinsByAddress.put(region.address(), pin);
        if (Trace.ON) {
            trace.mark(TraceEvent.ATTACH, rank, pin.offset());
        }
        return pin.offset();
    }

    private void makeRoom() {
        if (pinsByAddress.size() == RegionTable.MAX_REGIONS) {
            throw new RmaException(
                    ErrorClass.RMA_ATTACH, "A rank can attach " + RegionTable.MAX_REGIONS + " regions to one window");
        }
        if ((pinsByAddress.size() + 1L) * RegionTable.ENTRY_LENGTH > reservedBytes) {
            long table = memory.header().parts().get(rank).offset();
            long more = Math.max(reservedBytes, Memory.PAGE_BYTES);
            try (SharedFile file = SharedFile.open(memory.path())) {
                file.reserve(table + RegionTable.copyOffset(0) + reservedBytes, more);
                file.reserve(table + RegionTable.copyOffset(1) + reservedBytes, more);
            }
            reservedBytes += more;
        }
    }

    public synchronized void detach(MemorySegment region) {
        scope.checkOpen();
        Pin pin = region.isNative() ? pinsByAddress.remove(region.address()) : null;
        if (pin == null) {
            throw new RmaException(ErrorClass.BASE, "No attached region starts where " + region + " does");
        }
        if (Trace.ON) {
            trace.mark(TraceEvent.DETACH, rank, pin.offset());
        }
        RegionTable.remove(memory.share(rank), pin.offset());
        pin.release();
    }

    /** Returns the address of the target's displacement 0, having checked that a range is attached. */
    long base(Part part, long start, long end) {
        int slot = ((int) (start >>> 6 ^ start >>> 19) + 977 * part.rank) & (GUESSES - 1);
        if (!RegionTable.holdsAt(part.address, guesses[slot], start, end)) {
            guesses[slot] = (char) find(part, start, end);
        }
        Mapping view = views[part.rank];
        return (view != null && end <= view.bytes() ? view : map(part.rank, end)).address();
    }

    private int find(Part part, long start, long end) {
        int index = RegionTable.find(part.address, start, end);
        if (index < 0) {
            throw new RmaException(
                    ErrorClass.RMA_RANGE,
                    "The " + (end - start) + " bytes at displacement " + start + " are not all attached at rank "
                            + part.rank);
        }
        return index;
    }

    private synchronized Mapping map(int target, long end) {
        scope.checkOpen();
        Mapping view = views[target];
        if (view != null && end <= view.bytes()) {
            return view;
        }
        int incarnation = Opening.incarnation(scope.openers().opening(target));
        Path path = scope.job().heapFile(scope.jobRank(target), incarnation);
        try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.WRITE)) {
            if (file == null) {
                throw scope.job().failures().memoryGone(target, scope.openers().ofOpening(target));
            }
            view = file.map(0, Math.max(LEAST_VIEW_BYTES, 2 * end), 1); // past the file's end is only address space
        }
        views[target] = scope.lifetime().adopt(view);
        return view;
    }

    synchronized void releasePins() {
        pinsByAddress.values().forEach(Pin::release);
    }
}
