package dev.oriel.internal.wait;

/**
 * Tells one thread when yielding does not pay. A yield to a rank that also waits is cheaper than a sleep. A yield to a
 * thread that computes costs its whole time slice, whereas a sleeper that is woken takes the CPU back at once.
 */
final class YieldGuard {
    private static final long COSTLY_NANOS = 1_000_000;
    /** One costly yield may be chance. A second this soon after it means a busy CPU. */
    private static final long SOON_NANOS = 10_000_000;

    private static final long BREAK_NANOS = 200_000_000;

    private long lastCostlyEnd;
    private long breakEnd;

    YieldGuard(long now) {
        lastCostlyEnd = now - SOON_NANOS;
        breakEnd = now;
    }

    boolean allows(long now) {
        return now - breakEnd >= 0;
    }

    void noteYield(long start, long end) {
        if (end - start >= COSTLY_NANOS) {
            if (start - lastCostlyEnd < SOON_NANOS) {
                breakEnd = end + BREAK_NANOS;
            }
            lastCostlyEnd = end;
        }
    }
}
