package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this process has mapped of a window, and the views of it that users get. Memory that a created window exposes in
 * place is mapped afresh, even by its owner, so that no operation depends on anyone else's mapping staying open.
 */
public final class WindowMemory {
    private final WindowHeader header;
    private final Path path;
    private final Mapping mapping;
    private final boolean sameAddress;
    private final int rank;
    private final Part[] parts;
    private @Nullable Pin pin;
    private @Nullable PublicCopy publicCopy;

    WindowMemory(WindowHeader header, Path path, Mapping mapping, boolean sameAddress, int rank) {
        this.header = header;
        this.path = path;
        this.mapping = mapping;
        this.sameAddress = sameAddress;
        this.rank = rank;
        parts = new Part[header.size()];
        boolean allocated = header.flavor() != Flavor.CREATE && header.flavor() != Flavor.DYNAMIC;
        for (int peer = 0; peer < parts.length; peer++) {
            WindowHeader.Extent extent = header.parts().get(peer);
            Source source = allocated ? new Source(nameOf(path), extent.offset()) : null;
            long bytes = allocated ? extent.bytes() : 0;
            parts[peer] = new Part(peer, mapping, share(peer), bytes, extent.dispUnit(), allocated, lock(peer), source);
        }
    }

    static String nameOf(Path file) {
        return String.valueOf(file.getFileName());
    }

    /** Maps each rank's memory of a created window, or its public copy. */
    void expose(List<Offer> offers, MemorySegment own, @Nullable Pin ownPin) {
        pin = ownPin;
        for (int peer = 0; peer < parts.length; peer++) {
            Offer offer = offers.get(peer);
            Source source = offer.source();
            Mapping holder = mapping;
            long address = share(peer);
            if (source != null) {
                long lead = source.offset() % Memory.PAGE_BYTES;
                try (SharedFile file = SharedFile.open(path.resolveSibling(source.fileName()))) {
                    holder = file.map(source.offset() - lead, lead + offer.bytes(), 1);
                }
                address = holder.address() + lead;
            }
            // Memory that is exposed in place goes back to its owner on close, so each access asks if it has.
            boolean quick = source == null || peer == rank;
            parts[peer] = new Part(peer, holder, address, offer.bytes(), offer.dispUnit(), quick, lock(peer), source);
        }
        parts[rank].segment = own;
        if (parts[rank].source == null && own.byteSize() > 0) {
            publicCopy = new PublicCopy(own, share(rank));
        }
    }

    /** Returns the address of a rank's share of the window's own file. */
    long share(int peer) {
        return mapping.address() + header.parts().get(peer).offset();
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

    public boolean isSeparate() {
        return publicCopy != null;
    }

    public boolean hasSameAddress() {
        return sameAddress;
    }

    /** Applies the wishes about pages, and returns the options as they turned out. */
    WindowSpec prepare(WindowSpec wanted) {
        boolean allocated = header.flavor() != Flavor.CREATE && header.flavor() != Flavor.DYNAMIC;
        boolean hugePages = wanted.hugePages() && allocated && header.alignment() >= Paging.HUGE_PAGE_BYTES;
        boolean prefault = wanted.prefault() && header.flavor() != Flavor.DYNAMIC;
        for (Part part : parts) {
            hugePages = hugePages && Paging.collapse(part.address, part.bytes);
            prefault = prefault && Paging.prefault(part.address, part.bytes);
        }
        long alignment = allocated ? header.alignment() : 1;
        return new WindowSpec(header.name(), header.schema(), !header.contiguous(), alignment, prefault, hugePages);
    }

    /** Returns the part as a segment; an empty one if it has only a public copy. */
    MemorySegment segment(Part part) {
        MemorySegment segment = part.segment;
        if (segment == null) {
            segment = part.source == null
                    ? MemorySegment.NULL
                    : part.mapping.segment().asSlice(part.address - part.mapping.address(), part.bytes);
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
        return mapping.segment().asSlice(share(0) - mapping.address(), last.address + last.bytes - share(0));
    }

    /** Returns where the memory lies, if that is within this window's parts. */
    @Nullable
    Source sourceOf(MemorySegment memory) {
        Part last = parts[parts.length - 1];
        for (Part part : parts) {
            long offset = memory.address() - part.address;
            long reach = header.contiguous() ? last.address + last.bytes - part.address : part.bytes;
            if (part.source != null && offset >= 0 && offset <= reach - memory.byteSize()) {
                return new Source(part.source.fileName(), part.source.offset() + offset);
            }
        }
        return null;
    }

    /** Cuts this process off from the data. The control words stay mapped. */
    void closeData() {
        mapping.closeFrom(WindowLayout.controlEnd(parts.length));
        for (Part part : parts) {
            if (!part.mapping.equals(mapping)) {
                part.mapping.close();
            }
        }
    }

    void close() {
        closeData();
        mapping.close();
        if (pin != null) {
            pin.release();
        }
    }
}
