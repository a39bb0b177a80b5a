package dev.oriel;

import org.jspecify.annotations.Nullable;

/**
 * Is called with an {@link RmaException} once, on the calling thread, before the exception is thrown. Errors of a
 * window and of its {@link SharedLock}s go to the window's handler. Errors of a communicator, of its allocators, halos
 * and channels, and of the calls that create these or a window go to the communicator's handler. Calls that have no
 * communicator, such as the factories of {@link Datatype}, just throw. If the handler returns, the exception is still
 * thrown, because a failed call has no result to return.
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
