package dev.oriel.ipc;

import org.agrona.DirectBuffer;

/**
 * Handles a {@link Server}'s events, on the thread that polls the server. For each session it gets {@link #onOpen},
 * then the messages in order, then {@link #onClose}. If a client's process is replaced by another with the same rank,
 * the old session's {@code onClose} comes before the new one's {@code onOpen}. If a method throws, its event counts as
 * delivered, and the exception reaches the caller of {@link Server#poll}.
 */
public interface SessionHandler {
    /** Called for a new client, and for each client that an earlier server of this name left connected. */
    void onOpen(Session session);

    /** Called for each message from a client. The buffer is valid until this method returns. */
    void onMessage(Session session, int type, DirectBuffer buffer, int index, int length);

    /**
     * Called when the session has ended. Its sender is closed once this method returns.
     *
     * @param died whether the client's process ended without closing. It is false if the client or the server closed
     *     the session
     */
    void onClose(Session session, boolean died);
}
