package dev.oriel.internal.sync;

import static dev.oriel.internal.sync.ControlLayout.GATES;
import static dev.oriel.internal.sync.ControlLayout.LANES;

import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sys.Memory;

/**
 * Keeps hardware atomics on single elements apart from bulk updates, which use plain and vector instructions.
 *
 * <p>Memory is cut into zones, which hash to a few gates. A bulk update closes its zone's gate by putting its holder's
 * name in it. A scalar update shares no written line with other ranks: it announces the gate in one of its own rank's
 * lanes, and goes ahead if the gate is open. Each side writes with an atomic instruction and then reads the other's
 * word, so at least one sees the other: the scalar steps back, or the bulk update waits for it to finish.
 *
 * <p>A lane is 0 until it is first used, then {@code FREE} or a gate's address within the control area. The first use
 * sets the lane's bit in a bitmap, so a bulk update looks only at the lanes of ranks that make scalar updates.
 *
 * <p>The lanes of a rank that is gone are ignored, and its gates are taken over. Nobody rings: both are held briefly,
 * and a second atomic instruction to leave would cost a third of the call.
 */
public final class AtomicGate {
    /** An element belongs to the zone of its first byte. */
    public static final long ZONE_BYTES = 32768;

    private static final int UNUSED = 0;
    private static final int FREE = 1;
    private static final int ZONE_SHIFT = Long.numberOfTrailingZeros(ZONE_BYTES);
    private static final int TARGET_SHIFT = 48;

    private final Attendance attendance;
    private final long control;
    private final long ownLanes;
    private final long holder;
    private final int usedLaneWords;

    public AtomicGate(Attendance attendance) {
        this.attendance = attendance;
        control = attendance.field(0);
        ownLanes = attendance.field(attendance.members().rank(), ControlLayout.LANES_OFFSET);
        holder = attendance.holder();
        usedLaneWords = Math.ceilDiv(attendance.members().size() * LANES, Long.SIZE);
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
            if (Memory.getLongVolatile(control + gate) == 0) { // acquires open
                return lane;
            }
            exit(lane);
        }
        return enterSlowly(gate);
    }

    public void exit(long ticket) {
        Memory.putIntRelease(ticket, FREE); // acquired in isInside
    }

    /** Announces from inside the gate, where no bulk update can get in between, so that scalars do not starve. */
    private long enterSlowly(int gate) {
        take(control + gate);
        try {
            long lane = tryAnyLane(gate);
            if (lane == 0) {
                try (Wait wait = beginWait()) {
                    while ((lane = tryAnyLane(gate)) == 0) {
                        boolean _ = wait.pause();
                    }
                }
            }
            return lane;
        } finally {
            open(control + gate);
        }
    }

    private long tryAnyLane(int gate) {
        for (int i = 0; i < LANES; i++) {
            int index = (int) (Thread.currentThread().threadId() + i) & (LANES - 1);
            long lane = ownLanes + (long) index * Memory.LINE_BYTES;
            int state = Memory.getIntVolatile(lane);
            if (state == UNUSED) {
                markUsed(attendance.members().rank() * LANES + index);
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

    /** Takes a key's zone for plain updates, and returns the ticket for {@link #open}. */
    public long close(long key) {
        int gate = gateOffset(key);
        take(control + gate);
        for (int word = 0; word < usedLaneWords; word++) {
            for (long bits = Memory.getLongVolatile(usedLanes(word)); bits != 0; bits &= bits - 1) {
                int lane = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
                if (isInside(lane, gate)) {
                    awaitExit(lane, gate);
                }
            }
        }
        return control + gate;
    }

    public void open(long ticket) {
        if (Memory.getLong(ticket) == holder) { // else another thread has closed the window, and a peer took it over
            Memory.putLongRelease(ticket, 0); // acquired in enter and take
        }
    }

    private boolean isInside(int lane, int gate) {
        long offset = ControlLayout.LANES_OFFSET + (long) (lane & (LANES - 1)) * Memory.LINE_BYTES;
        return Memory.getIntVolatile(attendance.field(lane / LANES, offset)) == gate;
    }

    private void awaitExit(int lane, int gate) {
        int rank = lane / LANES;
        try (Wait wait = beginWait()) {
            while (isInside(lane, gate) && attendance.isPresent(rank)) {
                if (wait.pause()) {
                    wait.blockedBy(rank);
                }
            }
        } catch (RuntimeException | Error e) {
            open(control + gate);
            throw e;
        }
    }

    private void take(long gate) {
        if (!Memory.compareAndSetLong(gate, 0, holder)) {
            takeSlowly(gate);
        }
    }

    private void takeSlowly(long gate) {
        try (Wait wait = beginWait()) {
            while (Memory.getLongVolatile(gate) != 0 || !Memory.compareAndSetLong(gate, 0, holder)) {
                long other = wait.pause() ? Memory.getLongVolatile(gate) : 0;
                if (other != 0 && !attendance.isGone(other)) {
                    wait.blockedBy(Attendance.rankOf(other));
                } else if (other != 0) {
                    Memory.compareAndSetLong(gate, other, 0);
                }
            }
        }
    }

    /** An interrupt must not tear an accumulate in two. */
    private Wait beginWait() {
        return Wait.begin(attendance, WaitKind.ATOMIC, Wait.NO_BELL).interruptible(false);
    }
}
