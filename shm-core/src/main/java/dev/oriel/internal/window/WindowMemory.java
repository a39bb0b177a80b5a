package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.Shareable;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this process has mapped of a window, and the views of it that users get. Memory that a created window exposes in
 * place is mapped afresh, even by its owner, so that no operation depends on anyone else's mapping staying open.
 *
 * <p>A window that can be opened again has to come back at the address that the ranks agreed on, while a thread that is
 * still in an old call may yet store to the addresses that it knows. So it is mapped twice. The agreed address serves
 * only users' segments, whose close the JVM makes exact, and operations go through a second mapping elsewhere.
 */
public final class WindowMemory {
    private final WindowHeader header;
    private final Path path;
    private final Lifetime lifetime;
    private final Mapping mapping;
    /** What to add to an address of the operations to get the users'. */
    private final long viewShift;

    private final boolean sameAddress;
    private final int rank;
    private final Part[] parts;
    private @Nullable Pin pin;
    private @Nullable PublicCopy publicCopy;

    /** Maps the window for a lifetime, which has adopted the mapping at the agreed address if there is one. */
    WindowMemory(WindowHeader header, SharedFile file, Lifetime lifetime, @Nullable Mapping agreed, int rank) {
        this.header = header;
        this.lifetime = lifetime;
        this.rank = rank;
        path = file.path();
        sameAddress = agreed != null;
        mapping = agreed != null && !agreed.isViewOnly()
                ? agreed
                : lifetime.adopt(file.map(0, header.length(), header.alignment()));
        viewShift = agreed == null ? 0 : agreed.address() - mapping.address();
        parts = new Part[header.size()];
        boolean allocated = header.isAllocated();
        for (int peer = 0; peer < parts.length; peer++) {
            WindowHeader.Extent extent = header.parts().get(peer);
            Source source = allocated ? new Source(nameOf(path), header.id(), extent.offset()) : null;
            long bytes = allocated ? extent.bytes() : 0;
            parts[peer] = new Part(peer, share(peer), bytes, extent.dispUnit(), allocated, lock(peer), source, null);
        }
    }

    static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    /** Maps each rank's memory of a created window, or its public copy. */
    void expose(List<CreationRequest> requests, MemorySegment own, @Nullable Pin ownPin) {
        pin = ownPin;
        for (int peer = 0; peer < parts.length; peer++) {
            CreationRequest request = requests.get(peer);
            Source source = request.source();

            long address = share(peer);
            if (source != null) {
                long lead = source.offset() % Memory.PAGE_BYTES;
                try (SharedFile file = source.openBeside(path)) {
                    address = lifetime.adopt(file.map(source.offset() - lead, lead + request.bytes(), 1))
                                    .address()
                            + lead;
                }
            }
            // Memory that is exposed in place goes back to its owner on close, so each access asks if it has.
            boolean quick = source == null ? request.bytes() == 0 : peer == rank;
            DirtyMap dirty = request.needsPublicCopy() ? PublicCopy.dirtyMapOf(address, request.bytes()) : null;
            parts[peer] =
                    new Part(peer, address, request.bytes(), request.dispUnit(), quick, lock(peer), source, dirty);
            if (dirty != null && peer == rank) {
                publicCopy = new PublicCopy(own, address, dirty, rank);
            }
        }
        parts[rank].segment = own;
    }

    /** Returns the address of a rank's share of the window's own file. */
    long share(int peer) {
        return mapping.address() + header.parts().get(peer).offset();
    }

    /** Returns where in the window's own file a user's view begins. A created window has views of other files. */
    long offsetInFile(MemorySegment view) {
        return header.isAllocated() ? view.address() - viewShift - mapping.address() : Shareable.ELSEWHERE;
    }

    long addressOf(long offsetInFile) {
        return mapping.address() + offsetInFile;
    }

    long control() {
        return mapping.address() + WindowLayout.controlOffset(parts.length);
    }

    private long lock(int peer) {
        return control() + ControlLayout.blockOffset(parts.length, peer) + ControlLayout.LOCK_OFFSET;
    }

    public WindowHeader header() {
        return header;
    }

