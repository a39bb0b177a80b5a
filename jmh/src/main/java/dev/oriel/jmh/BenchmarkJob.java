package dev.oriel.jmh;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.affinity.Pinning;
import dev.oriel.affinity.Topology;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A job whose rank 0 is the calling JVM, usually a JMH fork. It starts the other ranks, has them work in step with the
 * benchmark, and stops them. None outlives this JVM, however that ends.
 *
 * {@snippet :
 * job = BenchmarkJob.pinned(2);                                 // in the set-up method
 * job.load(comm -> {
 *     Window window = Window.allocate(comm, 8, 8);
 *     return steps -> {
 *         for (int i = 0; i < steps; i++) {
 *             window.fence();
 *         }
 *     };
 * });
 * job.run(10_000);                                              // in the benchmark method
 * job.close();                                                  // in the tear-down method
 * }
 *
 * <p>The other ranks get this JVM's class path and options, except for agents. Between calls they sleep. One thread at
 * a time may use a job. After a call has failed half way, on any rank, the job can only be closed.
 */
public final class BenchmarkJob implements AutoCloseable {
    private static final int MAX_RANKS = 256;
    private static final int UNPINNED = -1;

    private final int size;
    private final int cpu;
    private final @Nullable RunningJob others;
    private final Member member;
    private @Nullable Thread pinnedThread;
    private boolean ready = true;
    private boolean closed;

    private BenchmarkJob(int size, boolean pinned) {
        Shipment.checkNotCopying();
        int limit = pinned ? Math.min(MAX_RANKS, Topology.current().cpus().size()) : MAX_RANKS;
        if (size < 1 || size > limit) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    (pinned ? "A pinned job" : "A job") + " can have from 1 to " + limit + " ranks here, not " + size);
        }
        this.size = size;
        cpu = pinned ? Member.cpuOf(0, size) : UNPINNED;
        String name = "jmh-" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        Pinning.unpin(); // processes and threads inherit the CPUs of the thread that starts them
        others = size == 1 ? null : launcher(name, pinned).start(size - 1);
        try {
            member = new Member(name, 0, size);
        } catch (RuntimeException e) {
            stopOthers();
            throw e;
        }
    }

    /**
     * Starts a job with a CPU for each rank, whole cores first. On rank 0, whichever thread loads or runs work is
     * pinned. Blocks until all ranks have joined.
     *
     * @throws RmaException of class {@code SIZE} unless the size is from 1 to the number of CPUs
     */
    public static BenchmarkJob pinned(int size) {
        return new BenchmarkJob(size, true);
    }

    /**
     * Starts a job whose ranks run wherever the kernel puts them. Blocks until all have joined.
     *
     * @throws RmaException of class {@code SIZE} unless the size is from 1 to 256
     */
    public static BenchmarkJob unpinned(int size) {
        return new BenchmarkJob(size, false);
    }

    private static Launcher launcher(String name, boolean pinned) {
        String[] options = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !option.startsWith("-agent") && !option.startsWith("-javaagent"))
                .toArray(String[]::new);
        return Launcher.of(Member.class.getName())
                .arguments(name, Boolean.toString(pinned))
                .jvmOptions(options);
    }

    /**
     * Closes the previous workload and builds this one, on every rank, and blocks until all have.
     *
     * @return rank 0's workload; run it directly if the other ranks are only targets
     * @throws RmaException of class {@code ARG} if the factory holds something that cannot be sent
     * @throws RankFailedException if another rank has failed; its error is on standard error
     */
    public Workload load(Workload.Factory factory) {
        byte[] serialized = Shipment.pack(Objects.requireNonNull(factory, "factory"));
        begin(Member.LOAD);
        member.share(serialized);
        Workload own = member.load(factory);
        ready = true;
        return own;
    }

    /**
     * Has every rank run this many steps of its workload, and blocks until all have. That costs a broadcast and a
     * barrier, so ask for about a millisecond of work. It allocates nothing.
     *
     * @throws RmaException of class {@code ARG} if the number is negative
     * @throws RankFailedException if another rank has failed
     */
    public void run(int steps) {
        drive(steps, null);
    }

    /** As {@link #run(int)}, and reports the nanoseconds of each of rank 0's steps, one clock reading included. */
    public void run(int steps, LongConsumer stepNanos) {
        drive(steps, Objects.requireNonNull(stepNanos, "stepNanos"));
    }

    private void drive(int steps, @Nullable LongConsumer stepNanos) {
        if (steps < 0) {
            throw new RmaException(ErrorClass.ARG, "The number of steps is " + steps + ", but must be at least 0");
        }
        begin(steps);
        member.run(steps, stepNanos);
        ready = true;
    }

    /**
     * Measures how many nanoseconds a cache line takes from rank 0 to rank 1 and back, and blocks for 900 such trips.
     * On a virtual machine this can change severalfold from one second to the next, and every figure that involves two
     * ranks changes with it: compare only samples beside which it was the same.
     *
     * @throws RmaException of class {@code UNSUPPORTED_OPERATION} unless the job is pinned and has two ranks or more
     */
    public double lineRoundTripNanos() {
        if (cpu == UNPINNED || size < 2) {
            throw new RmaException(ErrorClass.UNSUPPORTED_OPERATION, "Timing a cache line needs two pinned ranks");
        }
        begin(Member.PROBE);
        double nanos = member.probe();
        ready = true;
        return nanos;
    }

    private void begin(int order) {
        if (!ready) {
            throw new RmaException(ErrorClass.COMM, "The benchmark's job " + (closed ? "is closed" : "has failed"));
        }
        if (cpu != UNPINNED && !Thread.currentThread().equals(pinnedThread)) {
            Pinning.pin(cpu);
            pinnedThread = Thread.currentThread();
        }
        ready = false;
        member.order(order);
    }

    /**
     * Closes the workload, unpins the calling thread and blocks until the other ranks are gone. After a failure it ends
     * them by force. Closing again does nothing.
     *
     * @throws RankFailedException if another rank has failed since the last call; the job is closed all the same
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (member) {
            try {
                if (ready) {
                    ready = false;
                    member.order(Member.STOP);
                    member.unload();
                    if (others != null) {
                        others.await();
                    }
                }
            } finally {
                stopOthers();
            }
        } finally {
            if (Thread.currentThread().equals(pinnedThread)) {
                Pinning.unpin();
            }
        }
    }

    int size() {
        return size;
    }

    private void stopOthers() {
        if (others != null) {
            others.close();
        }
    }
}
