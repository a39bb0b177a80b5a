package dev.oriel;

/**
 * The handle of a request-based operation. An operation on shared memory is a copy that the caller makes itself, so
 * every request is complete when it is returned: its source can be reused, and what it fetched is there. Other ranks
 * see its effect after a flush or an unlock.
 */
public final class Request {
    static final Request COMPLETE = new Request();

    private Request() {}

    /** Returns once the operation is locally complete, which is at once. Legal in any epoch, or none. */
    public void await() {
        // Nothing is ever outstanding.
    }

    /** Returns whether the operation is locally complete, which it always is. */
    public boolean test() {
        return true;
    }
}
