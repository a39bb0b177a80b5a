package dev.oriel.conformance;

import dev.oriel.Communicator;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;

/** A window of any kind with a unit of one byte, this rank's memory in it, and where each rank's memory starts. */
public record Exposure(Window window, MemorySegment memory, long[] bases, boolean isBlock) {
    /** The ways to expose memory. */
    public enum Kind {
        SHARED,
        ALLOCATED,
        NAMED,
        IN_PLACE,
        SEPARATE,
        MIXED,
        DYNAMIC
    }

    /** Exposes zeroed memory, of a multiple of 8 bytes, on every rank. */
    public static Exposure of(Communicator comm, Kind kind, int bytes) {
        boolean isBlock = kind == Kind.IN_PLACE || kind == Kind.DYNAMIC || (kind == Kind.MIXED && comm.rank() % 2 == 1);
        MemorySegment own =
                isBlock ? comm.allocator().allocate(bytes) : MemorySegment.ofArray(new long[bytes / Long.BYTES]);
        Window window = switch (kind) {
            case SHARED -> Window.allocateShared(comm, bytes, 1);
            case ALLOCATED -> Window.allocate(comm, bytes, 1);
            case NAMED -> Window.open(comm, "exposure", bytes, 1);
            case IN_PLACE, SEPARATE, MIXED -> Window.create(comm, own, 1);
            case DYNAMIC -> Window.createDynamic(comm);
        };
        long[] bases = comm.allGatherLong(kind == Kind.DYNAMIC ? window.attach(own) : 0);
        return new Exposure(window, kind == Kind.DYNAMIC ? own : window.local(), bases, isBlock);
    }

    /** Returns the displacement of a byte of a rank's memory. */
    public long disp(int rank, long offset) {
        return bases[rank] + offset;
    }

    /** Frees the window and the memory. Collective. */
    public void free() {
        window.free();
        if (isBlock) {
            window.communicator().allocator().free(memory);
        }
    }
}
