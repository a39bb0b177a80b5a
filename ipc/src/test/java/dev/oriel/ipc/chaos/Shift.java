package dev.oriel.ipc.chaos;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** One rank's work, from opening its windows until any of them is closed under it. */
final class Shift implements AutoCloseable {
    private static final int ACTIONS_PER_ROUND = 2;
    private static final int PLATFORM_THREADS = 2;
    private static final int VIRTUAL_THREADS = 6;

    private static final int LONGS = 5000 * Bank.RANKS;

    private final Communicator comm;
    private final Bank bank;
    private final Courier courier;
    private final Window ring;

    private final MemorySegment unshared = MemorySegment.ofArray(new long[LONGS]);
    private final MemorySegment received = MemorySegment.ofArray(new long[LONGS]);
    private final List<Thread> helpers = new ArrayList<>();

    Shift(Communicator comm, Random random) {
        this.comm = comm;
        bank = new Bank(comm, random);
        courier = new Courier(comm);
        ring = Window.open(comm, "ring", Long.BYTES, Long.BYTES);
    }

    /** Returns whether an exception only says that something was closed under the call. */
    static boolean isClosure(RuntimeException e) {
        return e instanceof RmaException error
                ? error.getMessage().endsWith(" is closed")
                : e instanceof IllegalStateException
                        && String.valueOf(e.getMessage()).matches("(?i).*closed.*");
    }

    /** Works until something is closed, and then throws. */
    void work(Runnable afterRound, Thread.UncaughtExceptionHandler onCrash) {
        bank.audit();
        for (int i = 0; i < PLATFORM_THREADS + VIRTUAL_THREADS; i++) {
            help(i < PLATFORM_THREADS ? Thread.ofPlatform() : Thread.ofVirtual(), bank::doSomethingBeside, 20, onCrash);
        }
        help(Thread.ofPlatform(), courier::doSomething, 3, onCrash);
        boolean inStep = false; // its last shift may have ended between two calls of a round
        while (true) {
            for (int i = 0; i < ACTIONS_PER_ROUND; i++) {
                bank.doSomething();
            }
            try {
                if (!inStep) {
                    comm.restore(Duration.ofMillis(50L * Bank.PACE));
                }
                holdRound();
                inStep = true;
                afterRound.run();
            } catch (RmaException e) {
                if (!(e instanceof RankFailedException) && e.errorClass() != ErrorClass.TIMEOUT) {
                    throw e;
                }
                inStep = false;
            }
        }
    }

    private void help(
            Thread.Builder builder, Runnable action, int restMillis, Thread.UncaughtExceptionHandler onCrash) {
        helpers.add(builder.uncaughtExceptionHandler(onCrash).start(() -> {
            try {
                while (true) {
                    action.run();
                    LockSupport.parkNanos(restMillis * 1_000_000L * Bank.PACE);
                }
            } catch (RuntimeException e) {
                if (!isClosure(e)) {
                    throw e;
                }
            }
        }));
    }

    /** Passes a token round a lasting window, and then round one that is made and removed on the spot. */
    private void holdRound() {
        long token = comm.broadcastLong(0, System.nanoTime());
        passOn(ring, token);
        MemorySegment shareable = comm.allocator().allocate(JAVA_LONG, LONGS);
        try {
            shareLongBuffers(token, shareable);
        } finally {
            comm.allocator().free(shareable);
        }
        boolean collectively = (token >> 10) % 2 == 0;
        try (Communicator copy = comm.duplicate();
                Window brief = collectively
                        ? Window.allocate(
                                comm,
                                Long.BYTES,
                                Long.BYTES,
                                WindowOptions.defaults().withName("allocated"))
                        : Window.open(comm, "opened", Long.BYTES, Long.BYTES)) {
            copy.barrier();
            passOn(brief, token);
            brief.free();
        }
    }

    /** Some ranks send from their heap, where peers read in place, and the others through their outboxes. */
    private void shareLongBuffers(long token, MemorySegment shareable) {
        MemorySegment send = (token >> 12 + comm.rank()) % 2 == 0 ? shareable : unshared;
        for (int i = 0; i < LONGS; i++) {
            send.setAtIndex(JAVA_LONG, i, token + i);
        }
        long block = LONGS / comm.size();
        comm.allToAll(send, received);
        checkReceived(i -> token + comm.rank() * block + i % block);
        comm.allReduce(send, received, Datatype.LONG, Op.SUM);
        checkReceived(i -> (token + i) * comm.size());
    }

    private void checkReceived(IntToLongFunction expected) {
        if (IntStream.range(0, LONGS).anyMatch(i -> received.getAtIndex(JAVA_LONG, i) != expected.applyAsLong(i))) {
            throw new AssertionError("A collective call has returned wrong data");
        }
    }

    private void passOn(Window window, long token) {
        int rank = comm.rank();
        Group next = Group.of((rank + 1) % comm.size());
        window.fence();
        window.putLong(next.get(0), 0, token);
        window.fence(Set.of(Assertion.NOSUCCEED));
        if (window.getLongAcquire(rank, 0) != token) {
            throw new AssertionError("A fence ended before the neighbour's put");
        }
        window.post(Group.of((rank + comm.size() - 1) % comm.size()));
        window.start(next);
        window.putLong(next.get(0), 0, -token);
        window.complete();
        window.await();
        if (window.getLongAcquire(rank, 0) != -token) {
            throw new AssertionError("An await ended before the neighbour's put");
        }
    }

    /** Closes the windows under whichever threads are using them. */
    void closeWindows() {
        courier.close();
        ring.close();
        bank.close();
    }

    @Override
    public void close() throws InterruptedException {
        closeWindows();
        for (Thread helper : helpers) {
            helper.join();
        }
    }
}
