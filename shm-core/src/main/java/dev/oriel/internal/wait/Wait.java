package dev.oriel.internal.wait;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.trace.Events;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The common loop for waiting on shared memory: spin, yield, then sleep on a {@link Bell} in <i>slices</i> of up to
 * 20 ms. Virtual threads, and waits that have no bell, poll instead of sleeping, up to 4 ms apart. Each thread reuses
 * one {@code Wait} object, so waiting allocates nothing once the thread has one.
 *
 * {@snippet :
 * try (Wait wait = Wait.begin(scope, kind, bell)) {
 *     while (!condition()) {
 *         if (wait.pause()) {
 *             // name who is awaited with wait.blockedBy; throw if they are gone or wait.isExpired()
 *         }
 *     }
 * }
 * }
 *
 * A death or a close wakes sleepers through {@link Waiters}. Nothing wakes them for an interrupt, so the length of a
 * slice bounds how late that is seen.
 */
public final class Wait implements AutoCloseable {
    public static final long FOREVER = Long.MAX_VALUE;
    /** For a condition whose writers wake nobody: the waiter polls, less often as time passes. */
    public static final long NO_BELL = 0;

    /** For a condition that a thread of this process changes, and follows with an unpark of the waiter. */
    public static final long UNPARKED = -1;

    private static final long SLICE_NANOS = 20_000_000;
    private static final long SHORT_SLICE_NANOS = 1_000_000;
    private static final long LEAST_SLICE_NANOS = 20_000;
    private static final long LONGEST_POLL_NANOS = 4_000_000;
    /** The stress tests lengthen it, to bring lost wake-ups to light. */
    static final long SLICE = Futex.constantTimeout(SLICE_NANOS);

    private static final long SHORT_SLICE = Futex.constantTimeout(SHORT_SLICE_NANOS);
    private static final long LEAST_SLICE = Futex.constantTimeout(LEAST_SLICE_NANOS);

    private static final long REVIEW_INTERVAL_NANOS = 500_000;
    private static final long SHOWN_AFTER_NANOS = 5_000_000;
    private static final int SPINS_PER_CLOCK_READING = 64;
    private static final int VIRTUAL_THREAD_SPINS = 128;
    private static final int VIRTUAL_THREAD_YIELDS = 16;

    /** Weak, or an application server's threads would keep Oriel's classes loaded. */
    private static final ThreadLocal<WeakReference<Wait>> OF_THREAD = new ThreadLocal<>();

    /** Keeps the newest from being collected. */
    private static final @Nullable Wait[] KEPT = new Wait[1024];

    private final boolean onVirtualThread = Thread.currentThread().isVirtual();
    private final long[] blockers = new long[WaitRecord.BLOCKER_WORDS];
    private final YieldGuard yieldGuard = new YieldGuard(System.nanoTime());

    // Guarded by the Waiters that list this wait.
    @Nullable
    Wait previous;

    @Nullable
    Wait next;

    /** Set while it is listed. */
    private @Nullable Thread sleeper;

    private volatile boolean alerted;
    private @Nullable WaitScope scope;
    private @Nullable LongConsumer idler;
    private WaitKind kind = WaitKind.JOIN;
    private int target;
    private long bell;
    private @Nullable BellSet otherBells;
    private long timeoutNanos;
    private boolean interruptible;
    private long spins;
    private long yields;

    private long pauses;
    private long startNanos;
    private long waitedNanos;
    private long nextReviewNanos;
    private boolean clockStarted;
    private boolean armed;
    private int armedWord;
    private boolean reviewed;
    private boolean interruptDeferred;
    private long record;

    private Wait() {}

    /** Begins an interruptible wait with no deadline. */
    public static Wait begin(WaitScope scope, WaitKind kind, long bell) {
        WeakReference<Wait> own = OF_THREAD.get();
        Wait wait = own == null ? null : own.get();
        if (wait == null || wait.scope != null) { // in use only if a user's idle strategy itself waits
            wait = new Wait();
            OF_THREAD.set(new WeakReference<>(wait));
            KEPT[(int) Thread.currentThread().threadId() & (KEPT.length - 1)] = wait;
        }
        wait.reset(scope, kind, bell);
        return wait;
    }

