package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** A rank of the chaos test. It works at the {@link Bank}, meets the others in fences, and outlives their deaths. */
final class Teller {
    private static final int ACTIONS_PER_ROUND = 4;
    private static final int NEVER_SIGNALLED = 1;

    private final Communicator comm;
    private final Bank bank;
    private final Window ring;
    private final CompletableFuture<Boolean> crash = new CompletableFuture<>();
    private volatile CompletableFuture<Boolean> nextRound = new CompletableFuture<>();

    Teller(String job, int rank, long seed) {
        comm = Communicator.open(job, rank, Bank.RANKS);
        bank = new Bank(comm, new Random(seed));
        ring = Window.open(comm, "ring", 2 * Long.BYTES, Long.BYTES);
    }

    Teller start() {
        Thread.ofPlatform()
                .uncaughtExceptionHandler((_, failure) -> {
                    failure.printStackTrace();
                    crash.completeExceptionally(failure);
                })
                .start(this::work);
        return this;
    }

    private void work() {
        bank.audit();
        boolean inStep = true;
        while (true) {
            CompletableFuture<Boolean> round = nextRound;
            for (int i = 0; i < ACTIONS_PER_ROUND; i++) {
                bank.doSomething();
            }
            try {
                if (!inStep) {
                    comm.restore(Duration.ofMillis(50));
                }
                passOn();
                inStep = true;
                nextRound = new CompletableFuture<>();
                round.complete(true);
            } catch (RmaException e) {
                if (!(e instanceof RankFailedException) && e.errorClass() != ErrorClass.TIMEOUT) {
                    throw e;
                }
                inStep = false;
            }
        }
    }

    private void passOn() {
        long token = comm.broadcastLong(0, System.nanoTime());
        ring.fence();
        ring.putLong((comm.rank() + 1) % comm.size(), 0, token);
        ring.fence();
        if (ring.local().get(JAVA_LONG, 0) != token) {
            throw new AssertionError("A fence ended before the neighbour's put");
        }
    }

    /** Returns once all ranks have been through a round together, or throws what has ended this one's work. */
    boolean awaitRound() {
        for (int i = 0; i < 2; i++) { // the first may have been nearly over
            CompletableFuture.anyOf(crash, nextRound).join();
        }
        return true;
    }

    /** Returns the ranks that this one takes for dead, or throws what has ended its work. */
    int[] failedRanks() {
        crash.getNow(true);
        return comm.failedRanks().toArray();
    }

    /** Waits for a signal that never comes, and returns when the rank's death ended the wait. */
    long timeOfDeath(int rank) {
        try {
            ring.awaitSignal(comm.rank(), NEVER_SIGNALLED, Comparison.NE, 0, rank);
        } catch (RankFailedException e) {
            if (e.ranks().equals(Group.of(rank))) {
                return System.nanoTime();
            }
        }
        throw new AssertionError("The wait did not blame rank " + rank);
    }
}
