package dev.oriel.ipc;

import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.ipc.SessionTable.Progress;

/** A server's view of one client. Its fields belong to the thread that polls; the sender uses only the overrides. */
final class SessionLink extends Link implements Lifetime.Owner {
    enum Event {
        NONE,
        OPEN,
        MESSAGE,
        CLOSE
    }

    final int slot;
    final long id;
    /** How far earlier servers had got with it. */
    final Progress inherited;

    final QueueReader requests;
    final Session session;

    /** What the handler is being told at the moment. */
    Event event = Event.NONE;

    boolean announced;
    /** Whether the client was gone when the roster last looked, so that its ring can get no more messages. */
    boolean clientGone;

    boolean clientDied;

    // The roster's notes on whether to poll it.
    boolean busy;
    boolean parked;
    int idleLooks;
    long idleSinceNanos;

    private final Roster roster;
    private final SessionTable table;
    private final QueueWriter replies;
    private final int rank;

    SessionLink(Roster roster, Attachment rings, int slot, int capacity) {
        super(rings, roster.table.clientBell(slot));
        this.roster = roster;
        this.slot = slot;
        table = roster.table;
        id = table.id(slot);
        rank = Tenant.rank(table.client(slot));
        inherited = table.progress(slot, id);
        requests = QueueReader.sole(rings, ServerLayout.requests(capacity));
        requests.resume();
        replies = new QueueWriter(rings, ServerLayout.replies(capacity), null);
        session = new Session(this, replies);
    }

    /** Returns whether the server has closed it. */
    boolean isDismissed() {
        return attachment.lifetime().isClosed();
    }

    boolean isDrained() {
        Guard guard = attachment.lifetime().tryEnter();
        if (guard == null) {
            return true;
        }
        try {
            return requests.isDrained();
        } finally {
            guard.release();
        }
    }

    /** Returns whether it has an event for the handler. */
    boolean hasNews() {
        return !announced || clientGone || !isDrained() || isDismissed();
    }

    @Override
    int rank(int peer) {
        return rank;
    }

    @Override
    boolean isPresent(int peer) {
        return Tenant.isPresent(table.client(slot), attachment.job());
    }

    /** The handler hears of a client's end, so the sender reports none. */
    @Override
    long departure(int peer) {
        return 0;
    }

    @Override
    boolean makeRoom() {
        boolean gone = !isPresent(0);
        attachment.lifetime().checkOpen(); // if the server is closing, the table may be blank before the rings are
        if (gone) {
            replies.discardUnread();
        }
        return gone;
    }

    @Override
    boolean isRemoved() {
        return roster.isRemoved();
    }

    @Override
    public void beforeCutOff() {
        attachment.job().waiters().alert(attachment.scope());
    }

    /** A session that closes with the whole server is left for the next one. */
    @Override
    public void afterCutOff() {
        Guard guard = roster.lifetime.tryEnter();
        if (guard != null) {
            try {
                table.dismiss(slot, id);
                table.knock(slot);
            } finally {
                guard.release();
            }
        }
    }

    @Override
    public String toString() {
        return "session " + id + " of server \"" + roster.name + "\" with rank " + rank;
    }
}
