package dev.oriel;

import dev.oriel.internal.wait.Backoff;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * How a rank's threads wait for other ranks, which is a trade-off between latency and CPU time. Under every policy, a
 * wait ends if the awaited rank dies, the thread is interrupted, the window or communicator is closed, or the time-out
 * passes.
 *
 * <p>A platform thread sleeps on a futex. The awaited event or a death wakes it, and it also wakes by itself every 20
 * ms, which is how it notices an interrupt. A futex would block the carrier of a virtual thread, so a virtual thread
 * spins only briefly under any policy and then polls, parking for up to 4 ms at a time.
 */
public final class WaitPolicy {
    /**
     * The default: spin 1,000 times, yield up to 64 times, and then sleep. It does not spin while the job has more
     * ranks than CPUs. If yielding keeps handing the CPU to other programs, the thread sleeps instead. A job with more
     * ranks than CPUs always yields, so prefer {@link #SLEEP} for such a job on a machine that is busy with other work.
     */
    public static final WaitPolicy ADAPTIVE = new WaitPolicy(new Backoff(1000, 0, 64, null));

    /** Spin, and never give up the CPU. Use it only if each waiting thread has a core of its own. */
    public static final WaitPolicy SPIN = spinThenSleep(Long.MAX_VALUE, 0);

    /** Sleep at once. This uses the least CPU time, but each wait pays for a wake-up by the kernel. */
    public static final WaitPolicy SLEEP = spinThenSleep(0, 0);

    private final Backoff backoff;

    private WaitPolicy(Backoff backoff) {
        this.backoff = backoff;
    }

    /**
     * Returns a policy that spins and then yields the given numbers of times, and then sleeps. Like {@link #ADAPTIVE},
     * it skips the yields if they keep handing the CPU to other programs.
     *
     * @throws RmaException of class {@code ARG} if a number is negative
     */
    public static WaitPolicy spinThenSleep(long spins, long yields) {
        if (spins < 0 || yields < 0) {
            throw new RmaException(ErrorClass.ARG, "Cannot spin " + spins + " and yield " + yields + " times");
        }
        return new WaitPolicy(new Backoff(spins, spins, yields, null));
    }

    /**
     * Returns a policy that polls, and calls {@code pause} on the waiting thread between two polls. The argument of
     * {@code pause} counts the pauses of that wait from 0. Other ranks cannot cut a pause short.
     */
    public static WaitPolicy polling(LongConsumer pause) {
        return new WaitPolicy(new Backoff(0, 0, 0, Objects.requireNonNull(pause)));
    }

    Backoff backoff() {
        return backoff;
    }
}
