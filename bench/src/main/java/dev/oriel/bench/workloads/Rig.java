package dev.oriel.bench.workloads;

import dev.oriel.Communicator;
import dev.oriel.Window;
import dev.oriel.jmh.Endpoint;
import dev.oriel.jmh.Workload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Gives one rank's workload its windows and buffers, and closes them after it. */
public final class Rig {
    private static final int PAGE_BYTES = 4096;
    private static final long SPINS_PER_CHECK = 1 << 20;

    private final Communicator comm;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();

    private Rig(Communicator comm) {
        this.comm = comm;
    }

    public static Workload build(Communicator comm, Function<Rig, Workload> work) {
        Rig rig = new Rig(comm);
        Workload loop = work.apply(rig);
        return new Workload() {
            @Override
            public void run(int steps) {
                loop.run(steps);
            }

            @Override
            public void close() {
                rig.cleanUps.forEach(Runnable::run);
            }
        };
    }

    public static Endpoint buildEndpoint(Communicator comm, Function<Rig, Endpoint> transport) {
        Rig rig = new Rig(comm);
        Endpoint end = transport.apply(rig);
        return new Endpoint() {
            @Override
            public boolean offer(long stamp) {
                return end.offer(stamp);
            }

            @Override
            public void poll(LongConsumer stamps) {
                end.poll(stamps);
            }

            @Override
            public void close() {
                rig.cleanUps.forEach(Runnable::run);
            }
        };
    }

    public Communicator comm() {
        return comm;
    }

    public boolean leads() {
        return comm.rank() == 0;
    }

    int next() {
        return (comm.rank() + 1) % comm.size();
    }

    /** Ends a bare spin whose peer has died. It looks seldom enough to cost nothing. */
    public void checkPeers(long spins) {
        if (spins % SPINS_PER_CHECK == 0 && comm.failedRanks().size() > 0) {
            throw new IllegalStateException("Ranks " + comm.failedRanks() + " have failed");
        }
    }

    public void onClose(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    Window own(Window window) {
        onClose(window::close);
        return window;
    }

    public Window window(long bytes) {
        return own(Window.allocate(comm, bytes, 1));
    }

    /** Returns a window on which rank 0 has a passive epoch open to all. */
    Window lockedWindow(long bytes) {
        return locked(window(bytes));
    }

    Window locked(Window window) {
        if (leads()) {
            window.lockAll();
            onClose(window::unlockAll);
        }
        return window;
    }

    /** Returns a block of the job's shared heap. Ask for it before the window that exposes it, which closes first. */
    MemorySegment block(long bytes) {
        MemorySegment block = comm.allocator().allocate(bytes, Long.BYTES);
        onClose(() -> comm.allocator().free(block));
        return block;
    }

    /** Returns private native memory, page-aligned as the C program's is. Read as doubles, it holds small numbers. */
    @SuppressWarnings("MustBeClosedChecker") // the rig closes it
    public MemorySegment buffer(long bytes) {
        Arena arena = Arena.ofShared();
        onClose(arena::close);
        return arena.allocate(bytes, PAGE_BYTES).fill((byte) 0x3f);
    }
}
