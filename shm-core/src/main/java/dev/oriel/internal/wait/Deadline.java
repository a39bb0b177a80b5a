package dev.oriel.internal.wait;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A deadline for polling the file system, where there is no shared word to sleep on yet. */
public final class Deadline {
    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LAST_PAUSE_NANOS = 10_000_000;

    private final Duration limit;
    private final long startNanos = System.nanoTime();
    private long pauseNanos = FIRST_PAUSE_NANOS;

    public Deadline(Duration limit) {
        this.limit = limit;
    }

    /** Converts a time-out: a negative one is zero, and one too long to count is {@link Wait#FOREVER}. */
    public static long nanos(Duration timeout) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }

    /** Returns what is left of a time-out that began at that {@link System#nanoTime}. */
    public static long remaining(long startNanos, long timeoutNanos) {
        return timeoutNanos == Wait.FOREVER
                ? Wait.FOREVER
                : Math.max(0, timeoutNanos - (System.nanoTime() - startNanos));
    }

    public long remainingNanos() {
        return remaining(startNanos, nanos(limit));
    }

    /** Pauses before the next try, or throws if there is to be none. */
    public void pause(String awaited) {
        if (Thread.currentThread().isInterrupted()) {
            throw new RmaException(ErrorClass.INTERRUPTED, "Interrupted while waiting for " + awaited);
        }
        if (!tryPause()) {
            throw timeout(awaited);
        }
    }

    /** Pauses and returns true, unless the time is up. */
    public boolean tryPause() {
        if (remainingNanos() == 0) {
            return false;
        }
        LockSupport.parkNanos(pauseNanos);
        pauseNanos = Math.min(2 * pauseNanos, LAST_PAUSE_NANOS);
        return true;
    }

    public RmaException timeout(String awaited) {
        return timeout(nanos(limit), awaited);
    }

    public static RmaException timeout(long nanos, String awaited) {
        String millis = BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString();
        return new RmaException(ErrorClass.TIMEOUT, "Timed out after " + millis + " ms of waiting for " + awaited);
    }
}
