package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowSpec;
import dev.oriel.internal.window.WindowTrace;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * A named window as a channel uses it: one range of memory across all ranks' parts, bells to sleep on, and the fate of
 * peers. Words and bells are named by unchecked offset, and are touched only inside a guard of the {@link #lifetime}.
 *
 * <p><b>Waking without a fence.</b> A {@link Bell} wants a full fence between the waker's store and its look at the
 * bell. That fence would stall a sender on a cache miss for every message, so {@link #wake} leaves it out, and the
 * sleeper makes up for it. The waker's two accesses stay in program order in the compiled code, so if it finds the bell
 * unarmed, its store was already on its way to memory when the sleeper armed it. The sleeper therefore keeps looking
 * for {@link #LINGER_NANOS} after arming, which is longer than a store stays in a CPU's buffer; a waker that is
 * descheduled has its buffer drained. No specification bounds that time, so only latency rests on it: a sleeper also
 * looks after each slice of its sleep, as it must for a waker that died between the two accesses.
 *
 * <p>The sleeper could call {@code membarrier} instead, but that interrupts every CPU on which a channel is in use,
 * each time that anyone falls asleep.
 */
public final class ChannelWindow {
    public static final long FOREVER = Wait.FOREVER;
    public static final int LINE_BYTES = Memory.LINE_BYTES;

    private static final long LINGER_NANOS = 2_000;
    private static final long MAX_EAGER_SPINS = 64;

    private final Communicator comm;
    private final Lifetime lifetime;
    private final WindowScope scope;
    private final WindowTrace trace;
    private final MemorySegment memory;
    private final long base;

    /** Creates the window with at least that many bytes in all, or attaches to it. */
    @SuppressWarnings("restricted")
    public ChannelWindow(Communicator comm, String name, long bytes, long schema) {
        int ranks = comm.size();
        long share = Memory.alignUp(Math.ceilDiv(bytes, ranks), Memory.PAGE_BYTES);
        WindowSpec spec = new WindowSpec(Names.check("window", name), schema, false, 1, true, false, false);
        WindowEngine engine = ApiAccess.get().windowsOf(comm).open(share, 1, spec, false);
        this.comm = comm;
        lifetime = engine.lifetime();
        scope = engine.scope();
        trace = engine.trace();
        base = engine.address(0);
        if (engine.address(ranks - 1) != base + (ranks - 1) * share) {
            lifetime.close();
            throw new RmaException(ErrorClass.INFO, "Window \"" + name + "\" has gaps between its parts");
        }
        memory = engine.segment(0).reinterpret(bytes);
    }

    /** Returns the lifetime of a user's window. */
    public static Lifetime lifetimeOf(Window window) {
        return ApiAccess.get().engineOf(window).lifetime();
    }

    /** Converts a time-out: a negative one is zero, and one too long to count is {@link #FOREVER}. */
    public static long nanos(Duration timeout) {
        return Deadline.nanos(timeout);
    }

    /** Returns the whole range as a segment, which checks its bounds and throws after a close. */
    public MemorySegment memory() {
        return memory;
    }

    public Lifetime lifetime() {
        return lifetime;
    }

    public RankFailedException otherEndGone(int rank, boolean died, String channel) {
        return scope.job().failures().otherEndGone(rank, died, channel);
    }

    public RankFailedException sendersGone(Group senders, String channel) {
        return scope.job().failures().sendersGone(senders, channel);
    }

    public long getLongAcquire(long offset) {
        return Memory.getLongAcquire(base + offset);
    }

    public void putLong(long offset, long value) {
        Memory.putLong(base + offset, value);
    }

    public void putLongRelease(long offset, long value) {
        Memory.putLongRelease(base + offset, value);
    }

    /** Wakes those who sleep on a bell. The caller has changed their condition with a release store. */
    public void wake(long bellOffset) {
        Bell.wake(base + bellOffset);
    }

    /** Returns how often the job's policy lets a caller spin by itself before it begins a wait. */
    public int eagerSpins() {
        return (int) Math.min(scope.waiters().spins(), MAX_EAGER_SPINS);
    }

    /** Waits until there is room to send, and returns false if the time passes first. */
    public boolean awaitRoom(BooleanSupplier condition, long bellOffset, int[] receivers, long timeoutNanos) {
        return await(WaitKind.SEND, condition, bellOffset, receivers, timeoutNanos);
    }

    /** Waits until there is something to receive, and returns false if the time passes first. */
    public boolean awaitNews(BooleanSupplier condition, long bellOffset, int[] senders, long timeoutNanos) {
        return await(WaitKind.RECEIVE, condition, bellOffset, senders, timeoutNanos);
    }

    private boolean await(WaitKind kind, BooleanSupplier condition, long bellOffset, int[] peers, long timeoutNanos) {
        try (Wait wait = Wait.begin(scope, kind, base + bellOffset).within(timeoutNanos)) {
            while (!condition.getAsBoolean()) {
                if (wait.isExpired()) {
                    return false;
                }
                if (wait.pause()) { // which arming the bell always leads to
                    for (int peer : peers) {
                        wait.blockedBy(peer);
                    }
                    if (!wait.isExpired() && linger(condition)) {
                        break;
                    }
                }
            }
            return true;
        }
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

    /**
     * Returns 0 while a rank has the window open or may yet open it. Otherwise returns a number that differs for each
     * time that it has gone: negative if it died, and positive if it closed the window or left the job.
     */
    public long departure(int rank) {
        WindowOpeners openers = scope.openers();
        long departure = openers.ofOpening(rank) == Fate.ALIVE ? 0 : absence(openers, rank);
        lifetime.checkOpen();
        return departure;
    }

    private long absence(WindowOpeners openers, int rank) {
        int incarnation = scope.latest(rank);
        long opening = openers.opening(rank);
        Fate fate = openers.of(rank, incarnation);
        if (fate.mayCall() || fate == Fate.RESTARTED || opening != openers.opening(rank)) {
            return 0; // in the last two cases it is just coming back
        }
        return fate.isDeath() ? -incarnation : (long) incarnation << Integer.SIZE | Opening.number(opening);
    }

    /** Tells the journal that a message, which it cannot follow, is about to be published or handled. */
    public void traceMessage() {
        if (Trace.ON) {
            trace.mark(TraceEvent.MESSAGE);
        }
    }

    /** Gives an error that a call has met to the communicator's handler, and returns what is to be thrown. */
    public RmaException handled(RmaException met) {
        RmaException error = lifetime.explain(met);
        comm.errorHandler().handle(comm, null, error);
        return error;
    }
}
