package dev.oriel.ipc;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.internal.sys.Memory;

/**
 * A connection to a {@link Server}, with a new ring buffer in each direction. A client may connect before any server
 * listens, and it survives a server's restart. Messages that it sends in the meantime wait in the ring.
 *
 * {@snippet :
 * try (Client client = Client.connect(comm, "orders")) {
 *     client.sender().claim(1, Long.BYTES).putLong(0, 42);
 *     client.sender().commit();
 *     client.receiver().receive((type, buffer, index, length) -> IO.println(buffer.getLong(index)), 1);
 * }
 * }
 *
 * <p>Its {@link #sender} and {@link #receiver} work like those of a channel, and each reports a server's death or close
 * once, with a {@link RankFailedException}. Two different threads may use them. Closing either one closes the
 * connection. After the server has {@linkplain Session#close closed the session}, every send throws that exception, and
 * so does every wait for a message once the last reply has been delivered.
 */
public final class Client implements AutoCloseable {
    private static final int DEFAULT_CAPACITY = 256 << 10;

    private final Lifetime lifetime;
    private final long id;
    private final ClientLink link;
    private final Sender sender;
    private final Receiver receiver;

    private Client(NamedFile file, Lifetime lifetime, Booking booking, String name, int capacity) {
        this.lifetime = lifetime;
        SessionTable table = new SessionTable(
                lifetime.adopt(file.map(0, ServerLayout.TABLE_LENGTH)).address());
        long removalFlag = file.mapRemovalFlag(lifetime);
        int slot = booking.slot;
        file.reserve(ServerLayout.ringsOffset(slot), ServerLayout.ringsLength(capacity));
        Attachment rings = file.attach(lifetime, ServerLayout.ringsOffset(slot), ServerLayout.ringsLength(capacity));
        RingLayout requests = ServerLayout.requests(capacity);
        RingLayout replies = ServerLayout.replies(capacity);
        clear(rings, requests);
        clear(rings, replies);
        id = table.describe(slot, capacity);
        link = new ClientLink(rings, table.clientBell(slot), table, removalFlag, name, slot, id);
        sender = new Sender(
                new ClientLink(rings, table.serverBell(), table, removalFlag, name, slot, id),
                new QueueWriter(rings, requests, null));
        receiver = new Receiver(link, new Ring.Reader[] {QueueReader.sole(rings, replies)});
    }

    /** The last stores of a dying predecessor may have come after its memory was given back. */
    private static void clear(Attachment rings, RingLayout ring) {
        long start = rings.memory().address() + ring.offset();
        Memory.clear(start, RingLayout.RECORDS_OFFSET + RingLayout.HEADER_BYTES);
        Memory.clear(start + RingLayout.RECORDS_OFFSET + ring.capacity(), ExpressLane.LENGTH);
    }

    /** As {@link #connect(Communicator, String, long)}, with rings of 256 KiB. */
    public static Client connect(Communicator comm, String name) {
        return connect(comm, name, DEFAULT_CAPACITY);
    }

    /**
     * Connects to the server with the given name, whether or not it is running. This call is not collective, and does
     * not wait for other ranks. A rank may have several connections.
     *
     * @param comm the job's own communicator, not a derived one
     * @param capacity the size in bytes of each of the two rings: a power of two from 1 KiB to 8 MiB. A message may
     *     take an eighth of it
     * @throws RmaException of class {@code SIZE} for any other capacity; {@code ARG} for an invalid name; {@code INFO}
     *     if the name is in use for something else; {@code NO_MEM} if the file system is full, or if the name already
     *     has 1,024 sessions. A session counts until a server has handled its end
     */
    public static Client connect(Communicator comm, String name, long capacity) {
        try {
            int checked = RingLayout.checkCapacity(capacity, ServerLayout.MAX_CAPACITY);
            try (NamedFile file = SessionTable.openFile(comm, name)) {
                return connect(file, name, checked);
            }
        } catch (RmaException e) {
            throw Attachment.reported(comm, e);
        }
    }

    private static Client connect(NamedFile file, String name, int capacity) {
        Lifetime lifetime = file.newLifetime("client");
        try (Guard _ = lifetime.enter()) {
            Booking booking = new Booking(file);
            try {
                lifetime.setOwner(booking);
            } catch (RmaException e) {
                booking.afterCutOff();
                throw e;
            }
            booking.claim(name);
            Client client = new Client(file, lifetime, booking, name, capacity);
            booking.open();
            return client;
        } catch (RuntimeException | Error e) {
            lifetime.close();
            throw e;
        }
    }

    /** Returns the {@linkplain Session#id id} under which the server knows this connection. */
    public long id() {
        return id;
    }

    /** Returns the end for messages to the server. */
    public Sender sender() {
        return sender;
    }

    /** Returns the end for messages from the server. */
    public Receiver receiver() {
        return receiver;
    }

    /**
     * Returns, without waiting, whether a server is listening and has not closed this session. A server that is
     * suspended or in a GC pause still counts as up.
     *
     * @throws RmaException of class {@code WIN} after a close
     */
    public boolean isServerUp() {
        try (Guard _ = lifetime.enter()) {
            return link.isPresent(0);
        } catch (RmaException e) {
            throw link.attachment.handled(e);
        }
    }

    /**
     * Closes the connection without waiting. The server still gets all that was committed, and then the session's end.
     * A thread that waits in either end gets an exception. A second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    /**
     * The client's ownership of its slot. A close is recorded after the client's own mapping has been blanked (see
     * {@link Lifetime}), so it uses a second mapping that no other thread knows.
     */
    private static final class Booking implements Lifetime.Owner {
        private final NamedFile file;
        private final Job job;
        private final Mapping mapping;
        private final SessionTable table;
        private int slot;
        private long word;
        private boolean ended;

        Booking(NamedFile file) {
            this.file = file;
            job = file.job();
            mapping = file.map(0, ServerLayout.TABLE_LENGTH);
            table = new SessionTable(mapping.address());
        }

        synchronized void claim(String name) {
            for (slot = 0; slot < ServerLayout.SLOTS && !ended; slot++) {
                long last = table.client(slot);
                long next = Tenant.after(last, job, Tenant.CLAIMED);
                boolean free = last == 0 || (Tenant.phase(last) == Tenant.RELEASED && Tenant.isWhollyGone(last, job));
                if (free && table.replaceClient(slot, last, next)) {
                    word = next;
                    return;
                }
            }
            job.checkOpen();
            throw new RmaException(
                    ErrorClass.NO_MEM,
                    "Server \"" + name + "\" has " + ServerLayout.SLOTS + " sessions, which is the limit. One that has"
                            + " ended counts until a server has handled its end");
        }

        synchronized void open() {
            if (!ended) {
                enter(Tenant.OPEN);
            }
        }

        private void enter(int phase) {
            long next = Tenant.inPhase(word, phase);
            table.replaceClient(slot, word, next);
            word = next;
            table.knock(slot);
        }

        @Override
        public void beforeCutOff() {
            job.waiters().alertAll();
        }

        @Override
        public synchronized void afterCutOff() {
            if (!ended && Tenant.phase(word) == Tenant.OPEN) {
                enter(Tenant.CLOSED);
            } else if (!ended && word != 0) { // no server will hear of it
                file.release(ServerLayout.ringsOffset(slot), ServerLayout.ringsLength(ServerLayout.MAX_CAPACITY));
                table.replaceClient(slot, word, 0);
            }
            ended = true;
            mapping.close();
        }
    }
}
