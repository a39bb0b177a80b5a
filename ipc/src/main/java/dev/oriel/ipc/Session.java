package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.Attachment;

/** A {@link Server}'s end of one connection. The server keeps one such object from its opening to its end. */
public final class Session {
    private final SessionLink link;
    private final Sender sender;

    Session(SessionLink link, Ring.Writer replies) {
        this.link = link;
        sender = new Sender(link, replies);
    }

    /** Returns a positive number that no other connection to this name has had or will have. A restart keeps it. */
    public long id() {
        return link.id;
    }

    /** Returns the client's rank. By now that may belong to another process. */
    public int rank() {
        return link.rank(0);
    }

    /**
     * Returns the end for messages to the client. Any one thread may use it, also outside the handler. Reply with
     * {@code trySend} or {@code tryClaim}: as on any channel, the other forms wait while the client is a whole ring
     * behind. What is sent to a client that has gone is dropped, since its end is about to reach the handler.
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
     * Returns whether an earlier server had begun to handle the present event. That holds for the opening of every
     * session that outlasts a restart, and for the one message or end in whose handler that server died.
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

    /** Returns the id and the rank, for messages. */
    @Override
    public String toString() {
        return link.toString();
    }
}
