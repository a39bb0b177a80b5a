package dev.oriel.ipc.chaos;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.LockAbandonedException;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.SharedLock;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Accounts in every rank's part, which must add up whoever dies when. A transfer writes an undo record in both parts,
 * and commits with one store in its rank's own. Beside them are cells that ranks add to without excluding each other.
 */
final class Bank implements AutoCloseable {
    static final int RANKS = 4;
    /** Stretches every pause, so that several jobs together take the CPU time of one. */
    static final int PACE = Integer.getInteger("chaos.jobs", 1);

    private static final int ACCOUNTS = 8;
    private static final long OPENING_BALANCE = 1000;
    private static final int UNDO_ACCOUNT = ACCOUNTS;
    private static final int UNDO_BALANCE = UNDO_ACCOUNT + 1;
    /** The transfer that the record belongs to: its number times {@code RANKS}, plus its rank. */
    private static final int UNDO_TRANSFER = UNDO_BALANCE + 1;

    private static final int COMMITTED = UNDO_TRANSFER + 1;
    private static final int UNDONE = COMMITTED + 1;
    private static final int SCALARS_BEGUN = UNDONE + 1;
    private static final int BULKS_BEGUN = SCALARS_BEGUN + 2;
    /** From a count of additions begun to the count of those done. */
    private static final int DONE = 1;

    /** Two words that a thread's lock keeps equal. */
    private static final int TWINS = BULKS_BEGUN + 2;

    private static final int TWINS_LOCK = TWINS + 2;
    private static final int FIRST_CELL = TWINS_LOCK + (int) SharedLock.byteSize(RANKS) / Long.BYTES;
    private static final int CELLS = 8192;

    private final Window window;
    private final SharedLock twinsLock;
    private final int rank;
    private final Random random;
    private final MemorySegment ones;

    Bank(Communicator comm, Random random) {
        this.random = random;
        window = Window.open(comm, "bank", (long) (FIRST_CELL + CELLS) * Long.BYTES, Long.BYTES);
        twinsLock = window.sharedLock(0, TWINS_LOCK);
        rank = comm.rank();
        long[] values = new long[CELLS];
        Arrays.fill(values, 1);
        ones = MemorySegment.ofArray(values);
    }

    void fund() {
        for (int account = 0; account < RANKS * ACCOUNTS; account++) {
            window.putLongRelease(account / ACCOUNTS, account % ACCOUNTS, OPENING_BALANCE);
        }
    }

    void doSomething() {
        try {
            switch (random.nextInt(8)) {
                case 0 -> underSharedLocks(this::checkTotal);
                case 1 ->
                    underSharedLocks(() ->
                            counted(BULKS_BEGUN, () -> window.accumulate(0, FIRST_CELL, ones, Datatype.LONG, Op.SUM)));
                case 2 -> addScalars();
                default -> transfer();
            }
        } catch (LockAbandonedException _) {
            audit();
        }
    }

    /** What any number of threads may do beside the one that holds the epochs. */
    void doSomethingBeside() {
        try {
            switch (random.nextInt(3)) {
                case 0 -> addScalars();
                case 1 -> raiseTwins();
                default -> compareTwins();
            }
        } catch (LockAbandonedException _) {
            twinsLock.recover();
            window.putLongRelease(0, TWINS + 1, window.getLongAcquire(0, TWINS));
            twinsLock.markConsistent();
            twinsLock.writeLock().unlock();
        }
    }

    private void addScalars() {
        for (int i = 0; i < 100; i++) {
            counted(SCALARS_BEGUN, () -> window.fetchAndOpLong(0, FIRST_CELL, 1, Op.SUM));
        }
    }

    private void raiseTwins() {
        twinsLock.writeLock().lock();
        window.putLongRelease(0, TWINS, window.getLongAcquire(0, TWINS) + 1);
        LockSupport.parkNanos(100_000L * PACE);
        window.putLongRelease(0, TWINS + 1, window.getLongAcquire(0, TWINS + 1) + 1);
        twinsLock.writeLock().unlock();
    }

