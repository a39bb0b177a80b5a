package dev.oriel;

import java.io.Serial;

/**
 * A lock's exclusive holder let go of it without unlocking, so the data that it guards may be half written. The lock
 * is refused to everyone until a rank recovers it, repairs the data and marks it consistent.
 */
public final class LockAbandonedException extends RankFailedException {
    @Serial
    private static final long serialVersionUID = 1;

    /** Creates an exception that names the last holder. */
    public LockAbandonedException(int holder, String message) {
        super(Group.of(holder), message);
    }
}
