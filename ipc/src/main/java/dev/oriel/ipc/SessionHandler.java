package dev.oriel.ipc;

import org.agrona.DirectBuffer;

/**
 * Takes a {@link Server}'s events, on the thread that polls it. For each session it gets {@link #onOpen}, then the
 * messages in order, then {@link #onClose}. If a method throws, its event counts as delivered, and the exception
 * reaches the caller of the poll.
 */
public interface SessionHandler {
    /** A client has connected, or had connected to an earlier server of this name and is new to this one. */
    void onOpen(Session session);

    /** A client has sent a message. The buffer is valid until this method returns. */
    void onMessage(Session session, int type, DirectBuffer buffer, int index, int length);

    /**
     * The session has ended. Its sender is closed once this method returns.
     *
     * @param died whether the client's process ended without closing. If not, the client or the server has closed it
     */
    void onClose(Session session, boolean died);
}
