package dev.oriel;

import dev.oriel.internal.config.Settings;
import org.jspecify.annotations.Nullable;

/** The error handlers that have a name in {@code ORIEL_ERROR_HANDLER}. */
enum StandardHandler implements ErrorHandler {
    THROW,
    ABORT,
    FATAL;

    static StandardHandler configured() {
        return Settings.system()
                .choice("ORIEL_ERROR_HANDLER", StandardHandler.class)
                .orElse(THROW);
    }

    @Override
    @SuppressWarnings("CatchAndPrintStackTrace")
    public void handle(Communicator communicator, @Nullable Window window, RmaException error) {
        if (this != THROW) {
            System.err.print("Rank " + communicator.rank() + " aborts: ");
            error.printStackTrace();
            communicator.abort(1, this == FATAL);
        }
    }
}
