package dev.oriel;

import org.jspecify.annotations.Nullable;

/**
 * Sees each error of a communicator or a window once, on the calling thread, before it is thrown. If the handler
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
     * @param window the window of the call, or null if the call was on the communicator or was to create a window
     * @param error what is about to be thrown
     */
    void handle(Communicator communicator, @Nullable Window window, RmaException error);
}
