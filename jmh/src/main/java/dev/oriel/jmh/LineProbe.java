package dev.oriel.jmh;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** Ranks 0 and 1 pass one word back and forth: rank 0 makes it odd, and rank 1 makes it even. */
final class LineProbe implements AutoCloseable {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final int BURSTS = 9;
    private static final int TRIPS = 100;
    private static final int SPINS_PER_CHECK = 1 << 20;

    private final Communicator comm;
    private final Window window;
    private final MemorySegment line;
    private final double[] bursts = new double[BURSTS];
    private long sequence;

    LineProbe(Communicator comm) {
        this.comm = comm;
        window = Window.allocate(comm, Long.BYTES, 1);
        line = window.sharedQuery(0);
    }

    /** Returns the time of a round trip in the median burst, which an interrupt or a late start does not move. */
    double measure() {
        for (int burst = 0; burst < BURSTS; burst++) {
            long start = System.nanoTime();
            for (int trip = 0; trip < TRIPS; trip++) {
                trip();
            }
            bursts[burst] = (double) (System.nanoTime() - start) / TRIPS;
        }
        Arrays.sort(bursts);
        return bursts[BURSTS / 2];
    }

    private void trip() {
        if (comm.rank() == 0) {
            WORD.setRelease(line, 0L, sequence + 1);
            await(sequence + 2);
        } else if (comm.rank() == 1) {
            await(sequence + 1);
            WORD.setRelease(line, 0L, sequence + 2);
        }
        sequence += 2;
    }

    private void await(long value) {
        for (int spins = 1; (long) WORD.getAcquire(line, 0L) != value; spins++) {
            if (spins % SPINS_PER_CHECK == 0) {
                Group failed = comm.failedRanks();
                if (failed.size() > 0) {
                    throw new RmaException(ErrorClass.COMM, "The benchmark has lost its ranks " + failed);
                }
            }
        }
    }

    @Override
    public void close() {
        window.close();
    }
}
