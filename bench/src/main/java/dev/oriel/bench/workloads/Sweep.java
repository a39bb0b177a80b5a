package dev.oriel.bench.workloads;

import dev.oriel.Datatype;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;

/** One transfer between rank 0 and rank 1 in an epoch of its own, or followed by a flush. */
public final class Sweep implements Workload {
    public enum Operation {
        PUT,
        GET,
        ACCUMULATE
    }

    public enum Epoch {
        FLUSH,
        LOCK,
        FENCE,
        PSCW
    }

    private static final int TARGET = 1;

    private final Operation operation;
    private final Epoch epoch;
    private final boolean leads;
    private final Group other;
    private final Window window;
    private final MemorySegment buffer;

    public Sweep(Rig rig, Operation operation, Epoch epoch, long bytes) {
        this.operation = operation;
        this.epoch = epoch;
        leads = rig.leads();
        other = Group.of(rig.next());
        window = epoch == Epoch.FLUSH ? rig.lockedWindow(bytes) : rig.window(bytes);
        buffer = rig.buffer(leads ? bytes : 0);
        if (epoch == Epoch.FENCE) {
            window.fence();
        }
    }

    @Override
    public void run(int steps) {
        for (int i = 0; i < steps; i++) {
            switch (epoch) {
                case FLUSH -> {
                    transfer();
                    window.flush(TARGET);
                }
                case LOCK -> {
                    window.lock(TARGET, LockType.EXCLUSIVE);
                    transfer();
                    window.unlock(TARGET);
                }
                case FENCE -> {
                    if (leads) {
                        transfer();
                    }
                    window.fence();
                }
                case PSCW -> handshake();
            }
        }
    }

    private void handshake() {
        if (leads) {
            window.start(other);
            transfer();
            window.complete();
        } else {
            window.post(other);
            window.await();
        }
    }

    private void transfer() {
        switch (operation) {
            case PUT -> window.put(TARGET, 0, buffer);
            case GET -> window.get(TARGET, 0, buffer);
            case ACCUMULATE -> window.accumulate(TARGET, 0, buffer, Datatype.DOUBLE, Op.SUM);
        }
    }
}
