package dev.oriel.ipc.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;

/**
 * The words of a map, by offset, for use inside the guard of its lifetime. Stores reach other processes in program
 * order, so a kill always leaves a prefix of them. Tests extend this class to stop a writer at any one.
 */
public class MapMemory {
    private final long base;
    private final String name;

    /** Takes the address at which the whole window is mapped. */
    public MapMemory(long base, String name) {
        this.base = base;
        this.name = name;
    }

    final long address(long offset) {
        return base + offset;
    }

    /** Pairs with {@link #set}. */
    final long get(long offset) {
        return Memory.getLongAcquire(base + offset);
    }

    void set(long offset, long word) {
        Memory.putLongRelease(base + offset, word);
    }

    /** Returns whether a range starts as a block does, and lies in the part of the heap that can be touched. */
    final boolean isInHeap(long offset, long bytes) {
        return bytes <= roomAt(offset);
    }

    /** Returns how many bytes can be touched from an offset on. It is negative if no block could start there. */
    final long roomAt(long offset) {
        return (offset & (MapLayout.GRAIN - 1)) == 0 && offset >= MapLayout.HEAP
                ? MapLayout.HEAP + heapBacked() - offset
                : -1;
    }

    /** Returns a reference to a block of at least that length. Only the holder of a lock can tell that one is bad. */
    final long checkBlock(long offset, long bytes) {
        if (!isInHeap(offset, bytes)) {
            throw damaged("a reference leads outside its heap");
        }
        return offset;
    }

    final long heapBacked() {
        return Math.min(get(MapLayout.HEAP_BACKED) & Long.MAX_VALUE, MapLayout.MAX_HEAP_BYTES);
    }

    /** Returns how many rows of the index are backed. */
    final int rows() {
        return 1 + Math.clamp(get(MapLayout.MORE_ROWS), 0, MapLayout.MAX_ROWS - 1);
    }

    /** Returns the memory that the map has taken. */
    public final long byteSize() {
        return MapLayout.HEADER_BYTES + (long) rows() * MapLayout.ROW_BYTES + heapBacked();
    }

    final RmaException damaged(String symptom) {
        return new RmaException(ErrorClass.IO, "The memory of " + this + " is damaged: " + symptom);
    }

    @Override
    public final String toString() {
        return "map \"" + name + "\"";
    }
}
