package dev.oriel.halo;

import dev.oriel.array.Shape;
import dev.oriel.internal.kernel.Transfer;
import java.lang.foreign.MemorySegment;

/** Numbers the cells of a tile in C or Fortran order, and finds them in an array that contains the tile. */
final class TileWalk {
    // By dimension, from the one that the walk runs through fastest. Strides are in bytes.
    private final long[] extents;
    private final long[] strides;

    private final long start;
    private final int cellBytes;

    /** Walks a tile of an array in memory, which is in C order. */
    static TileWalk inMemory(Shape tile, Shape array, int cellBytes, boolean fortranWalk) {
        return new TileWalk(tile, array, cellBytes, fortranWalk, false);
    }

    /** Walks a tile of an array in a file, in that file's own order. */
    static TileWalk inFile(Shape tile, Shape array, int cellBytes, boolean fortran) {
        return new TileWalk(tile, array, cellBytes, fortran, fortran);
    }

    private TileWalk(Shape tile, Shape array, int cellBytes, boolean fortranWalk, boolean fortranArray) {
        this.cellBytes = cellBytes;
        int last = tile.dimensions() - 1;
        extents = new long[last + 1];
        strides = new long[last + 1];
        long stride = cellBytes;
        long corner = 0;
        for (int i = 0; i <= last; i++) {
            int dimension = fortranArray ? i : last - i;
            int place = fortranWalk ? dimension : last - dimension;
            extents[place] = tile.extent(dimension);
            strides[place] = stride;
            corner += (tile.lower(dimension) - array.lower(dimension)) * stride;
            stride *= array.extent(dimension);
        }
        start = corner;
    }

    /** Returns where a cell lies in the array, in bytes. */
    long offset(long cell) {
        long offset = start;
        long rest = cell;
        for (int i = 0; i < extents.length; i++) {
            offset += rest % extents[i] * strides[i];
            rest /= extents[i];
        }
        return offset;
    }

    /** Returns how many cells, from the given one on, follow each other in the array without a gap. */
    long run(long cell) {
        long cells = 1;
        for (int i = 0; i < extents.length && strides[i] == cells * cellBytes; i++) {
            cells *= extents[i];
        }
        return cells - cell % cells;
    }

    /** Fills a native buffer with the cells from {@code first} on. The caller keeps the buffer open. */
    void pack(MemorySegment array, long first, MemorySegment buffer) {
        copy(array, first, buffer, true);
    }

    /** Undoes {@link #pack}. */
    void unpack(MemorySegment buffer, MemorySegment array, long first) {
        copy(array, first, buffer, false);
    }

    private void copy(MemorySegment array, long first, MemorySegment buffer, boolean toBuffer) {
        long count = buffer.byteSize() / cellBytes;
        boolean dense = strides[0] == cellBytes;
        for (long done = 0; done < count; ) {
            long cells = Math.min(count - done, extents[0] - (first + done) % extents[0]);
            long address = buffer.address() + done * cellBytes;
            long blockBytes = dense ? cells * cellBytes : cellBytes;
            long blocks = dense ? 1 : cells;
            if (toBuffer) {
                Transfer.pack(address, array, offset(first + done), strides[0], blockBytes, blocks);
            } else {
                Transfer.unpack(address, array, offset(first + done), strides[0], blockBytes, blocks);
            }
            done += cells;
        }
    }
}
