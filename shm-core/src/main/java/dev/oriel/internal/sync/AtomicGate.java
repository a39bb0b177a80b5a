package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.ControlLayout.GATES;
import static dev.oriel.internal.sync.ControlLayout.LANES;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;

/**
 * Keeps hardware atomics on single elements from overlapping with bulk updates, which use plain and vector
 * instructions. A <i>gate</i> is a lock that a bulk update takes. A <i>lane</i> is a per-rank word in which a
 * single-element (scalar) update announces itself.
 *
 * <p>Memory is cut into zones, which hash to a few gates. A bulk update closes its zone's gate by putting its
 * {@link Holder} in it. A scalar update shares no written line with other ranks: it announces the gate in one of its
 * own rank's lanes, and goes ahead if the gate is open. Each side writes with an atomic instruction and then reads the
 * other's word, so at least one sees the other: the scalar steps back, or the bulk update finds it inside.
 *
 * <p>Nobody waits while holding anything. A scalar update that stays inside may be stopped, so the bulk update does not
 * wait for it, but updates that zone with hardware atomics too, and lets other scalars in meanwhile. A scalar update
 * that finds the gate closed asks for it, and bulk updates then leave it open for a moment before they close it again.
 *
 * <p>A lane is 0 until it is first used, then {@code FREE} or a gate's address within the control area. The first use
 * sets the lane's bit in a bitmap, so a bulk update looks only at the lanes of ranks that make scalar updates.
 *
 * <p>The lanes of a rank that is gone are ignored, and its gates are taken over. Waiters poll and are never woken:
 * lanes and gates are held briefly, and waking would add a second atomic instruction to every call.
 */
public final class AtomicGate {
    /** An element belongs to the zone of its first byte. */
    public static final long ZONE_BYTES = 32768;

    private static final int UNUSED = 0;
    private static final int FREE = 1;

    /** In a gate: its holder uses hardware atomics only. */
    private static final long ADMITS_SCALARS = 1L << 62;
    /** In a gate: a scalar update waits for it. */
    private static final long WANTED = 1L << 61;

    private static final long HOLDER_MASK = WANTED - 1;
    /** In a ticket: the update has to use hardware atomics. */
    private static final long SHARED_TICKET = 1;

    /** Many times what a running thread needs to leave its lane. */
    private static final int EXIT_SPINS = 256;
    /** About what a waiting thread needs to see an open gate and get in. */
    private static final int COURTESY_SPINS = 32;

    private static final int ZONE_SHIFT = Long.numberOfTrailingZeros(ZONE_BYTES);
    private static final int TARGET_SHIFT = 48;

    private final WindowScope scope;
    private final WindowOpeners openers;
    private final long control;
    private final long ownLanes;
    private final long holder;
    private final int usedLaneWords;

    public AtomicGate(WindowScope scope) {
        this.scope = scope;
        openers = scope.openers();
        control = openers.field(0);
        ownLanes = openers.field(scope.members().rank(), ControlLayout.LANES_OFFSET);
        holder = scope.holder();
        usedLaneWords = Math.ceilDiv(openers.size() * LANES, Long.SIZE);
    }

    /** Names a byte of a target's part alike in all processes. */
    public static long key(int target, long offset) {
        return ((long) target << TARGET_SHIFT) + offset;
    }

    /** Neighbouring zones, and the same zone of neighbouring targets, get different gates. */
    private static int gateOffset(long key) {
        int index = ((int) (key >>> ZONE_SHIFT) + 13 * (int) (key >>> TARGET_SHIFT)) & (GATES - 1);
        return ControlLayout.GATES_OFFSET + index * Memory.LINE_BYTES;
    }

    /** Makes way for one hardware atomic, and returns the ticket for {@link #exit}. */
    public long enter(long key) {
        int gate = gateOffset(key);
        long lane = ownLanes + (Thread.currentThread().threadId() & (LANES - 1)) * Memory.LINE_BYTES;
        if (Memory.compareAndSetInt(lane, FREE, gate)) {
            if (Memory.getLongVolatile(control + gate) == 0) { // acquires the release store in open()
                return lane;
            }
            exit(lane);
        }
        return enterSlowly(gate);
    }

    public void exit(long ticket) {
        Memory.putIntRelease(ticket, FREE); // acquired in isInside
    }

    private long enterSlowly(int gate) {
        long lane = tryEnter(gate);
        if (lane == 0) {
            try (Wait wait = beginWait()) {
                while ((lane = tryEnter(gate)) == 0) {
                    if (wait.pause()) {
                        reviewHolder(control + gate, wait);
                    }
                }
            }
        }
        return lane;
    }

