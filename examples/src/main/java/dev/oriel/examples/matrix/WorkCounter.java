package dev.oriel.examples.matrix;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;

/** Hands out 0, 1, 2 and so on, each to one rank, so that faster ranks take more of the work. */
final class WorkCounter implements AutoCloseable {
    private static final int HOME = 0;

    private final Window window;

    /** Collective. */
    WorkCounter(Communicator comm) {
        window = Window.allocate(comm, comm.rank() == HOME ? Long.BYTES : 0, Long.BYTES);
    }

    long next() {
        return window.fetchAndOpLong(HOME, 0, 1, Op.SUM);
    }

    @Override
    public void close() {
        window.close();
    }
}
