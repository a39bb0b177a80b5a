package dev.oriel.internal.sync;

import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;

/**
 * One {@link Opening} of a window by this rank: its {@link Holder} id in locks and gates, and its view of its peers.
 */
public final class WindowScope implements BarrierScope {
    private final Membership members;
    private final Lifetime lifetime;
    private final WindowOpeners openers;
    private final long id;
    private final boolean reopenable;
    private final boolean derived;
    private final int rank;
    private final long opening;
    private final int readerTag;

    /**
     * Prepares the rank's next opening. Its last must have ended.
     *
     * @param reopenable whether a rank can open the window by name, after a close or a restart
     * @param derived whether it was created on a derived communicator
     */
    public WindowScope(
            Membership members, Lifetime lifetime, long control, long id, boolean reopenable, boolean derived) {
        this.derived = derived;
        this.members = members;
        this.lifetime = lifetime;
        this.id = id;
        this.reopenable = reopenable;
        rank = members.rank();
        openers = new WindowOpeners(members.job().liveness(), members.jobRanks(), control);
        long last = openers.opening(rank);
        opening = Opening.after(last, members.job().incarnation());
        boolean keepsTag = Opening.state(last) == Opening.CLOSED_WITHOUT_READERS;
        readerTag = (openers.readerTag(rank) + (keepsTag ? 0 : 1)) & LockLayout.COUNT_MASK;
    }

    /** Shows the peers that the window is open. */
    public void begin() {
        Memory.clear(openers.field(rank, ControlLayout.LANES_OFFSET), (long) ControlLayout.LANES * Memory.LINE_BYTES);
        Memory.putLong(openers.field(rank, ControlLayout.FREE_ROUND_OFFSET), ~members.generation());
        dropReadHolds(openers);
        Memory.putIntRelease(
                openers.field(rank, ControlLayout.READER_TAG_OFFSET), WindowOpeners.TAG_IS_SET | readerTag);
        Memory.getAndSetLong(openers.field(rank, ControlLayout.OPENING_OFFSET), opening); // acquired in Liveness
    }

    /**
     * Shows the peers that the window is closing or closed, unless a successor has opened it.
     *
     * @param state one of {@link Opening}'s. Unless it is {@code CLOSING}, no other thread can reach the control words
     */
    public void end(WindowOpeners through, long state) {
        long word = through.field(rank, ControlLayout.OPENING_OFFSET);
        long current = Memory.getLongVolatile(word);
        if (current != opening && current != (opening | Opening.CLOSING)) {
            return;
        }
        if (state != Opening.CLOSING) {
            dropReadHolds(through);
        }
        Memory.compareAndSetLong(word, current, opening | state); // acquired in Liveness
        Bell.wake(through.field(ControlLayout.FENCE_BELL_OFFSET));
        for (int peer = 0; peer < members.size(); peer++) {
            Bell.wake(through.field(peer, ControlLayout.EPOCH_BELL_OFFSET));
            Bell.wake(through.field(peer, ControlLayout.SIGNAL_BELL_OFFSET));
            Bell.wake(through.field(peer, ControlLayout.LOCK_OFFSET + LockLayout.BELL_OFFSET));
        }
    }

    private void dropReadHolds(WindowOpeners through) {
        for (int target = 0; target < members.size(); target++) {
            long readers = LockLayout.readers(through.field(target, ControlLayout.LOCK_OFFSET), rank);
            if (Memory.getIntVolatile(readers) != 0) {
                Memory.getAndSetInt(readers, 0);
            }
        }
    }

    /** Returns the barrier of this window's fences. */
    public Barrier newFenceBarrier(EpochFailures failures) {
        return new Barrier(
                this,
                failures::blocksFence,
                openers.field(0, ControlLayout.FENCE_ROUND_OFFSET),
                openers.blockLength(),
                openers.field(ControlLayout.FENCE_BELL_OFFSET));
    }

    public WindowOpeners openers() {
        return openers;
    }

    public Lifetime lifetime() {
        return lifetime;
    }

    public boolean isReopenable() {
        return reopenable;
    }

    /** Returns this opening's name as a {@link Holder}. */
    public long holder() {
        return Holder.of(rank, opening);
    }

    int readerTag() {
        return readerTag;
    }

    /**
     * Returns the incarnation that a signal or a message would come from, or 0 while the peer is absent. A successor
     * counts only if it can open the window.
     */
    public int latest(int peer) {
        return reopenable ? job().liveness().latest(jobRank(peer)) : Opening.incarnation(openers.opening(peer));
    }

    /** In epochs a peer is the incarnation on the roster, unless that is a successor which cannot open the window. */
    @Override
    public Fate fate(int peer) {
        int incarnation = reopenable ? members.incarnation(peer) : latest(peer);
        Fate fate = members.unlessRepairing(peer, openers.of(peer, incarnation));
        return derived && fate.mayCall() && countsApart(peer) ? Fate.OUT_OF_STEP : fate;
    }

    /**
     * Returns whether a peer's counts can never match this rank's again. An opening by name counts with the job's own
     * communicator, and a rank that has closed the derived one has no part in its repairs.
     */
    private boolean countsApart(int peer) {
        return Opening.number(opening) > 1
                || Opening.number(openers.opening(peer)) > 1
                || (members.fate(peer) == Fate.CLOSED && !isInThisGeneration(peer));
    }

    /** Returns whether a rank's counts and marks belong to this rank's generation. It clears them before it says so. */
    boolean isInThisGeneration(int owner) {
        return Memory.getLongVolatile(openers.field(owner, ControlLayout.GENERATION_OFFSET)) == members.generation();
    }

    @Override
    public Membership members() {
        return members;
    }

    @Override
    public String noun() {
        return "window";
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public void checkOpen() {
        lifetime.checkOpen();
    }
}
