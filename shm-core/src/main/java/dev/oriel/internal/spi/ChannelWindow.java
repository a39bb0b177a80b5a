package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Patience;
import dev.oriel.internal.job.RankState;
import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.OpenWindow;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * A named window as a channel uses it: one range of memory across all ranks' parts, bells to sleep on, and the fate of
 * peers. Bells are named by unchecked offset.
 *
 * <p><b>Waking without a fence.</b> A {@link Bell} wants a full fence between the waker's store and its look at the
 * bell. That fence would stall a sender on a cache miss for every message, so {@link #ring} leaves it out, and the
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

    private final Window window;
    private final Attendance attendance;
    private final MemorySegment memory;
    private final long base;

    /** Creates the window with at least that many bytes in all, or attaches to it. */
    @SuppressWarnings("restricted")
    public ChannelWindow(Communicator comm, String name, long bytes, long schema) {
        int ranks = comm.size();
        long share = Memory.alignUp(Math.ceilDiv(bytes, ranks), Memory.PAGE_BYTES);
        window = Window.open(
                comm,
                name,
                share,
                1,
                WindowOptions.defaults().withSchema(schema).withPrefault(true));
        OpenWindow engine = OpenWindow.behind(window);
        attendance = engine.attendance();
        base = engine.segment(0).address();
        if (engine.segment(ranks - 1).address() != base + (ranks - 1) * share) {
            window.close();
            throw new RmaException(ErrorClass.INFO, "Window \"" + name + "\" has gaps between its parts");
        }
        memory = engine.segment(0).reinterpret(bytes);
    }

    /** Converts a time-out: a negative one is zero, and one too long to count is {@link #FOREVER}. */
    public static long nanos(Duration timeout) {
        return Patience.nanos(timeout);
    }

    /** Returns the whole range as a segment, which checks its bounds and throws after a close. */
    public MemorySegment memory() {
        return memory;
    }

    /** Wakes those who sleep on a bell. The caller has changed their condition with a release store. */
    public void ring(long bellOffset) {
        try {
            Bell.ring(base + bellOffset);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Returns how often the job's policy lets a caller spin by itself before it begins a wait. */
    public int eagerSpins() {
        return (int) Math.min(attendance.job().spins(), MAX_EAGER_SPINS);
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
        try (Wait wait = Wait.begin(attendance, kind, base + bellOffset).within(timeoutNanos)) {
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
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private static boolean linger(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < LINGER_NANOS) {
            if (condition.getAsBoolean()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    /**
     * Returns 0 while a rank has the window open or may yet open it. Otherwise returns a number that differs for each
     * time that it has gone: negative if it died, and positive if it closed the window or left the job.
     */
    public long departure(int rank) {
        long departure = attendance.isPresent(rank) ? 0 : absence(rank);
        checkOpen();
        return departure;
    }

    private long absence(int rank) {
        int incarnation = attendance.incarnationOrZero(rank);
        RankState state = attendance.job().file().state(attendance.jobRank(rank));
        long word = attendance.word(rank); // last: a rank closes its windows before it leaves
        if (incarnation == 0 || incarnation != attendance.incarnationOrZero(rank)) {
            return 0;
        }
        if (Attendance.isClosed(word) && Attendance.incarnationOf(word) == incarnation) {
            return word;
        }
        return state == RankState.DEAD ? -incarnation : state == RankState.LEFT ? (long) incarnation << 32 : 0;
    }

    /** Tells the journal that a message, which it cannot follow, is about to be published or handled. */
    public void traceMessage() {
        if (Trace.ON) {
            Trace.message(window);
        }
    }

    /** Tells whether stores may go on after user code has run, which may have closed the window and opened it anew. */
    public boolean isOpen() {
        return memory.scope().isAlive();
    }

    public void checkOpen() {
        try {
            attendance.checkOpen();
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public void close() {
        window.close();
    }
}
