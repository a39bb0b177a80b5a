package dev.oriel.jmh;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.affinity.Pinning;
import dev.oriel.affinity.Topology;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a benchmark's job, and the main class of all but rank 0. Rank 0 broadcasts an order, every rank carries
 * it out, and a barrier ends it. An order is a number of steps, or one of the negative constants.
 */
final class Member implements AutoCloseable {
    static final int LOAD = -1;
    static final int PROBE = -2;
    static final int STOP = -3;

    private static final Duration TIME_TO_START = Duration.ofMinutes(2);
    private static final Workload NOTHING = _ -> {};

    private final Communicator comm;
    private final LineProbe probe;
    private Workload workload = NOTHING;

    Member(String job, int rank, int size) {
        comm = Communicator.join(job, rank, size, JobOptions.defaults().withTimeout(TIME_TO_START));
        try {
            probe = new LineProbe(comm);
        } catch (RuntimeException e) {
            comm.close();
            throw e;
        }
    }

    /** Takes the job's name and whether to pin. The launcher counts from 0, but that rank is the benchmark's JVM. */
    static void main(String[] args) throws IOException, ClassNotFoundException {
        int rank = Integer.parseInt(System.getenv("ORIEL_RANK")) + 1;
        int size = Integer.parseInt(System.getenv("ORIEL_SIZE")) + 1;
        // A failure leaves the member open, so that this rank counts as dead for peers that spin and look for deaths.
        Member member = new Member(args[0], rank, size);
        if (Boolean.parseBoolean(args[1])) {
            Pinning.pin(cpuOf(rank, size));
        }
        try {
            member.serve();
        } catch (NullPointerException e) {
            Shipment.explainNulls(System.err);
            throw e;
        }
        member.close();
        System.exit(0); // a workload may have left threads behind
    }

    static int cpuOf(int rank, int size) {
        return Topology.current().plan("compact", size).get(rank).id();
    }

    private void serve() throws IOException, ClassNotFoundException {
        while (true) {
            int order = order(0);
            switch (order) {
                case LOAD -> load(Shipment.unpack(share(new byte[0])));
                case PROBE -> probe();
                case STOP -> {
                    unload();
                    return;
                }
                default -> run(order, null);
            }
        }
    }

    /** Returns rank 0's order. */
    int order(int order) {
        return (int) comm.broadcastLong(0, order);
    }

    /** Returns rank 0's bytes. */
    byte[] share(byte[] bytes) {
        int length = (int) comm.broadcastLong(0, bytes.length);
        byte[] shared = comm.rank() == 0 ? bytes : new byte[length];
        comm.broadcast(0, MemorySegment.ofArray(shared));
        return shared;
    }

    Workload load(Workload.Factory factory) {
        unload();
        workload = Objects.requireNonNull(factory.create(comm), "The factory has returned no workload");
        comm.barrier();
        return workload;
    }

    void unload() {
        Workload old = workload;
        workload = NOTHING;
        old.close();
        comm.barrier();
    }

    void run(int steps, @Nullable LongConsumer stepNanos) {
        if (stepNanos == null) {
            workload.run(steps);
        } else {
            for (int step = 0; step < steps; step++) {
                long start = System.nanoTime();
                workload.run(1);
                stepNanos.accept(System.nanoTime() - start);
            }
        }
        comm.barrier();
    }

    double probe() {
        double nanos = probe.measure();
        comm.barrier();
        return nanos;
    }

    @Override
    public void close() {
        try (comm;
                probe) {
            workload.close();
        }
    }
}
