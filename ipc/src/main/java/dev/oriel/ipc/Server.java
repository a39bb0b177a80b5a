package dev.oriel.ipc;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.ipc.SessionLink.Event;
import dev.oriel.ipc.SessionTable.Progress;
import java.util.Objects;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.jspecify.annotations.Nullable;

/**
 * Serves the {@link Client}s that connect to a name. Each connection is a {@link Session}. Only one thread at a time
 * may use a server, but any thread may close it.
 *
 * {@snippet :
 * try (Server server = Server.listen(comm, "orders", handler)) {
 *     WaitSet inputs = WaitSet.of(server);
 *     while (running) {
 *         if (server.poll(16) == 0) {
 *             inputs.await(tick);
 *         }
 *     }
 * }
 * }
 *
 * <p>Sessions belong to the name, so they survive a server that closes or dies. The next server, which may be on any
 * rank, gets {@code onOpen} for each session that has not ended. It continues with the first message whose handler had
 * not finished.
 *
 * <p>The name must differ from those of the job's windows, channels and maps. It lasts until {@link Window#remove} or
 * the end of the job, and can have up to 1,024 sessions. Its file is sparse: {@code ls} shows 16 GiB, but a session's
 * rings take memory only until that session has ended.
 */
public final class Server implements AutoCloseable, Waitable {
    private final Attachment attachment;
    private final Lifetime lifetime;
    private final Roster roster;
    private final SessionHandler handler;
    private final MessageHandler onMessage = this::onMessage;

    /** The session whose turn it is, during a poll. */
    private @Nullable SessionLink serving;

    private boolean inHandler;

    private Server(NamedFile file, Lifetime lifetime, String name, SessionHandler handler) {
        this.lifetime = lifetime;
        this.handler = handler;
        attachment = file.attach(lifetime, 0, ServerLayout.TABLE_LENGTH);
        roster = new Roster(file, attachment, name);
    }

    /**
     * Starts serving a name. This call is not collective. It waits only if the name's previous server is dying, until
     * that process is gone.
     *
     * @param comm the job's own communicator, not a derived one
     * @throws RmaException of class {@code WIN} if the name already has a server; {@code ARG} for an invalid name;
     *     {@code INFO} if the name is in use for something else; {@code NO_MEM} if there is not enough shared memory
     */
    public static Server listen(Communicator comm, String name, SessionHandler handler) {
        Objects.requireNonNull(handler, "handler");
        try {
            Tenure tenure = new Tenure(SessionTable.openFile(comm, name));
            Lifetime lifetime = tenure.newLifetime();
            try (Guard _ = lifetime.enter()) {
                tenure.begin(name);
                return new Server(tenure.file, lifetime, name, handler);
            } catch (RuntimeException | Error e) {
                lifetime.close();
                throw e;
            }
        } catch (RmaException e) {
            throw Attachment.reported(comm, e);
        }
    }

    /**
     * Passes up to {@code limit} events to the handler, and returns how many. Never waits. Sessions take turns, so a
     * busy client does not keep the others from being served. Once warmed up, it allocates objects only when a session
     * opens or ends, or when it fails.
     *
     * @throws RmaException of class {@code COUNT} for a limit below 1, {@code RMA_SYNC} inside this server's handler,
     *     {@code WIN} after a close
     */
    public int poll(int limit) {
        if (limit < 1 || serving != null) {
            throw attachment.handled(
                    limit < 1
                            ? new RmaException(ErrorClass.COUNT, "The limit must be at least 1 event, not " + limit)
                            : new RmaException(ErrorClass.RMA_SYNC, "A handler cannot poll its own server"));
        }
        inHandler = false;
        try {
            Guard guard = lifetime.enter();
            try {
                int count = serveAll(limit);
                if (count == 0) { // a closed table looks empty. What was delivered stands, and a handler may close
                    guard.close();
                }
                return count;
            } finally {
                guard.release();
            }
        } catch (RmaException e) {
            throw inHandler ? e : attachment.handled(e); // a handler's calls have met their error handlers already
        }
    }

    private int serveAll(int limit) {
        int count = 0;
        for (int left = roster.refresh(); left > 0 && count < limit && !lifetime.isClosed(); left--) {
            SessionLink link = roster.next();
            int busy = roster.busyCount();
            serving = link;
            try {
                count += serve(link, limit - count);
            } finally {
                serving = null;
                link.event = Event.NONE;
            }
            left += Math.max(0, roster.busyCount() - busy); // an opening may wait for an end that it has just found
        }
        return count;
    }

