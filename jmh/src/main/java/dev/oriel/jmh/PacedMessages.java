package dev.oriel.jmh;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;

/**
 * Both ranks' part in a {@link Latency} measurement. A step is one run of messages at one rate. A message's stamp is
 * the {@link System#nanoTime} at which it is due; on Linux that is one clock for all processes.
 *
 * <p>Rank 0 alone decides that messages are lost, so that the caller gets the reason. In a one-way run it cannot see
 * what arrives, so rank 1 counts that in a word of a window.
 */
final class PacedMessages implements Workload {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** Lets both ranks get from the barrier to their loops before the first message is due. */
    private static final long LEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final int SPINS_PER_CHECK = 1 << 16;
    private static final long HIGHEST_NANOS = TimeUnit.DAYS.toNanos(30);
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    private final Communicator comm;
    private final Endpoint endpoint;
    private final boolean echoes;
    private final Window window;
    /** Rank 1 releases its count here, and rank 0 acquires it only when it has waited for a while. */
    private final MemorySegment arrivals;

    private final Histogram latencies = new Histogram(HIGHEST_NANOS, 3);
    private final LongConsumer recorder = this::record;
    private final LongConsumer echoer = this::echo;
    private Histogram lastRun = latencies;
    private long rate;
    private long count;
    private long received;
    private int spins;
    private long lastProgress;
    private long lastProgressNanos;

    PacedMessages(Communicator comm, Endpoint endpoint, boolean echoes) {
        this.comm = comm;
        this.endpoint = endpoint;
        this.echoes = echoes;
        window = Window.allocate(comm, Long.BYTES, 1);
        arrivals = window.sharedQuery(1);
    }

    /** On rank 0: sets what the next steps do. */
    void plan(long messagesPerSecond, long messages) {
        rate = messagesPerSecond;
        count = messages;
    }

    /** On rank 0: returns the latencies of the last step. */
    Histogram lastRun() {
        return lastRun;
    }

    @Override
    public void run(int steps) {
        for (int step = 0; step < steps; step++) {
            count = comm.broadcastLong(0, count);
            received = 0;
            latencies.reset();
            WORD.setRelease(arrivals, 0L, 0L);
            comm.barrier();
            long startMillis = System.currentTimeMillis();
            if (comm.rank() == 0) {
                send();
            } else {
                receive();
            }
            lastRun = share(echoes ? 0 : 1);
            lastRun.setStartTimeStamp(startMillis);
            lastRun.setEndTimeStamp(System.currentTimeMillis());
        }
    }

    private void send() {
        long start = System.nanoTime() + LEAD_NANOS;
        double interval = 1e9 / (double) rate;
        lastProgress = -1;
        long due = start;
        for (long sent = 0; sent < count; ) {
            if (System.nanoTime() - due >= 0 && endpoint.offer(due)) {
                due = start + (long) ((double) ++sent * interval);
            } else {
                idle();
            }
            if (echoes) {
                endpoint.poll(recorder);
            }
        }
        while (arrived() < count) {
            idle();
            if (echoes) {
                endpoint.poll(recorder);
            }
        }
    }

    private void receive() {
        while (received < count) {
            endpoint.poll(echoes ? echoer : recorder);
            if (!echoes && (received >= count || spins % SPINS_PER_CHECK == 0)) {
                WORD.setRelease(arrivals, 0L, received);
            }
            idle();
        }
    }

    private void record(long due) {
        long nanos = System.nanoTime() - due;
        if (nanos < 0 || nanos > HIGHEST_NANOS || ++received > count) {
            throw new RmaException(ErrorClass.COMM, "The endpoint has passed on a stamp that was not sent, or twice");
        }
        latencies.recordValue(nanos);
    }

    private void echo(long due) {
        while (!endpoint.offer(due)) {
            idle();
        }
        received++;
    }

    private long arrived() {
        return echoes ? received : (long) WORD.getAcquire(arrivals, 0L);
    }

    /** Now and then, looks whether the run can still end. It does not pause the CPU, which would add latency. */
    private void idle() {
        if (++spins % SPINS_PER_CHECK != 0) {
            return;
        }
        Group failed = comm.failedRanks();
        if (failed.size() > 0) {
            throw new RankFailedException(failed, "The benchmark has lost its rank " + (1 - comm.rank()));
        }
        if (comm.rank() == 0) {
            checkProgress();
        }
    }

    /** Even at the lowest rate a message is due every second. */
    private void checkProgress() {
        long arrived = arrived();
        if (arrived != lastProgress) {
            lastProgress = arrived;
            lastProgressNanos = System.nanoTime();
        } else if (System.nanoTime() - lastProgressNanos > PATIENCE_NANOS) {
            throw new RmaException(
                    ErrorClass.COMM,
                    "Only " + arrived + " of " + count + " messages have arrived, and none for 10 s. The transport"
                            + " must not lose any");
        }
    }

    /** Returns a copy of the root's histogram. */
    private Histogram share(int root) {
        ByteBuffer encoded = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
        int length = (int) comm.broadcastLong(root, latencies.encodeIntoByteBuffer(encoded));
        comm.broadcast(root, MemorySegment.ofArray(encoded.array()).asSlice(0, length));
        return Histogram.decodeFromByteBuffer(encoded.clear(), 0);
    }

    @Override
    public void close() {
        try (window) {
            endpoint.close();
        }
    }
}
