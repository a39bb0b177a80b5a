package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Events;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The background thread that shows other ranks that this one is alive, and that watches for their deaths.
 *
 * <p>It owns the rank's robust futex word, which the kernel marks when the thread ends, and therefore when the process
 * dies. So the thread must survive any error, even a full heap. If it ended, a running rank would be taken for dead.
 *
 * <p>The lifelines of all ranks sleep on one futex, the <i>alarm</i>. When a rank dies, the kernel wakes one of them,
 * that one wakes the rest, and each wakes the waiting threads of its own process. The alarm's value cannot change, so a
 * wake-up is lost if it comes just as the only other lifeline is going to sleep. That only delays detection, because
 * waiting threads also check for deaths every 20 ms.
 */
final class Lifeline implements Runnable {
    private static final int ABORTED = 0x100;

    private static final long TICK_NANOS = 1_000_000_000;
    private static final long TICK = Futex.constantTimeout(TICK_NANOS);
    /** Asking the kernel about every rank's lock, in every rank, would cost the square of their number. */
    private static final int LOCKS_PER_TICK = 8;

    /** After a death the survivors have better uses for the CPU than a sweep. */
    private static final long SWEEP_DELAY_NANOS = 50_000_000;

    private static final long SWEEP_DELAY = Futex.constantTimeout(SWEEP_DELAY_NANOS);
    private static final long RETRY_NANOS = 1_000_000;

    private static volatile @Nullable Runnable lastWords;

    private final Job job;
    private final JobFile file;
    private final Housekeeping housekeeping;
    private final long alarm;
    private final Thread thread;
    private final CountDownLatch attached = new CountDownLatch(1);
    private volatile int threadId;
    private volatile boolean cut;
    private volatile boolean abortsItself;
    // Written by the thread alone.
    private volatile int changes;
    private volatile int deaths;

    // Used by the thread alone.
    private final long[] statusesSeen;
    /** As those, but from when this rank came: earlier deaths are no news to its program. */
    private final long[] statusesCounted;
    /** For each rank, the incarnation whose death is yet to become an event, or 0. */
    private final int[] unreportedDeaths;

    private long lastDeparture;
    private long lastTick;
    private int lastChecked;

