package dev.oriel.internal.sync;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.sys.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Who has a window open. Each time a rank opens it, a new <i>tenure</i> begins, and it ends when the rank closes the
 * window or dies. Locks and gates are held by a tenure, so whatever a rank leaves behind is recognisably stale, and
 * nobody has to find and clear it in time.
 *
 * <pre>
 * tenure word   bits 32-63  the rank's incarnation      holder   bits 8-38  tenure number
 *               bits  1-31  tenure number, from 1                bits 0-7   rank
 *               bit   0     closed
 * </pre>
 */
public final class Attendance implements Party {
    private static final long CLOSED = 1;
    private static final int RANK_BITS = 8;

    private final Membership members;
    private final long control;
    private final long blockLength;
    private final long id;
    private final long holder;
    private volatile boolean closed;

    /** Begins a tenure. */
    public Attendance(Membership members, long control, long id) {
        this.members = members;
        this.control = control;
        this.id = id;
        blockLength = ControlLayout.blockLength(members.size());
        int rank = members.rank();
        if (isPresent(rank)) {
            throw new RmaException(ErrorClass.WIN, "This rank has the window open already");
        }
        long tenure = tenureOf(word(rank)) % Integer.MAX_VALUE + 1L;
        holder = tenure << RANK_BITS | rank;
        Memory.clear(field(rank, ControlLayout.LANES_OFFSET), (long) ControlLayout.LANES * Memory.LINE_BYTES);
        Memory.getAndSetLong(field(rank, ControlLayout.TENURE_OFFSET), (long) job().incarnation() << 32 | tenure << 1);
    }

    private Attendance(Attendance tenure, long control) {
        members = tenure.members;
        this.control = control;
        blockLength = tenure.blockLength;
        id = tenure.id;
        holder = tenure.holder;
    }

    /** Returns this tenure as seen through another mapping of the control words. */
    public Attendance at(long otherControl) {
        return new Attendance(this, otherControl);
    }

    public static int tenureOf(long word) {
        return (int) word >>> 1;
    }

    public static int incarnationOf(long word) {
        return (int) (word >>> 32);
    }

    public static boolean isClosed(long word) {
        return (word & CLOSED) != 0;
    }

    public static int rankOf(long holder) {
        return (int) holder & ((1 << RANK_BITS) - 1);
    }

    public static int tenureOfHolder(long holder) {
        return (int) (holder >>> RANK_BITS);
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

    /** Returns the rank's tenure word. */
    public long word(int rank) {
        return Memory.getLongVolatile(field(rank, ControlLayout.TENURE_OFFSET));
    }

    /** Returns this tenure's name in lock words. It is never 0. */
    long holder() {
        return holder;
    }

    /** Returns whether the rank has the window open. */
    public boolean isPresent(int rank) {
        return isLive(rank, word(rank));
    }

    /** Returns whether a tenure word, read from that rank, shows a tenure that has not ended. */
    public boolean isLive(int rank, long word) {
        return word != 0 && !isClosed(word) && job().file().isAlive(jobRank(rank), incarnationOf(word));
    }

    /** Returns whether the holder's tenure has ended. Garbage names no tenure, so it has. */
    boolean isGone(long someHolder) {
        int rank = rankOf(someHolder);
        if (rank >= members.size()) {
            return true;
        }
        long word = word(rank);
        return tenureOf(word) != tenureOfHolder(someHolder) || !isLive(rank, word);
    }

    /** Returns whether, besides, nothing is left of the holder that could still write. */
    boolean isWhollyGone(long someHolder) {
        int rank = rankOf(someHolder);
        if (rank >= members.size()) {
            return true;
        }
        long word = word(rank);
        return tenureOf(word) != tenureOfHolder(someHolder)
                || isClosed(word)
                || job().isWhollyGone(jobRank(rank), incarnationOf(word));
    }

    /** Words how a rank's tenure has ended. */
    public String fate(int rank, int tenure) {
        long word = rank < members.size() ? word(rank) : 0;
        if (tenureOf(word) != tenure) {
            return "has stopped and come back";
        }
        return isClosed(word) ? "has closed the window" : job().file().fate(jobRank(rank), incarnationOf(word));
    }

    /** Returns the rank's latest incarnation, or 0 while it has not come to the job. */
    public int incarnationOrZero(int rank) {
        return members.incarnation(rank) == 0 ? 0 : job().file().incarnation(jobRank(rank));
    }

    /** Words why that incarnation will do nothing more in this window, or returns null if it may, or is 0. */
    public @Nullable String departure(int rank, int incarnation) {
        if (incarnation == 0) {
            return null;
        }
        if (!job().file().isAlive(jobRank(rank), incarnation)) {
            return job().file().fate(jobRank(rank), incarnation);
        }
        long word = word(rank);
        return isClosed(word) && incarnationOf(word) == incarnation ? "has closed the window" : null;
    }

    /** Makes this process's waits and later calls fail. Peers do not see it yet. */
    public void markClosed() {
        closed = true;
    }

    /** Returns the barrier of this window's fences. */
    public Barrier newFenceBarrier() {
        return new Barrier(
                this, field(0, ControlLayout.FENCE_ROUND_OFFSET), blockLength, field(ControlLayout.FENCE_BELL_OFFSET));
    }

    /** Returns whether every rank has had the window open, and none still has. */
    public boolean isDeserted() {
        for (int rank = 0; rank < members.size(); rank++) {
            if (word(rank) == 0 || isPresent(rank)) {
                return false;
            }
        }
        return true;
    }

    /** Describes an access to memory that its owner has taken back. */
    public RankFailedException closedBy(int rank) {
        return new RankFailedException(
                Group.of(rank), "Rank " + rank + " has closed the window, and its memory is no longer exposed");
    }

    /** Ends the tenure. No other thread of this process can write to the window's data or control words any more. */
    public void leave() {
        long word = field(members.rank(), ControlLayout.TENURE_OFFSET);
        Memory.getAndSetLong(word, Memory.getLong(word) | CLOSED);
        Bell.ring(field(ControlLayout.FENCE_BELL_OFFSET));
        for (int rank = 0; rank < members.size(); rank++) {
            Bell.ring(field(rank, ControlLayout.EPOCH_BELL_OFFSET));
            Bell.ring(field(rank, ControlLayout.SIGNAL_BELL_OFFSET));
            Bell.ring(field(rank, ControlLayout.LOCK_OFFSET + LockLayout.BELL_OFFSET));
        }
    }

    @Override
    public Membership members() {
        return members;
    }

    @Override
    public boolean hasClosed(int rank) {
        long word = word(rank);
        return isClosed(word) && incarnationOf(word) == members.incarnation(rank);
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
        if (closed) {
            throw closedError();
        }
    }

    public static RmaException closedError() {
        return new RmaException(ErrorClass.WIN, "The window is closed");
    }
}
