package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.wait.WaitScope;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;

/**
 * Shared memory that carries messages, as one rank has it mapped, with the means to wait for it. Its words are reached
 * by address, and only inside a guard of the {@link #lifetime}.
 *
 * <p><b>Waking without a fence.</b> A {@link Bell} normally needs a full fence between the waker's store and its read
 * of the bell. That fence would stall a sender on a cache miss for every message, so senders leave it out, and the
 * sleeper makes up for it. The waker's two accesses stay in program order in the compiled code, so if it finds the bell
 * unarmed, its store was already on its way to memory when the sleeper armed it. The sleeper therefore keeps looking
 * for {@link #LINGER_NANOS} after arming, which is longer than a store stays in a CPU's buffer; a waker that is
 * descheduled has its buffer drained. No specification bounds that time, but correctness does not depend on it: a
 * sleeper also checks its condition every 20 ms, as it must for a waker that died between the two accesses.
 *
 * <p>The sleeper could call {@code membarrier} instead, but that interrupts every CPU on which a channel is in use,
 * each time that anyone falls asleep.
 *
 * @param memory the whole range as a segment, which checks its bounds and throws after a close
 * @param traceId the window under which the journal lists its messages, or 0
 */
public record Attachment(
        Communicator comm, Job job, Lifetime lifetime, WaitScope scope, MemorySegment memory, long traceId) {
    public static final long LINGER_NANOS = 2_000;

    private static final long MAX_EAGER_SPINS = 64;

    /** Returns how often the job's policy lets a caller spin by itself before it begins a wait. */
    public int eagerSpins() {
        return (int) Math.min(job.waiters().spins(), MAX_EAGER_SPINS);
    }

    /** Waits for a condition that one of these ranks brings about, and returns false if the time passes first. */
    public boolean await(WaitKind kind, BooleanSupplier condition, long bell, Awaited peers, long timeoutNanos) {
        try (Wait wait = Wait.begin(scope, kind, bell).within(timeoutNanos)) {
            return await(wait, condition, peers);
        }
    }

    /** Names the ranks for which a wait is waiting, so that {@code oriel inspect} can show them. */
    public interface Awaited {
        Awaited NOBODY = _ -> {};

        void showIn(Wait wait);
    }

    /** Runs a wait whose wakers make no fence, and returns false if its time passes first. */
    public static boolean await(Wait wait, BooleanSupplier condition, Awaited peers) {
        while (!condition.getAsBoolean()) {
            if (wait.isExpired()) {
                return false;
            }
            if (wait.pause()) { // which arming the bell always leads to
                peers.showIn(wait);
                if (!wait.isExpired() && linger(condition)) {
                    break;
                }
            }
        }
        return true;
    }

    /** The last look comes after the time has passed, even if this thread is descheduled meanwhile. */
    private static boolean linger(BooleanSupplier condition) {
        boolean met = condition.getAsBoolean();
        long start = System.nanoTime();
        for (boolean last = false; !met && !last; Thread.onSpinWait()) {
            last = System.nanoTime() - start >= LINGER_NANOS;
            met = condition.getAsBoolean();
        }
        return met;
    }

    /** Tells the journal that a message, which it cannot follow, is about to be published or handled. */
    public void traceMessage() {
        if (Trace.ON) {
            job.trace(TraceEvent.MESSAGE, traceId, -1, -1);
        }
    }

    /** Gives an error that a call has met to the communicator's handler, and returns what is to be thrown. */
    public RmaException handled(RmaException met) {
        return reported(comm, lifetime.explain(met));
    }

    /** Gives an error to a communicator's handler, and returns it. */
    public static RmaException reported(Communicator comm, RmaException error) {
        comm.errorHandler().handle(comm, null, error);
        return error;
    }
}
