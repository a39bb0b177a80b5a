package dev.oriel;

import org.jspecify.annotations.Nullable;

/**
 * Sees each {@link RmaException} once, on the calling thread, before it is thrown. A call on a window, or on one of its
 * {@link SharedLock}s, goes to the window's handler. A call on a communicator, or on anything else that was made from
 * one, goes to the communicator's: allocators, halos, channels, and the calls that create them. If the handler
 * returns, the error is thrown all the same: a call that failed has no result to give.
 *
 * <p>Each communicator and window starts with the handler that {@code ORIEL_ERROR_HANDLER} names: {@code throw}, the
 * default, {@code abort} or {@code fatal}. A derived communicator starts with its parent's.
 */
@FunctionalInterface
public interface ErrorHandler {
    /** Does nothing, so that the error is thrown. */
    ErrorHandler THROW = StandardHandler.THROW;

    /** Prints the error, and ends the ranks of the communicator with exit code 1. */
    ErrorHandler ABORT = StandardHandler.ABORT;

    /** Prints the error, and ends all ranks of the job with exit code 1. */
    ErrorHandler FATAL = StandardHandler.FATAL;

    /**
     * Handles an error.
     *
     * @param communicator the communicator of the call, or of its window
     * @param window the window of the call, or null if this is the communicator's handler
     * @param error what is about to be thrown
     */
    void handle(Communicator communicator, @Nullable Window window, RmaException error);
}