    private void reset(WaitScope newScope, WaitKind newKind, long newBell) {
        Waiters waiters = newScope.waiters();
        Backoff backoff = waiters.backoff;
        scope = newScope;
        kind = newKind;
        bell = newBell;
        idler = bell == UNPARKED ? null : backoff.idler();
        spins = waiters.spins();
        yields = bell == UNPARKED ? 0 : backoff.yields();
        if (onVirtualThread) {
            spins = Math.min(spins, VIRTUAL_THREAD_SPINS);
            yields = Math.min(yields, VIRTUAL_THREAD_YIELDS);
        }
        target = -1;
        timeoutNanos = FOREVER;
        interruptible = true;
        pauses = 0;
        waitedNanos = 0;
        clockStarted = false;
        armed = false;
    }

    /** Names the rank whose lock or word is awaited. */
    public Wait at(int targetRank) {
        target = targetRank;
        return this;
    }

    /** Has the waiter sleep on these bells too. */
    public Wait alsoOn(BellSet bells) {
        otherBells = bells;
        return this;
    }

    public Wait within(long nanos) {
        timeoutNanos = nanos;
        return this;
    }

    /** Lets an interrupt end the wait, as it does by default, or not. Either way the interrupt status stays set. */
    public Wait interruptible(boolean endsTheWait) {
        interruptible = endsTheWait;
        return this;
    }

    /**
     * Pauses once. The caller looks at its condition between any two calls.
     *
     * @return whether it is time for a review: to look for deaths and at the deadline
     */
    public boolean pause() {
        long count = pauses++;
        if (count < spins) {
            Thread.onSpinWait();
            return (count % SPINS_PER_CLOCK_READING == SPINS_PER_CLOCK_READING - 1 || timeoutNanos == 0)
                    && review(false);
        }
        return pauseLonger(count);
    }

    private boolean pauseLonger(long count) {
        if (reviewed) {
            show();
        }
        if (timeoutNanos == 0) {
            return review(true);
        }
        boolean slept = false;
        if (idler != null) {
            idler.accept(count);
        } else if (count - spins < yields) {
            offerCpu();
        } else if (!usesFutex()) {
            if (enlist()) {
                return review(true);
            }
            park();
        } else if (armed) {
            armed = false;
            sleep();
            slept = true;
        } else {
            enlist();
            armedWord = Bell.arm(bell);
            if (otherBells != null && otherBells.canSleep()) {
                otherBells.arm();
            }
            armed = true;
            return review(true);
        }
        scope().checkOpen();
        return !slept && review(alerted); // after a sleep, the review comes when the bell is armed again
    }

    private void sleep() {
        long remaining = remainingNanos();
        if (otherBells != null && otherBells.canSleep()) {
            otherBells.sleep(bell, armedWord, Math.min(remaining, Futex.nanosOf(SLICE)));
        } else if (remaining >= SLICE_NANOS && otherBells == null) {
            Futex.await(bell, armedWord, SLICE);
        } else {
            boolean recent = otherBells != null && waitedNanos < SHORT_SLICE_NANOS;
            Futex.await(bell, armedWord, remaining < SHORT_SLICE_NANOS || recent ? LEAST_SLICE : SHORT_SLICE);
        }
    }

    /** A futex would hold a virtual thread's carrier. */
    private boolean usesFutex() {
        return bell != NO_BELL && bell != UNPARKED && !onVirtualThread;
    }

