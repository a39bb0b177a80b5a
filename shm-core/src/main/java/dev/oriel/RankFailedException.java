package dev.oriel;

import java.io.Serial;

/**
 * Thrown if a call depends on ranks that have died, have left the job, or have closed the window without making the
 * matching call.
 */
public class RankFailedException extends RmaException {
    @Serial
    private static final long serialVersionUID = 1;

    /** The ranks that have failed. */
    private final int[] ranks;

    /** Creates an exception of class {@link ErrorClass#PROC_FAILED} that names the failed {@code ranks}. */
    public RankFailedException(Group ranks, String message) {
        super(ErrorClass.PROC_FAILED, message);
        this.ranks = ranks.toArray();
    }

    /** Returns the ranks that have failed, numbered as in the communicator of the call. */
    public final Group ranks() {
        return Group.of(ranks);
    }
}
