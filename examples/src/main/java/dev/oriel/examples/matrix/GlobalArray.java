package dev.oriel.examples.matrix;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;

/**
 * A matrix of doubles, zero at first, of which each rank holds a block of rows. Any rank reads and writes any patch,
 * without knowing whose it is. Accumulates may overlap each other; other accesses to an element that one of them
 * changes need a {@link #sync()} between them.
 */
final class GlobalArray implements AutoCloseable {
    private enum Access {
        GET,
        PUT,
        ACCUMULATE
    }

    private final Window window;
    private final int rows;
    private final int columns;
    private final int rowsPerRank;

    /** Collective. */
    GlobalArray(Communicator comm, int rows, int columns) {
        this.rows = rows;
        this.columns = columns;
        rowsPerRank = Math.ceilDiv(rows, comm.size());
        window = Window.allocate(comm, (long) rowsPerRank * columns * Double.BYTES, Double.BYTES);
        // One epoch for the array's whole life, so that no access needs its target's attention.
        window.lockAll();
    }

    void get(Patch patch, double[] buffer) {
        transfer(Access.GET, patch, buffer);
    }

    void put(Patch patch, double[] buffer) {
        transfer(Access.PUT, patch, buffer);
    }

    /** Adds the buffer to the patch, atomically element by element. */
    void accumulate(Patch patch, double[] buffer) {
        transfer(Access.ACCUMULATE, patch, buffer);
    }

    /** Orders all ranks' earlier accesses before their later ones. Collective. */
    void sync() {
        window.communicator().barrier();
    }

    @Override
    public void close() {
        window.unlockAll();
        window.close();
    }

    /** Cuts the patch where its owner changes. A strided datatype moves each piece in one call. */
    private void transfer(Access access, Patch patch, double[] buffer) {
        if ((patch.row() | patch.column() | patch.rows() | patch.columns()) < 0
                || patch.rows() > rows - patch.row()
                || patch.columns() > columns - patch.column()) {
            throw new IndexOutOfBoundsException(patch + " is outside the " + rows + " x " + columns + " array");
        }
        MemorySegment local = MemorySegment.ofArray(buffer);
        int end = patch.row() + patch.rows();
        for (int row = patch.row(); row < end; ) {
            int owner = row / rowsPerRank;
            int height = Math.min(end, (owner + 1) * rowsPerRank) - row;
            Datatype piece = Datatype.vector(height, patch.columns(), columns, Datatype.DOUBLE);
            long disp = (long) (row % rowsPerRank) * columns + patch.column();
            long offset = (long) (row - patch.row()) * patch.columns() * Double.BYTES;
            long count = (long) height * patch.columns();
            switch (access) {
                case GET -> window.get(owner, disp, 1, piece, local, offset, count, Datatype.DOUBLE);
                case PUT -> window.put(owner, disp, 1, piece, local, offset, count, Datatype.DOUBLE);
                case ACCUMULATE ->
                    window.accumulate(owner, disp, 1, piece, local, offset, count, Datatype.DOUBLE, Op.SUM);
            }
            window.flush(owner);
            row += height;
        }
    }
}
