package dev.oriel;

import java.io.Serial;

/**
 * Thrown if a lock's exclusive holder has died, closed the window or called {@code abandon}, so that the data under the
 * lock may be half written. Nobody can take the lock until a rank recovers it, repairs the data and marks it
 * consistent.
 */
public final class LockAbandonedException extends RankFailedException {
    @Serial
    private static final long serialVersionUID = 1;

    /** Creates an exception that names the last holder. */
    public LockAbandonedException(int holder, String message) {
        super(Group.of(holder), message);
    }
}
