package dev.oriel.examples;

/** A mistake on an example's command line. The message is all that the user sees. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageException(String message) {
        super(message);
    }
}