    private void park() {
        long poll = bell == UNPARKED ? FOREVER : Math.min(LEAST_SLICE_NANOS + waitedNanos / 8, LONGEST_POLL_NANOS);
        long nanos = timeoutNanos == FOREVER ? poll : Math.min(remainingNanos(), poll);
        if (nanos == FOREVER) {
            LockSupport.park();
        } else {
            LockSupport.parkNanos(nanos);
        }
        if (Thread.currentThread().isInterrupted()) {
            alerted = true;
        }
    }

    /** Returns whether it was not listed yet. */
    private boolean enlist() {
        if (sleeper != null) {
            return false;
        }
        sleeper = Thread.currentThread();
        scope().waiters().add(this);
        return true;
    }

    /** A wait on several bells may be on any scope. */
    @SuppressWarnings("ReferenceEquality")
    boolean isOn(WaitScope other) {
        return scope == other || otherBells != null;
    }

    /** Ends the sleep, from another thread, and has the waiter review. */
    void alert() {
        if (usesFutex()) {
            Bell.wake(bell);
        } else {
            alerted = true;
            LockSupport.unpark(sleeper);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // a yield is only a cheaper first try at sleeping
    private void offerCpu() {
        if (scope().waiters().isCrowded()) { // the slice goes to a rank, perhaps the one that is awaited
            Thread.yield();
            return;
        }
        long start = System.nanoTime();
        if (yieldGuard.allows(start)) {
            Thread.yield();
            yieldGuard.noteYield(start, System.nanoTime());
        } else {
            yields = 0;
        }
    }

    private boolean review(boolean due) {
        long now = System.nanoTime();
        if (!clockStarted) {
            clockStarted = true;
            startNanos = now;
            nextReviewNanos = REVIEW_INTERVAL_NANOS;
        }
        waitedNanos = now - startNanos;
        if (!due && waitedNanos < nextReviewNanos && !isExpired()) {
            return false;
        }
        nextReviewNanos = waitedNanos + REVIEW_INTERVAL_NANOS;
        alerted = false;
        scope().checkOpen();
        if (!interruptible) {
            interruptDeferred |= Thread.interrupted(); // or parking would return at once
        } else if (Thread.currentThread().isInterrupted()) {
            throw new RmaException(ErrorClass.INTERRUPTED, "Interrupted while waiting in " + kind.words());
        }
        if (reviewed) {
            show();
        }
        Arrays.fill(blockers, 0);
        reviewed = true;
        return true;
    }

    /** Notes, during a review, that this rank of the scope is among those awaited. */
    public void blockedBy(int rank) {
        int jobRank = scope().jobRank(rank);
        blockers[jobRank / Long.SIZE] |= 1L << jobRank;
    }

    /** Returns how long the wait had lasted at the last review. */
    public long waitedNanos() {
        return waitedNanos;
    }

    public boolean isExpired() {
        return waitedNanos >= timeoutNanos;
    }

    private long remainingNanos() {
        return timeoutNanos - waitedNanos;
    }

    private void show() {
        reviewed = false;
        if (waitedNanos < SHOWN_AFTER_NANOS || bell == UNPARKED) { // only waits for other processes are shown
            return;
        }
        if (record == 0) {
            long since = System.currentTimeMillis() - waitedNanos / 1_000_000;
            record = WaitRecord.take(scope().waiters().records, since, kind, target, scope().id());
        }
        if (record != 0) {
            WaitRecord.setBlockers(record, blockers);
        }
    }

    private WaitScope scope() {
        return Objects.requireNonNull(scope);
    }

    @Override
    public void close() {
        if (sleeper != null) {
            scope().waiters().remove(this);
            sleeper = null;
        }
        if (record != 0) {
            WaitRecord.free(record);
            record = 0;
        }
        scope = null;
        idler = null;
        otherBells = null;
        reviewed = false;
        if (interruptDeferred) {
            interruptDeferred = false;
            Thread.currentThread().interrupt();
        }
        if (waitedNanos >= Events.LONG_WAIT_NANOS && Events.mayBeRecorded()) {
            Events.waited(kind.words(), System.nanoTime() - startNanos);
        }
    }
}
