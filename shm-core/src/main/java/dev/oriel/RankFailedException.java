package dev.oriel;

import java.io.Serial;

/** A call depends on ranks that have died, have left, or have closed the window without making their own call. */
public class RankFailedException extends RmaException {
    @Serial
    private static final long serialVersionUID = 1;

    /** The ranks to blame. */
    private final int[] ranks;

    /** Creates an exception of class {@link ErrorClass#PROC_FAILED} that blames {@code ranks}. */
    public RankFailedException(Group ranks, String message) {
        super(ErrorClass.PROC_FAILED, message);
        this.ranks = ranks.toArray();
    }

    /** Returns the ranks to blame, numbered as in the communicator of the call. */
    public final Group ranks() {
        return Group.of(ranks);
    }
}
