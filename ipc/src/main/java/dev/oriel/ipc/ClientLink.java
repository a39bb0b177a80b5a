package dev.oriel.ipc;

import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;

/** A client's view of the server, whichever process that is at the moment. */
final class ClientLink extends Link {
    private static final long DISMISSAL = Long.MIN_VALUE;

    private final Job job;
    private final SessionTable table;
    private final long removalFlag;
    private final String name;
    private final int slot;
    private final long id;

    /** A client has two of these, which differ in the bell: the server's for sending, and its own for receiving. */
    ClientLink(Attachment attachment, long bell, SessionTable table, long removalFlag, String name, int slot, long id) {
        super(attachment, bell);
        job = attachment.job();
        this.table = table;
        this.removalFlag = removalFlag;
        this.name = name;
        this.slot = slot;
        this.id = id;
    }

    @Override
    int rank(int peer) {
        return Math.min(Tenant.rank(table.server()), job.size() - 1);
    }

    @Override
    boolean isPresent(int peer) {
        return Tenant.isPresent(table.server(), job) && !isDismissed();
    }

    private boolean isDismissed() {
        return table.isDismissed(slot, id);
    }

    @Override
    long departure(int peer) {
        boolean removed = isRemoved(); // first: a server may come just before the name goes
        long server;
        boolean present;
        do {
            server = table.server();
            present = Tenant.isPresent(server, job);
        } while (server != table.server());
        attachment.lifetime().checkOpen();
        if (isDismissed()) {
            return DISMISSAL;
        } else if (server == 0) {
            return removed ? 1 : 0;
        }
        return present ? 0 : Tenant.phase(server) == Tenant.CLOSED ? server : -server;
    }

    @Override
    boolean isRemoved() {
        return Memory.getIntVolatile(removalFlag) != 0;
    }

    @Override
    boolean isFinal() {
        return isRemoved() || isDismissed();
    }

    /**
     * Checks before the commit, because afterwards the server may have handled this message and closed the session in
     * response.
     */
    @Override
    void checkCommit() {
        if (isDismissed()) {
            throw dismissal();
        }
    }

    /** There is no fence before the look at the flag. The server makes up for it, as a sleeper does for its bell. */
    @Override
    void committed() {
        if (table.isParked(slot)) {
            table.knock(slot);
        }
    }

    @Override
    RankFailedException gone(int peer, long departure) {
        return isDismissed() ? dismissal() : super.gone(peer, departure);
    }

    @Override
    RankFailedException allGone() {
        return gone(0, departure(0));
    }

    private RankFailedException dismissal() {
        return failures().dismissed(rank(0), toString());
    }

    @Override
    public void showIn(Wait wait) {
        if (table.server() != 0) {
            super.showIn(wait);
        }
    }

    @Override
    public String toString() {
        return "the session with server \"" + name + "\"";
    }
}
