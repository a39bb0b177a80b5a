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
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;

/**
 * Both ranks' part in a {@link Latency} measurement. A step is one run of messages at one rate. A message's stamp is
 * the {@link System#nanoTime} at which it is due; on Linux that is one clock for all processes.
 *
 * <p>Rank 0 alone decides that a run has failed, so that the caller gets the reason. In a one-way run it cannot see
 * what arrives, so rank 1 counts that in a word of a window. Rank 1 checks nothing: it is ended with the job.
 */
final class PacedMessages implements Workload {
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int QUIET_CHECKS = 11;
    /** Ten seconds. They are counted in checks, so that a pause of rank 0 is not taken for a loss. */
    private static final int PATIENCE_CHECKS = 100;
    /** Lets both ranks get from the barrier to their loops before the first message is due. */
    private static final long LEAD_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long HIGHEST_NANOS = TimeUnit.DAYS.toNanos(30);
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    /** Where rank 1 counts the messages of a one-way run. */
    private static final long ARRIVED = 0;
    /** Where rank 1 says that it has left its loop. Rank 0 spins on this word, so it is far from the other. */
    private static final long FINISHED = 128;

    /** Where rank 0 says that it has every reply of a round trip. */
    private static final long ANSWERED = 256;

    private final Communicator comm;
    private final Endpoint endpoint;
    private final boolean echoes;
    private final Window window;
    /** Holds those three words. The rank that writes one releases it, and the other acquires it. */
    private final MemorySegment words;

    private final Histogram latencies = new Histogram(HIGHEST_NANOS, 3);
    private final LongConsumer recorder = this::record;
    private final LongConsumer echoer = this::echo;
    private Histogram lastRun = latencies;
    private long rate;
    private long count;
    private long sent;
    private long received;
    /** A count alone would let a duplicate or an altered stamp stand in for a message that was sent. */
    private long sumSent;

    private long sumReceived;
    private long lastCheckNanos;
    private long lastProgress;
    private int checksWithoutProgress;

    PacedMessages(Communicator comm, Endpoint.Factory factory, boolean echoes) {
        this.comm = comm;
        this.echoes = echoes;
        // The window comes first, so that nothing can fail between making the endpoint and owning it.
        window = Window.allocate(comm, ANSWERED + Long.BYTES, 1);
        try {
            words = window.sharedQuery(1);
            endpoint = Objects.requireNonNull(factory.create(comm), "The factory has returned no endpoint");
        } catch (RuntimeException e) {
            window.close();
            throw e;
        }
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
            sent = 0;
            received = 0;
            sumSent = 0;
            sumReceived = 0;
            latencies.reset();
            WORD.setRelease(words, ARRIVED, 0L);
            WORD.setRelease(words, FINISHED, 0L);
            WORD.setRelease(words, ANSWERED, 0L);
            comm.barrier();
            long startMillis = System.currentTimeMillis();
            if (comm.rank() == 0) {
                send();
            } else {
                receive();
            }
            int timer = echoes ? 0 : 1;
            long sum = comm.broadcastLong(timer, sumReceived);
            lastRun = share(timer);
            if (comm.rank() == 0 && (sum != sumSent || lastRun.getTotalCount() != count)) {
                throw wrongStamps();
            }
            lastRun.setStartTimeStamp(startMillis);
            lastRun.setEndTimeStamp(System.currentTimeMillis());
        }
    }

    private void send() {
        lastCheckNanos = System.nanoTime();
        lastProgress = 0;
        checksWithoutProgress = 0;
        long start = lastCheckNanos + LEAD_NANOS;
        double interval = 1e9 / (double) rate;
        long due = start;
        // Neither loop pauses the CPU, which would add latency.
        while (sent < count || (echoes && received < count) || (long) WORD.getAcquire(words, FINISHED) == 0) {
            long now = System.nanoTime();
            if (sent < count && now - due >= 0 && endpoint.offer(due)) {
                sumSent += due;
                due = start + (long) ((double) ++sent * interval);
            }
            if (echoes) {
                endpoint.poll(recorder);
                if (received >= count) {
                    WORD.setRelease(words, ANSWERED, 1L);
                }
            }
            if (now - lastCheckNanos >= CHECK_NANOS) {
                lastCheckNanos = now;
                check();
            }
        }
    }

    /** In a round trip this rank cannot count, because its endpoint may reply without passing the stamps on. */
    private void receive() {
        while (echoes ? (long) WORD.getAcquire(words, ANSWERED) == 0 : received < count) {
            endpoint.poll(echoes ? echoer : recorder);
        }
        WORD.setRelease(words, FINISHED, 1L);
    }

    /** Does not throw, because a transport may swallow what its handler throws. The end of the run finds bad stamps. */
    private void record(long due) {
        long nanos = System.nanoTime() - due;
        if (nanos >= 0 && nanos <= HIGHEST_NANOS) {
            latencies.recordValue(nanos);
        }
        sumReceived += due;
        received++;
        if (!echoes) {
            WORD.setRelease(words, ARRIVED, received);
        }
    }

    private void echo(long due) {
        while (!endpoint.offer(due)) {
            // Rank 0 makes room, or ends the run.
        }
    }

    /** Looks whether the run can still end. Even at the lowest rate a message is due every second. */
    private void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new RmaException(ErrorClass.INTERRUPTED, "The measurement of latency was interrupted");
        }
        long arrived = echoes ? received : (long) WORD.getAcquire(words, ARRIVED);
        if (arrived > sent) {
            throw wrongStamps();
        }
        if (arrived != lastProgress) {
            lastProgress = arrived;
            checksWithoutProgress = 0;
            return;
        }
        // Asking for failed ranks allocates, so it waits for longer than any gap between messages.
        if (++checksWithoutProgress <= QUIET_CHECKS) {
            return;
        }
        Group failed = comm.failedRanks();
        if (failed.size() > 0) {
            throw new RankFailedException(failed, "The benchmark has lost its rank 1");
        }
        if (checksWithoutProgress > PATIENCE_CHECKS) {
            throw new RmaException(
                    ErrorClass.COMM,
                    arrived + " of " + count + " messages have arrived, and none for 10 s. The transport must not lose"
                            + " any, and an endpoint must not block");
        }
    }

    private static RmaException wrongStamps() {
        return new RmaException(
                ErrorClass.COMM,
                "The stamps that have arrived are not those that were sent. An endpoint must pass on each stamp"
                        + " unchanged and exactly once");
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
