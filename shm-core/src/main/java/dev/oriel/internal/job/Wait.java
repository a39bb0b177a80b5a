package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Futex;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one way to wait: spin, yield, then sleep on a {@link Bell} in slices. Each thread reuses one of these, so waiting
 * allocates nothing.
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
 * Nobody rings for a death, an interrupt, a close or a deadline. The length of a slice bounds how late they are seen.
 */
public final class Wait implements AutoCloseable {
    public static final long FOREVER = Long.MAX_VALUE;
    /** For a condition whose writers do not ring: the waiter polls, less often as time passes. */
    public static final long NO_BELL = 0;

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

    private static final ThreadLocal<Wait> OF_THREAD = new ThreadLocal<>();

    private final boolean onVirtualThread = Thread.currentThread().isVirtual();
    private final long[] blockers = new long[WaitRecord.BLOCKER_WORDS];
    private final YieldGuard yieldGuard = new YieldGuard(System.nanoTime());

    private @Nullable WaitScope scope;
    private @Nullable LongConsumer idler;
    private WaitKind kind = WaitKind.JOIN;
    private int target;
    private long bell;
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
        Wait wait = OF_THREAD.get();
        if (wait == null || wait.scope != null) { // in use only if a user's idler waits in turn
            wait = new Wait();
            OF_THREAD.set(wait);
        }
        wait.reset(scope, kind, bell);
        return wait;
    }

    private void reset(WaitScope newScope, WaitKind newKind, long newBell) {
        Job job = newScope.job();
        Backoff backoff = job.backoff();
        scope = newScope;
        kind = newKind;
        bell = newBell;
        idler = backoff.idler();
        spins = job.spins();
        yields = backoff.yields();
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
        } else if (bell == NO_BELL || onVirtualThread) { // a futex would hold the carrier
            LockSupport.parkNanos(
                    Math.min(remainingNanos(), Math.min(LEAST_SLICE_NANOS + waitedNanos / 8, LONGEST_POLL_NANOS)));
        } else if (armed) {
            armed = false;
            long remaining = remainingNanos();
            Futex.await(
                    bell,
                    armedWord,
                    remaining >= SLICE_NANOS ? SLICE : remaining >= SHORT_SLICE_NANOS ? SHORT_SLICE : LEAST_SLICE);
            slept = true;
        } else {
            armedWord = Bell.arm(bell);
            armed = true;
            return review(true);
        }
        scope().checkOpen(); // before the caller takes a lock for a window that was closed, and perhaps opened again
        return !slept && review(false); // after a sleep, the next arming reviews
    }

    @SuppressWarnings("ThreadPriorityCheck") // a yield is only a cheaper first try at sleeping
    private void offerCpu() {
        if (scope().job().isCrowded()) { // the slice goes to a rank, perhaps the one that is awaited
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
        if (waitedNanos < SHOWN_AFTER_NANOS) {
            return;
        }
        if (record == 0) {
            long since = System.currentTimeMillis() - waitedNanos / 1_000_000;
            record = WaitRecord.claim(scope().job(), since, kind, target, scope().id());
        }
        if (record != 0) {
            WaitRecord.setBlockers(record, blockers);
        }
    }

    private WaitScope scope() {
        return Objects.requireNonNull(scope);
    }

    /** Ends the wait. Throws if the scope was closed meanwhile: the condition may have been read from blank pages. */
    @Override
    public void close() {
        if (record != 0) {
            WaitRecord.free(record);
            record = 0;
        }
        if (interruptDeferred) {
            interruptDeferred = false;
            Thread.currentThread().interrupt();
        }
        WaitScope ended = scope();
        scope = null;
        reviewed = false;
        ended.checkOpen();
    }
}
