package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.Attachment;

/** A {@link Server}'s end of one connection. A server passes the same object with every event of that connection. */
public final class Session {
    private final SessionLink link;
    private final Sender sender;

    Session(SessionLink link, Ring.Writer replies) {
        this.link = link;
        sender = new Sender(link, replies);
    }

    /**
     * Returns the session's id, a positive number that is never reused until the server's name is removed. It stays the
     * same when the server restarts.
     */
    public long id() {
        return link.id;
    }

    /** Returns the client's rank. If the client has gone, another process may have that rank by now. */
    public int rank() {
        return link.rank(0);
    }

    /**
     * Returns the sender for messages to the client. One thread at a time may use it, inside or outside the handler.
     * Reply with {@code trySend} or {@code tryClaim}, because {@code send} and {@code claim} block while this client's
     * ring is full. Messages to a client that has closed or died are dropped without an error, since the handler is
     * about to get {@code onClose}.
     */
    public Sender sender() {
        return sender;
    }

    /**
     * Returns the {@linkplain Receiver#position position} of the message that is being handled.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside this session's {@code onMessage}
     */
    public long position() {
        if (link.event != SessionLink.Event.MESSAGE) {
            throw refusal("A message's position is known only inside its handler");
        }
        return link.requests.messagePosition();
    }

    /**
     * Returns whether an earlier server had begun to handle the current event. That is true in {@code onOpen} for every
     * session that an earlier server had opened, and in {@code onMessage} or {@code onClose} for the one event that the
     * earlier server was handling when it died.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside the handler of one of this session's events
     */
    public boolean isRedelivery() {
        return switch (link.event) {
            case OPEN -> link.inherited != SessionTable.Progress.UNSEEN;
            case MESSAGE -> link.requests.isRedelivery();
            case CLOSE -> link.inherited == SessionTable.Progress.ENDING;
            case NONE -> throw refusal("Only an event's handler can ask whether it is a redelivery");
        };
    }

    private RmaException refusal(String message) {
        return Attachment.reported(link.attachment.comm(), new RmaException(ErrorClass.RMA_SYNC, message));
    }

    /**
     * Ends the session from the server's side, as closing its sender does. The client still gets all that was sent to
     * it. Its own messages that have not been handled are dropped, and the handler gets {@code onClose} next. Any
     * thread may call it, and a second call does nothing.
     */
    public void close() {
        sender.close();
    }

    /** Returns the id and the rank, for logs and error messages. */
    @Override
    public String toString() {
        return link.toString();
    }
}