    private int serve(SessionLink link, int limit) {
        int count = 0;
        if (!link.announced) {
            if (roster.hasEndingPredecessor(link)) {
                return 0;
            }
            announce(link);
            count++;
        }
        int messages = count < limit ? read(link, limit - count) : 0;
        count += messages;
        boolean dismissed = link.isDismissed();
        boolean over = dismissed || (link.clientGone && link.isDrained());
        if (count < limit && over && !lifetime.isClosed()) { // last: the server's close makes every session look over
            end(link, dismissed);
            return count + 1;
        } else if (messages > 0) {
            roster.noteActivity(link);
        } else {
            roster.noteIdleness(link);
        }
        return count;
    }

    private void announce(SessionLink link) {
        if (link.inherited == Progress.UNSEEN) {
            roster.table.setProgress(link.slot, link.id, Progress.OPENED);
        }
        lifetime.checkOpen(); // or the session may be made of blank pages, and its progress lost
        link.announced = true;
        link.event = Event.OPEN;
        inHandler = true;
        handler.onOpen(link.session);
        inHandler = false;
    }

    private int read(SessionLink link, int limit) {
        Guard guard = link.attachment.lifetime().tryEnter();
        if (guard == null) {
            return 0;
        }
        try {
            link.event = Event.MESSAGE;
            return link.requests.read(onMessage, limit);
        } catch (RmaException e) {
            if (!inHandler && link.isDismissed()) {
                return 0; // another thread has closed it, and the reader has met blank pages
            } else if (!inHandler) {
                link.session.close(); // or one damaged ring would fail every poll
            }
            throw e;
        } finally {
            guard.release();
        }
    }

    private void onMessage(int type, MutableDirectBuffer buffer, int index, int length) {
        inHandler = true;
        handler.onMessage(Objects.requireNonNull(serving).session, type, buffer, index, length);
        inHandler = false;
    }

    private void end(SessionLink link, boolean dismissed) {
        if (dismissed) { // the thread that closes it may never get that far, and no later server would tell the client
            roster.table.dismiss(link.slot, link.id);
        }
        roster.table.setProgress(link.slot, link.id, Progress.ENDING);
        lifetime.checkOpen(); // or the next server would repeat this end without marking it
        link.event = Event.CLOSE;
        try {
            inHandler = true;
            handler.onClose(link.session, link.clientDied && !dismissed);
            inHandler = false;
        } finally {
            roster.end(link);
        }
    }

    /**
     * Returns whether the name has been {@linkplain Window#remove removed}, so that no new client can reach this
     * server.
     *
     * @throws RmaException of class {@code WIN} after a close
     */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return roster.isRemoved();
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /**
     * Stops serving, without waiting. The sessions stay for the next server, and the handler gets no {@code onClose}. A
     * second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    /** Returns the server's name, for logs and error messages. */
    @Override
    public String toString() {
        return "server \"" + roster.name + "\"";
    }

    Input input() {
        return Input.of(attachment, roster.table.serverBell(), roster::hasNews);
    }

    /**
     * The server's ownership of its name. A close is recorded after the server's own mapping has been blanked (see
     * {@link Lifetime}), so it uses a second mapping that no other thread knows.
     */
    private static final class Tenure implements Lifetime.Owner {
        final NamedFile file;
        private final Job job;
        private @Nullable Mapping mapping;
        private long word;

        Tenure(NamedFile file) {
            this.file = file;
            job = file.job();
        }

        Lifetime newLifetime() {
            try {
                Lifetime lifetime = file.newLifetime("server");
                lifetime.setOwner(this);
                return lifetime;
            } catch (RuntimeException | Error e) {
                file.close();
                throw e;
            }
        }

        void begin(String name) {
            Deadline deadline = job.newDeadline();
            while (!tryBegin(name)) {
                deadline.pause("the last server of \"" + name + "\" to be gone");
            }
        }

        private synchronized boolean tryBegin(String name) {
            job.checkOpen();
            mapping = mapping != null ? mapping : file.map(0, ServerLayout.TABLE_LENGTH);
            SessionTable table = new SessionTable(mapping.address());
            long last = table.server();
            if (Tenant.isPresent(last, job)) {
                throw new RmaException(
                        ErrorClass.WIN, "Rank " + Tenant.rank(last) + " is the server of \"" + name + "\" already");
            }
            long next = Tenant.after(last, job, Tenant.OPEN);
            word = Tenant.isWhollyGone(last, job) && table.replaceServer(last, next) ? next : 0;
            return word != 0;
        }

        @Override
        public void beforeCutOff() {
            job.waiters().alertAll();
        }

        @Override
        public synchronized void afterCutOff() {
            file.close(); // first: a thread that is still in a poll must not give a successor's memory back
            if (mapping != null) {
                SessionTable table = new SessionTable(mapping.address());
                if (word != 0) {
                    table.replaceServer(word, Tenant.inPhase(word, Tenant.CLOSED));
                    table.wakeClients();
                }
                mapping.close();
                mapping = null;
            }
        }
    }
}
