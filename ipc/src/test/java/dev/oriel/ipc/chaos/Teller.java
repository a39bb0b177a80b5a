package dev.oriel.ipc.chaos;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** A rank of the chaos test. It works one {@link Shift} after another, and enters the job again when it has left. */
final class Teller {
    private static final int NEVER_SIGNALLED = 0;
    private static final int HEAP_IS_FULL = 1;

    private final String job;
    private final int rank;
    private final Random random;
    private final CompletableFuture<Boolean> crash = new CompletableFuture<>();
    private volatile CompletableFuture<Boolean> nextRound = new CompletableFuture<>();
    private volatile Window watch;
    private volatile Shift shift;
    private volatile boolean starving;
    private Object ballast;

    Teller(String job, int rank, long seed) {
        this.job = job;
        this.rank = rank;
        random = new Random(seed);
        enter();
    }

    static Window openWatch(Communicator comm) {
        return Window.open(comm, "watch", 2 * Long.BYTES, Long.BYTES);
    }

    private void enter() {
        Communicator comm = Communicator.open(job, rank, Bank.RANKS);
        comm.allocator().free(comm.allocator().allocate(1)); // leaves a file that has to be removed after a kill
        watch = openWatch(comm);
    }

    void start() {
        Thread.ofPlatform().uncaughtExceptionHandler(this::noteCrash).start(this::work);
    }

    private void noteCrash(Thread thread, Throwable failure) {
        if (!starving) {
            failure.printStackTrace();
            crash.completeExceptionally(failure);
        }
    }

    private void work() {
        while (true) {
            Communicator comm = watch.communicator();
            try (Shift next = new Shift(comm, random)) {
                shift = next;
                next.work(this::noteRound, this::noteCrash);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            } catch (RuntimeException e) {
                if (!Shift.isClosure(e)) {
                    throw e;
                }
            }
            enterAgainIfLeft();
        }
    }

    private synchronized void enterAgainIfLeft() {
        try {
            watch.communicator().failedRanks();
        } catch (RmaException left) {
            enter();
        }
    }

    private void noteRound() {
        CompletableFuture<Boolean> round = nextRound;
        nextRound = new CompletableFuture<>();
        round.complete(true);
    }

    /** Returns once all ranks of each job have been through a round together, or throws what has ended any work. */
    static void awaitRound(List<Teller> tellers) {
        for (int i = 0; i < 2; i++) { // the first may have been nearly over
            tellers.stream()
                    .map(teller -> CompletableFuture.anyOf(teller.crash, teller.nextRound))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    /** Call it after a round, when a shift is under way. */
    synchronized void closeWindows() {
        shift.closeWindows();
    }

    synchronized void leave() {
        watch.communicator().close();
    }

    void expectErrors() {
        starving = true;
    }

    /** Fills the heap to the last bytes and keeps it so. Any thread may then fail, and only a kill is left. */
    void fillHeap() throws InterruptedException {
        Window signs = watch;
        signs.putLongRelease(rank, HEAP_IS_FULL, 0);
        for (int length = 1 << 16; length > 0; ) {
            try {
                ballast = new Object[] {ballast, new byte[length]};
            } catch (OutOfMemoryError _) {
                length /= 16;
            }
        }
        signs.putLongRelease(rank, HEAP_IS_FULL, 1);
        Thread.sleep(Long.MAX_VALUE);
    }

    /** Waits until a rank says that its heap is full, and withdraws that word. */
    void awaitFullHeap(int victim) {
        watch.awaitSignal(victim, HEAP_IS_FULL, Comparison.EQ, 1, Window.ANY_SOURCE);
        watch.putLongRelease(victim, HEAP_IS_FULL, 0);
    }

    /** Returns the ranks that this one takes for dead, or throws what has ended its work. */
    int[] failedRanks() {
        crash.getNow(true);
        return watch.communicator().failedRanks().toArray();
    }

    /** Waits for a signal that never comes, and returns when the rank's death ended the wait. */
    long timeOfDeath(int victim) {
        try {
            watch.awaitSignal(rank, NEVER_SIGNALLED, Comparison.NE, 0, victim);
        } catch (RankFailedException e) {
            long now = System.nanoTime();
            if (e.ranks().equals(Group.of(victim))) {
                return now;
            }
        }
        throw new AssertionError("The wait did not blame rank " + victim);
    }
}