    Lifeline(Job job, JobFile file, Housekeeping housekeeping) {
        this.job = job;
        this.file = file;
        this.housekeeping = housekeeping;
        alarm = file.field(JobLayout.ALARM_OFFSET);
        statusesSeen = new long[file.size()];
        statusesCounted = new long[file.size()];
        unreportedDeaths = new int[file.size()];
        lastChecked = job.rank();
        thread = Thread.ofPlatform()
                .name("oriel-lifeline")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this);
    }

    /** Makes this process alive to its peers. */
    void attach() {
        LockSupport.parkNanos(0); // finding a class allocates, so it cannot be left until the heap is full
        thread.start();
        boolean interrupted = false;
        while (attached.getCount() > 0) {
            try {
                attached.await();
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (threadId <= 0) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "Oriel needs robust futexes, and set_robust_list failed: " + Errno.describe(threadId));
        }
    }

    @Override
    public void run() {
        try {
            threadId = Futex.own(
                    file.field(job.rank(), JobLayout.STATUS_OFFSET),
                    alarm,
                    file.field(job.rank(), JobLayout.ROBUST_LIST_OFFSET));
            if (threadId <= 0) {
                return;
            }
            // By this thread: another could store it after the kernel had buried this one and found nothing.
            file.setStatus(job.rank(), job.incarnation(), threadId);
            for (int rank = 0; rank < statusesCounted.length; rank++) {
                statusesCounted[rank] = file.status(rank);
            }
        } finally {
            attached.countDown();
        }
        lastTick = System.nanoTime();
        lastDeparture = lastTick;
        while (!cut) {
            try {
                watch();
            } catch (Throwable survived) { // most likely a full heap
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }
        Futex.disown();
    }

    private void watch() {
        haltIfAborted();
        int probe = Memory.getIntVolatile(file.field(JobLayout.PROBE_OFFSET));
        Memory.putIntRelease(file.field(job.rank(), JobLayout.ANSWER_OFFSET), probe); // acquired in hasAnswered
        long now = System.nanoTime();
        if (now - lastTick >= TICK_NANOS) {
            lastTick = now;
            checkSomeLocks();
            Lifetime.resumeCloses();
            reportDeaths();
        }
        if (noteDepartures()) {
            lastDeparture = now;
            job.waiters().alertAll();
        } else if (housekeeping.isSweepDue() && now - lastDeparture >= SWEEP_DELAY_NANOS) {
            lastDeparture = now; // if the directory is locked, try again later
            housekeeping.tidy(Duration.ZERO);
            return;
        } else {
            Futex.await(alarm, 0, housekeeping.isSweepDue() ? SWEEP_DELAY : TICK);
            return;
        }
        if (housekeeping.isAloneAndExiting()) {
            housekeeping.tidy(JobDirectoryLock.TIDYING);
        }
    }

    private void checkSomeLocks() {
        for (int seen = 0, checked = 0; seen < file.size() && checked < LOCKS_PER_TICK; seen++) {
            lastChecked = (lastChecked + 1) % file.size();
            if (JobFile.showsLife(file.status(lastChecked))) {
                job.liveness().correctByLock(lastChecked);
                checked++;
            }
        }
    }

    /** Returns whether any incarnation has ended since the last look. */
    private boolean noteDepartures() {
        boolean any = false;
        for (int rank = 0; rank < statusesSeen.length; rank++) {
            long status = file.status(rank);
            if (status != statusesSeen[rank]) {
                any |= !JobFile.showsLife(status) || JobFile.showsLife(statusesSeen[rank]);
                announceIfUntidy(rank, JobFile.incarnationIn(status));
                statusesSeen[rank] = status;
            }
            if (status != statusesCounted[rank]) {
                any |= count(rank, statusesCounted[rank], status);
                statusesCounted[rank] = status;
            }
        }
        return any;
    }

    /** Returns whether the change is a death. A process that was replaced before this thread looked counts as dead. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private boolean count(int rank, long before, long now) {
        int incarnation = JobFile.incarnationIn(now);
        boolean replaced = incarnation - JobFile.incarnationIn(before) > (JobFile.showsLife(before) ? 0 : 1);
        boolean death = replaced || job.liveness().of(rank, incarnation).isDeath();
        changes++;
        deaths += death ? 1 : 0;
        if (death && before != 0) {
            unreportedDeaths[rank] = replaced ? incarnation - 1 : incarnation;
        }
        return death;
    }

    /**
     * Records the deaths seen since the last tick. Deferring this keeps it from competing with the threads that a death
     * has woken, but a rank that leaves before the next tick records nothing.
     */
    private void reportDeaths() {
        for (int rank = 0; rank < unreportedDeaths.length; rank++) {
            int incarnation = unreportedDeaths[rank];
            unreportedDeaths[rank] = 0;
            if (incarnation != 0) {
                Events.sawDeath(job.folder().name(), rank, incarnation);
            }
        }
    }

    int changes() {
        return changes;
    }

    int deaths() {
        return deaths;
    }

    /** Asks all ranks to show that they still run, and returns the number of the question. */
    static int probe(JobFile file) {
        int probe = Memory.getAndAddInt(file.field(JobLayout.PROBE_OFFSET), 1) + 1;
        Futex.wakeAll(file.field(JobLayout.ALARM_OFFSET));
        return probe;
    }

    static boolean hasAnswered(JobFile file, int rank, int probe) {
        return Memory.getIntVolatile(file.field(rank, JobLayout.ANSWER_OFFSET)) - probe >= 0;
    }

    /** If the announcer dies half way, the kernel wakes another lifeline for that death, and so all hear of both. */
    private void announceIfUntidy(int rank, int incarnation) {
        Fate fate = job.liveness().of(rank, incarnation);
        if ((fate.isDeath() || (fate == Fate.LEFT && file.isSet(rank, JobLayout.LEAVES_FILES_OFFSET)))
                && Memory.getAndSetInt(file.field(rank, JobLayout.ANNOUNCED_OFFSET), incarnation) != incarnation) {
            housekeeping.requestSweep();
            wakeAll();
        }
    }

    /** Wakes the lifelines of all ranks. */
    void wakeAll() {
        Futex.wakeAll(alarm);
    }

    /** Tells a rank to halt with an exit code. It does so at the next {@link #wakeAll}, or within a second. */
    void orderAbort(int rank, int code) {
        Memory.compareAndSetInt(file.field(rank, JobLayout.ABORT_OFFSET), 0, ABORTED | (code & 0xff));
    }

    static void beforeObeyingAbort(Runnable action) {
        lastWords = action;
    }

    /**
     * Records that this rank is aborting by itself. If two ranks abort at once, each may be halted by the other, but
     * both still count as causes of the failure.
     */
    void noteOwnAbort() {
        abortsItself = true;
    }

    void haltIfAborted() {
        int abort = Memory.getIntVolatile(file.field(job.rank(), JobLayout.ABORT_OFFSET));
        if (abort == 0) {
            return;
        }
        try {
            Runnable action = lastWords;
            if (action != null && !abortsItself) {
                action.run();
            }
        } finally {
            Runtime.getRuntime().halt(abort & 0xff);
        }
    }

    /** Marks the rank as having left, and waits until the thread has ended. */
    void cut() {
        if (threadId > 0) {
            file.setStatus(job.rank(), job.incarnation(), 0);
        }
        cut = true;
        boolean interrupted = false;
        do {
            wakeAll();
            try {
                thread.join(1);
            } catch (InterruptedException _) {
                interrupted = true;
            }
        } while (thread.isAlive());
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
