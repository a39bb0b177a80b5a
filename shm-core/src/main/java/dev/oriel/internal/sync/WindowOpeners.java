package dev.oriel.internal.sync;

import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Liveness;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.sys.Memory;

/**
 * Who has a window open, read from one mapping of its control words. It locates the words, and {@link Liveness}
 * interprets them. It writes nothing, so ranks, sweeps and reports all use it.
 *
 * <p>A lock has only 16 bits in which to say whose read holds it counts. So those carry a tag, which a rank keeps from
 * one opening to the next, and changes only after an opening that may have left holds behind.
 */
public final class WindowOpeners {
    static final int TAG_IS_SET = 1 << LockLayout.COUNT_BITS;

    private final Liveness liveness;
    private final int[] jobRanks;
    private final long control;
    private final long blockLength;

    public WindowOpeners(Liveness liveness, int[] jobRanks, long control) {
        this.liveness = liveness;
        this.jobRanks = jobRanks;
        this.control = control;
        blockLength = ControlLayout.blockLength(jobRanks.length);
    }

    public int size() {
        return jobRanks.length;
    }

    /** Returns the address of a word that all ranks share. */
    public long field(int offset) {
        return control + offset;
    }

    /** Returns the address of a word of a rank's block. */
    public long field(int rank, long offset) {
        return control + ControlLayout.BLOCKS_OFFSET + rank * blockLength + offset;
    }

    long blockLength() {
        return blockLength;
    }

    /** Returns the rank's {@link Opening} word. */
    public long opening(int rank) {
        return Memory.getLongVolatile(field(rank, ControlLayout.OPENING_OFFSET));
    }

    /** Returns the fate of the rank's latest opening; {@code ABSENT} before its first. */
    public Fate ofOpening(int rank) {
        return liveness.ofOpening(jobRanks[rank], opening(rank));
    }

    /** Returns the fate of an incarnation in this window, whether or not it has opened it. */
    public Fate of(int rank, int incarnation) {
        return liveness.inWindow(jobRanks[rank], incarnation, field(rank, ControlLayout.OPENING_OFFSET), isRemoved());
    }

    /** Returns whether the window has lost its name. */
    public boolean isRemoved() {
        return Memory.getIntVolatile(field(ControlLayout.REMOVED_OFFSET)) != 0;
    }

    /** Returns the fate of a {@link Holder}. Garbage names no opening, so that has ended. */
    public Fate ofHolder(long holder) {
        int rank = Holder.rank(holder);
        return rank < size()
                ? liveness.ofOpening(jobRanks[rank], Holder.openingNumber(holder), opening(rank))
                : Fate.REOPENED;
    }

    /** Returns whether nothing is left of a holder, not even a system call, that could still write. */
    public boolean isWhollyGone(long holder) {
        Fate fate = ofHolder(holder);
        return fate == Fate.REOPENED || liveness.isWhollyGone(jobRanks[Holder.rank(holder)], fate);
    }

    /** Returns the tag of the rank's read holds. Layout version 1 took it from the opening's number. */
    int readerTag(int rank) {
        int word = Memory.getIntVolatile(field(rank, ControlLayout.READER_TAG_OFFSET));
        return (word != 0 ? word : Opening.number(opening(rank))) & LockLayout.COUNT_MASK;
    }

    /** Returns whether the rank's word of readers in some lock, read just now, counts holds that are still held. */
    public boolean isReading(int rank, int readers) {
        return LockLayout.countOf(readers) != 0
                && ofOpening(rank).mayWrite()
                && LockLayout.tagOf(readers) == readerTag(rank);
    }

    /** Returns whether that word counts holds that nobody will release, under a tag that will not be used again. */
    boolean isStale(int rank, int readers) {
        long opening = opening(rank);
        boolean leftHolds = Opening.state(opening) != Opening.CLOSED_WITHOUT_READERS
                && !liveness.ofOpening(jobRanks[rank], opening).mayWrite()
                && opening(rank) == opening; // else it may have closed in good order before it went
        return LockLayout.countOf(readers) != 0 && (leftHolds || LockLayout.tagOf(readers) != readerTag(rank));
    }

    /** Returns whether any rank can still write to the window. */
    public boolean isHeld() {
        for (int rank = 0; rank < size(); rank++) {
            if (ofOpening(rank).mayWrite()) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether every rank has had the window open, so that its creation is over. */
    public boolean haveAllOpened() {
        for (int rank = 0; rank < size(); rank++) {
            if (opening(rank) == 0) {
                return false;
            }
        }
        return true;
    }
}
