package dev.oriel;

/**
 * A window's lock on one target, as a resource. It comes from {@link Window#locked}.
 *
 * {@snippet :
 * try (var _ = window.locked(0, LockType.EXCLUSIVE)) {
 *     window.putLong(0, 0, window.getLong(0, 0) + 1);
 * }
 * }
 *
 * <p>An exception that leaves the block unlocks as usual. If it may leave the data half written, catch it inside the
 * block and call {@link Window#abandon}.
 */
public final class LockHandle implements AutoCloseable {
    private final Window window;
    private final int target;

    LockHandle(Window window, int target) {
        this.window = window;
        this.target = target;
    }

    /**
     * Does what {@link Window#unlock} does, unless this process no longer holds the lock. A window reuses its handles,
     * so do not keep one: closing it later would release whichever lock the process then holds on that target.
     */
    @Override
    public void close() {
        window.unlockIfHeld(target);
    }
}