    private void compareTwins() {
        twinsLock.readLock().lock();
        long difference = window.getLongAcquire(0, TWINS) - window.getLongAcquire(0, TWINS + 1);
        twinsLock.readLock().unlock();
        if (difference != 0) {
            throw new AssertionError("A reader saw the twins differ by " + difference);
        }
    }

    private void underSharedLocks(Runnable action) {
        window.lockAll();
        action.run();
        dawdle();
        window.unlockAll();
    }

    private void counted(int begun, Runnable addition) {
        increment(rank, begun);
        addition.run();
        increment(rank, begun + DONE);
    }

    private void increment(int part, int word) {
        window.fetchAndOpLong(part, word, 1, Op.SUM);
    }

    private void transfer() {
        int low = random.nextInt(RANKS - 1);
        int high = random.nextInt(low + 1, RANKS);
        long amount = random.nextLong(-100, 100);
        long number = window.getLongAcquire(rank, COMMITTED) + 1;
        lock(low);
        lock(high);
        book(low, -amount, number);
        dawdle();
        book(high, amount, number);
        window.putLongRelease(rank, COMMITTED, number);
        window.unlock(high);
        window.unlock(low);
    }

    private void book(int part, long amount, long number) {
        int account = random.nextInt(ACCOUNTS);
        long balance = window.getLong(part, account);
        window.putLong(part, UNDO_ACCOUNT, account);
        window.putLong(part, UNDO_BALANCE, balance);
        window.putLongRelease(part, UNDO_TRANSFER, number * RANKS + rank);
        window.flush(part);
        window.putLong(part, account, balance + amount);
    }

    private void lock(int part) {
        try {
            window.lock(part, LockType.EXCLUSIVE);
        } catch (LockAbandonedException _) {
            window.recover(part);
            long transfer = window.getLong(part, UNDO_TRANSFER);
            if (transfer / RANKS > window.getLongAcquire((int) (transfer % RANKS), COMMITTED)) {
                window.putLong(part, window.getLong(part, UNDO_ACCOUNT), window.getLong(part, UNDO_BALANCE));
                dawdle();
                window.putLongRelease(part, UNDO_TRANSFER, 0);
                increment(part, UNDONE);
            }
            window.markConsistent(part);
        }
    }

    /** Gives a kill the time to strike in the worst place. */
    private void dawdle() {
        LockSupport.parkNanos(random.nextInt(2_000_000) * (long) PACE);
    }

    /** Repairs every part and checks the total. A rank that returns does this before it reuses a transfer's number. */
    void audit() {
        for (int part = 0; part < RANKS; part++) {
            lock(part);
        }
        checkTotal();
        for (int part = 0; part < RANKS; part++) {
            window.unlock(part);
        }
    }

    private void checkTotal() {
        long total = 0;
        for (int account = 0; account < ACCOUNTS; account++) {
            total += sum(account);
        }
        if (total != RANKS * ACCOUNTS * OPENING_BALANCE) {
            throw new AssertionError("The accounts add up to " + total);
        }
    }

    /** With no rank at work: each cell holds every addition that was done, and none that was not begun. */
    void checkCells() {
        for (int cell = 0; cell < CELLS; cell++) {
            long least = sum(BULKS_BEGUN + DONE) + (cell == 0 ? sum(SCALARS_BEGUN + DONE) : 0);
            long most = sum(BULKS_BEGUN) + (cell == 0 ? sum(SCALARS_BEGUN) : 0);
            long value = window.sharedQuery(0).getAtIndex(JAVA_LONG, FIRST_CELL + cell);
            if (least == 0 || value < least || value > most) {
                throw new AssertionError("Cell " + cell + " holds " + value + ", not " + least + " to " + most);
            }
        }
    }

    String statistics() {
        return sum(COMMITTED) + " transfers, " + sum(UNDONE) + " bookings undone";
    }

    private long sum(int word) {
        long sum = 0;
        for (int part = 0; part < RANKS; part++) {
            sum += window.getLongAcquire(part, word);
        }
        return sum;
    }

    @Override
    public void close() {
        window.close();
    }
}
