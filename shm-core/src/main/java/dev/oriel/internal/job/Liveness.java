package dev.oriel.internal.job;

import dev.oriel.internal.sys.Memory;

/**
 * Tells whether a peer is alive, has left or has died. All waits, locks and reports ask this class. They ask about one
 * <i>incarnation</i>: a rank's processes are numbered from 1, so a restarted rank is never confused with its
 * predecessor. A query allocates nothing.
 *
 * <pre>
 *                          closes, with I/O under way
 *                         +--------------&gt; CLOSING ---+
 *           enters        |                           v
 * ABSENT -----------&gt; ALIVE ---- closes the job ---&gt; LEFT ------+
 *                     |   |                                     |   the next
 *                     |   +----- JVM exits --------&gt; EXITED ----+-- incarnation --&gt; RESTARTED
 *                     |   +----- is killed --------&gt; DIED ------+   enters
 *                     |
 *                     +- closes a window -&gt; (CLOSING -&gt;) CLOSED -- opens it again --&gt; ALIVE, in a new opening;
 *                                                                                     the old one is REOPENED
 * </pre>
 *
 * A communicator and a window's epochs add REPAIRING and OUT_OF_STEP, which a repair turns back into ALIVE. In a window
 * that has been removed, a peer that has yet to open it is SHUT_OUT.
 *
 * <p>Only the kernel declares a death, and it does so in two steps. First it marks the rank's robust futex word, as
 * soon as the process starts to die. That ends waits, but a system call of the dying process may still write
 * afterwards. Then, when the whole process is gone, it releases the rank's file lock on one byte of the job file. That
 * takes longer with a large heap, and recovery, restart and clean-up wait for it. If the two disagree, the lock
 * decides: a rank without its lock is dead.
 */
public final class Liveness {
    private final JobFile file;
    private final boolean asksKernel;

    private Liveness(JobFile file, boolean asksKernel) {
        this.file = file;
        this.asksKernel = asksKernel;
    }

    /** Answers from memory alone. The job's {@link Lifeline}s correct the words of ranks that have lost their lock. */
    static Liveness forRank(JobFile file) {
        return new Liveness(file, false);
    }

    /** Answers for a reader that cannot write to the job, and so checks each live word against its lock. */
    public static Liveness forObserver(JobFile file) {
        return new Liveness(file, true);
    }

    /** Returns the rank's latest incarnation, or 0 while it is absent. */
    public int latest(int rank) {
        boolean hasCome = file.hasCome(rank); // first: a rank enters the roster after it is alive
        long status = file.status(rank);
        return hasCome || (int) status != 0 ? JobFile.incarnationIn(status) : 0;
    }

    /** Returns the fate of whichever incarnation is the latest. */
    public Fate ofLatest(int rank) {
        Fate fate;
        do {
            fate = of(rank, latest(rank));
        } while (fate == Fate.RESTARTED);
        return fate;
    }

    /** Returns the fate of an incarnation in the job. Incarnation 0 is one that has yet to come. */
    public Fate of(int rank, int incarnation) {
        if (incarnation == 0) {
            return Fate.ABSENT;
        }
        long status = file.status(rank);
        if (JobFile.incarnationIn(status) != incarnation) {
            return Fate.RESTARTED;
        }
        if (JobFile.showsLife(status) && (!asksKernel || file.holdsLock(rank))) {
            return file.isSet(rank, JobLayout.LEAVING_OFFSET) ? Fate.CLOSING : Fate.ALIVE;
        }
        return (int) status == 0 ? Fate.LEFT : file.isSet(rank, JobLayout.EXITING_OFFSET) ? Fate.EXITED : Fate.DIED;
    }

    /**
     * Returns the fate of an incarnation in a window. One that has not opened it yet is alive there, since it may.
     *
     * @param openingAddress where the rank's {@link Opening} word lies
     * @param removed whether the window had lost its name before this call, so that nobody can open it any more
     */
    public Fate inWindow(int rank, int incarnation, long openingAddress, boolean removed) {
        Fate inJob = of(rank, incarnation);
        long opening = Memory.getLongVolatile(openingAddress); // last: a rank closes its windows before it leaves
        if (incarnation != 0 && Opening.incarnation(opening) == incarnation) {
            return withOpening(inJob, opening);
        }
        // An absent rank may have come and opened it since the caller looked.
        return removed && inJob.mayCall() && !ofOpening(rank, opening).mayWrite() ? Fate.SHUT_OUT : inJob;
    }

    /** Returns the fate of the opening that a rank's {@link Opening} word shows. */
    public Fate ofOpening(int rank, long opening) {
        return withOpening(of(rank, Opening.incarnation(opening)), opening);
    }

    /** Returns the fate of the opening with that number, given the rank's {@link Opening} word. */
    public Fate ofOpening(int rank, int number, long opening) {
        return Opening.number(opening) == number ? ofOpening(rank, opening) : Fate.REOPENED;
    }

    private static Fate withOpening(Fate inJob, long opening) {
        long state = Opening.state(opening);
        if (state == Opening.CLOSING) {
            return inJob.mayWrite() ? Fate.CLOSING : inJob;
        }
        return state == 0 ? inJob : Fate.CLOSED;
    }

    /** Returns whether nothing is left of a rank with that fate, not even a system call, that could still write. */
    public boolean isWhollyGone(int rank, Fate fate) {
        return fate.isDeath() ? !file.holdsLock(rank) : !fate.mayWrite();
    }

    /** Marks the rank's word as dead if it shows life although its lock is gone. */
    public void correctByLock(int rank) {
        long status = file.status(rank); // first: a rank has its lock for longer than its word shows life
        if (JobFile.showsLife(status) && !file.holdsLock(rank)) {
            file.markDead(rank, status);
        }
    }

    /** Returns whether a rank is alive, and its JVM has not begun to exit. */
    boolean isStaying(int rank) {
        return ofLatest(rank) == Fate.ALIVE && !file.isSet(rank, JobLayout.EXITING_OFFSET);
    }

    boolean isAnyoneStaying() {
        for (int rank = 0; rank < file.size(); rank++) {
            if (isStaying(rank)) {
                return true;
            }
        }
        return false;
    }
}