    Path path() {
        return path;
    }

    Part[] parts() {
        return parts;
    }

    @Nullable
    PublicCopy publicCopy() {
        return publicCopy;
    }

    /** Returns whether any rank uses the separate model. */
    boolean hasPublicCopies() {
        for (Part part : parts) {
            if (part.dirty != null) {
                return true;
            }
        }
        return false;
    }

    public boolean isSeparate() {
        return publicCopy != null;
    }

    public boolean hasSameAddress() {
        return sameAddress;
    }

    /** Applies the wishes about pages, and returns the options as they turned out. */
    WindowSpec prepare(WindowSpec wanted) {
        boolean allocated = header.isAllocated();
        boolean hugePages = wanted.hugePages() && allocated && header.alignment() >= Pages.HUGE_PAGE_BYTES;
        boolean prefault = wanted.prefault() && header.flavor() != Flavor.DYNAMIC && !header.sparse();
        for (Part part : parts) {
            hugePages = hugePages && Paging.collapse(part.address, part.bytes);
            prefault = prefault
                    && Paging.prefault(part.address, part.bytes)
                    && (viewShift == 0 || Paging.prefault(part.address + viewShift, part.bytes));
        }
        long alignment = allocated ? header.alignment() : 1;
        Part own = parts[rank].bytes > 0 ? parts[rank] : parts[0];
        return new WindowSpec(
                header.name(),
                header.schema(),
                !header.contiguous(),
                alignment,
                prefault,
                hugePages,
                wanted.unifiedOnly(),
                wanted.nodes().isEmpty() || !allocated ? List.of() : Paging.nodesOf(own.address, own.bytes));
    }

    /** Returns the part as a segment; an empty one if it has only a public copy. */
    MemorySegment segment(Part part) {
        MemorySegment segment = part.segment;
        if (segment == null) {
            segment = part.source == null ? MemorySegment.NULL : lifetime.view(part.address + viewShift, part.bytes);
            part.segment = segment;
        }
        return segment;
    }

    MemorySegment allParts() {
        if (!header.contiguous()) {
            throw new RmaException(
                    ErrorClass.RMA_FLAVOR, "Only the parts of a contiguous shared window form one segment");
        }
        Part last = parts[parts.length - 1];
        return lifetime.view(share(0) + viewShift, last.address + last.bytes - share(0));
    }

    /** Returns where the memory lies, if that is within this window's parts. */
    @Nullable
    Source sourceOf(MemorySegment memory) {
        Part last = parts[parts.length - 1];
        for (Part part : parts) {
            long offset = memory.address() - viewShift - part.address;
            long reach = header.contiguous() ? last.address + last.bytes - part.address : part.bytes;
            if (part.source != null && offset >= 0 && offset <= reach - memory.byteSize()) {
                return new Source(part.source.fileName(), part.source.windowId(), part.source.offset() + offset);
            }
        }
        return null;
    }

    /**
     * Returns the origin of a copy as the operations see it, if it is a user's view of bytes that overlap the target's.
     * The copy could not tell that from the addresses, and would overwrite what it has yet to read.
     */
    MemorySegment unaliased(MemorySegment origin, long originOffset, long address, long bytes) {
        return viewShift == 0 || Math.abs(origin.address() + originOffset - viewShift - address) >= bytes
                ? origin
                : asOperationsSeeIt(origin);
    }

    private MemorySegment asOperationsSeeIt(MemorySegment view) {
        long address = view.address() - viewShift;
        long offset = address - mapping.address();
        if (!view.isNative() || !view.scope().isAlive() || offset < 0 || view.byteSize() > mapping.bytes() - offset) {
            return view;
        }
        MemorySegment alias = Memory.ALL.asSlice(address, view.byteSize());
        return view.isReadOnly() ? alias.asReadOnly() : alias;
    }

    /** Maps the header and the control words once more, or returns null if the kernel refuses. */
    @Nullable
    Mapping duplicateControl() {
        return mapping.duplicate(WindowLayout.controlEnd(parts.length));
    }

    void releasePin() {
        if (pin != null) {
            pin.release();
        }
    }
}
