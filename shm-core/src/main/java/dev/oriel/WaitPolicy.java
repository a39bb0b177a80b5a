package dev.oriel;

import dev.oriel.internal.wait.Backoff;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * How a rank's threads wait for others: a trade between latency and CPU time. Under every policy a wait still ends on a
 * death, an interrupt, a close or its deadline. Virtual threads spin only briefly, and park instead of sleeping on a
 * futex, which would hold their carrier; they notice a change within a few milliseconds at worst.
 */
public final class WaitPolicy {
    /**
     * The default: spin for some tens of microseconds, yield, and then sleep until woken. It hardly spins while the
     * job's ranks outnumber their CPUs.
     */
    public static final WaitPolicy ADAPTIVE = new WaitPolicy(new Backoff(1000, 0, 64, null));

    /** Never give up the CPU. For ranks that have a core each. */
    public static final WaitPolicy SPIN = spinThenSleep(Long.MAX_VALUE, 0);

    /** Sleep at once. A wake-up costs some microseconds. */
    public static final WaitPolicy SLEEP = spinThenSleep(0, 0);

    private final Backoff backoff;

    private WaitPolicy(Backoff backoff) {
        this.backoff = backoff;
    }

    /**
     * Returns the policy that spins, then yields, the given numbers of times, and then sleeps until woken. Like
     * {@link #ADAPTIVE}, it leaves out the yields while they lose time slices to threads outside the job.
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
     * Returns the policy that polls, and calls {@code pause} on the waiting thread between any two looks. Its argument
     * counts the pauses of that wait from 0. Nobody can cut a pause short.
     */
    public static WaitPolicy polling(LongConsumer pause) {
        return new WaitPolicy(new Backoff(0, 0, 0, Objects.requireNonNull(pause)));
    }

    Backoff backoff() {
        return backoff;
    }
}
