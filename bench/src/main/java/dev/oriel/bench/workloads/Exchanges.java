package dev.oriel.bench.workloads;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.jmh.Workload;

/** Work in which all ranks take part. */
public final class Exchanges {
    private static final int WINDOW_BYTES = 4096;

    private Exchanges() {}

    public static Workload pscw(Rig rig) {
        Window window = rig.window(Long.BYTES);
        int other = rig.next();
        Group group = Group.of(other);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.post(group);
                window.start(group);
                window.putLong(other, 0, i);
                window.complete();
                window.await();
            }
        };
    }

    public static Workload fence(Rig rig) {
        Window window = rig.window(Long.BYTES);
        int next = rig.next();
        window.fence();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                window.putLong(next, 0, i);
                window.fence();
            }
        };
    }

    public static Workload barrier(Rig rig) {
        Communicator comm = rig.comm();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                comm.barrier();
            }
        };
    }

    public static Workload createWindow(Rig rig) {
        Communicator comm = rig.comm();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                Window.allocate(comm, WINDOW_BYTES, 1).free();
            }
        };
    }

    public static Workload signalRoundTrip(Rig rig) {
        Window window = rig.window(Long.BYTES);
        int self = rig.comm().rank();
        int other = rig.next();
        long[] trips = {0};
        return steps -> {
            for (int i = 0; i < steps; i++) {
                long trip = ++trips[0];
                if (self == 0) {
                    window.signal(other, 0, trip, Op.REPLACE);
                }
                window.awaitSignal(self, 0, Comparison.GE, trip, other);
                if (self != 0) {
                    window.signal(other, 0, trip, Op.REPLACE);
                }
            }
        };
    }
}