    private long tryEnter(int gate) {
        long word = Memory.getLongVolatile(control + gate);
        if (!admitsScalars(word)) {
            if ((word & WANTED) == 0) {
                Memory.compareAndSetLong(control + gate, word, word | WANTED);
            }
            return 0;
        }
        long lane = tryAnyLane(gate);
        if (lane == 0) {
            return 0;
        }
        word = Memory.getLongVolatile(control + gate); // acquires the release store in open()
        if (!admitsScalars(word)) {
            exit(lane);
            return 0;
        }
        if (word == WANTED) {
            Memory.compareAndSetLong(control + gate, WANTED, 0);
        }
        return lane;
    }

    private static boolean admitsScalars(long word) {
        return (word & HOLDER_MASK) == 0 || (word & ADMITS_SCALARS) != 0;
    }

    private long tryAnyLane(int gate) {
        for (int i = 0; i < LANES; i++) {
            int index = (int) (Thread.currentThread().threadId() + i) & (LANES - 1);
            long lane = ownLanes + (long) index * Memory.LINE_BYTES;
            int state = Memory.getIntVolatile(lane);
            if (state == UNUSED) {
                markUsed(scope.members().rank() * LANES + index);
            }
            if (state <= FREE && Memory.compareAndSetInt(lane, state, gate)) {
                return lane;
            }
        }
        return 0;
    }

    private void markUsed(int lane) {
        long word = usedLanes(lane / Long.SIZE);
        long bits;
        do {
            bits = Memory.getLongVolatile(word);
        } while (!Memory.compareAndSetLong(word, bits, bits | 1L << lane));
    }

    private long usedLanes(int word) {
        return control + ControlLayout.USED_LANES_OFFSET + (long) word * Long.BYTES;
    }

    /** Takes a key's zone from other bulk updates, and returns the ticket for {@link #isShared} and {@link #open}. */
    public long close(long key) {
        int gate = gateOffset(key);
        if (!Memory.compareAndSetLong(control + gate, 0, holder)) {
            takeSlowly(control + gate);
        }
        for (int word = 0; word < usedLaneWords; word++) {
            for (long bits = Memory.getLongVolatile(usedLanes(word)); bits != 0; bits &= bits - 1) {
                int lane = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
                if (isInside(lane, gate) && staysInside(lane, gate)) {
                    Memory.putLongRelease(control + gate, holder | ADMITS_SCALARS);
                    return control + gate + SHARED_TICKET;
                }
            }
        }
        return control + gate;
    }

    /** Returns whether scalar updates go on in the zone, so that any element they can touch needs a hardware atomic. */
    public static boolean isShared(long ticket) {
        return (ticket & SHARED_TICKET) != 0;
    }

    /** A request that comes between the load and the store is lost, and its maker asks again. */
    public void open(long ticket) {
        long gate = ticket & ~SHARED_TICKET;
        long word = Memory.getLong(gate);
        if ((word & HOLDER_MASK) == holder) {
            Memory.putLongRelease(gate, word & WANTED); // acquired in enter, tryEnter and close
        }
    }

    private boolean isInside(int lane, int gate) {
        long offset = ControlLayout.LANES_OFFSET + (long) (lane & (LANES - 1)) * Memory.LINE_BYTES;
        return Memory.getIntVolatile(openers.field(lane / LANES, offset)) == gate;
    }

    private boolean staysInside(int lane, int gate) {
        if (!openers.ofOpening(lane / LANES).mayWrite()) {
            return false;
        }
        for (int spins = 0; spins < EXIT_SPINS && isInside(lane, gate); spins++) {
            Thread.onSpinWait();
        }
        return isInside(lane, gate);
    }

    private void takeSlowly(long gate) {
        try (Wait wait = beginWait()) {
            while (!tryTake(gate)) {
                if (wait.pause()) {
                    reviewHolder(gate, wait);
                }
            }
        }
    }

    private boolean tryTake(long gate) {
        long word = Memory.getLongVolatile(gate);
        for (int spins = 0; word == WANTED && spins < COURTESY_SPINS; spins++) {
            Thread.onSpinWait();
            word = Memory.getLongVolatile(gate);
        }
        return (word & HOLDER_MASK) == 0 && Memory.compareAndSetLong(gate, word, holder);
    }

    private void reviewHolder(long gate, Wait wait) {
        long word = Memory.getLongVolatile(gate);
        long other = word & HOLDER_MASK;
        if (other != 0 && openers.ofHolder(other).mayWrite()) {
            wait.blockedBy(Holder.rank(other));
        } else if (other != 0) {
            Memory.compareAndSetLong(gate, word, 0);
        }
    }

    /** An interrupt must not tear an accumulate in two. */
    private Wait beginWait() {
        return Wait.begin(scope, WaitKind.ATOMIC, Wait.NO_BELL).interruptible(false);
    }
}
