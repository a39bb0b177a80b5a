package dev.oriel.ipc.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Client;
import dev.oriel.ipc.Messages;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import dev.oriel.ipc.Server;
import dev.oriel.ipc.Session;
import dev.oriel.ipc.SessionHandler;
import dev.oriel.ipc.WaitSet;
import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;

/**
 * One process's part in a job in which a server echoes requests and publishes a count. A request's number holds its
 * session's id and its place in the session. What has to outlast a kill lies in a window, the ledger.
 */
final class Service implements SessionHandler {
    static final int RANKS = 4;
    /** The rings of a few sessions whose end is yet to be handled. */
    static final long BYTES_THAT_COME_AND_GO = 128 << 10;

    private static final int SERVER_RANK = RANKS - 1;
    private static final Channel COUNT = Channel.fanOut("count", SERVER_RANK).withCapacity(Messages.SMALL_RING);
    private static final Duration HOUR = Duration.ofHours(1);
    /** Twice as many replies fit into a ring, so that there is always room for one, and for its duplicate. */
    private static final int IN_FLIGHT = 3;

    private static final int PLACE_BITS = 20;
    private static final int ENTRIES = 1 << 14;

    // The ledger: three totals, and then an entry for each session. Ids are consecutive, and entries are used in turn.
    private static final int PUBLISHED = 0;
    private static final int REQUESTS = 1;
    private static final int SESSIONS = 2;
    private static final int COMMITTED = 3;
    private static final int HANDLED = 4;
    private static final int ENTRY_WORDS = 2;

    private final Communicator comm;
    private final Window ledger;
    private final Random random;
    private final AtomicLong progress = new AtomicLong();
    private final CompletableFuture<Boolean> failure = new CompletableFuture<>();
    private final Set<Long> open = new HashSet<>();
    private volatile int openCount;

    private long lastReply;
    private long lastCount = -1;

    Service(String job, boolean serves, long seed) {
        JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP);
        comm = serves ? Communicator.open(job, SERVER_RANK, RANKS, options) : Communicator.openAny(job, RANKS, options);
        ledger = Window.openSingle(comm, "ledger", (COMMITTED + ENTRIES * ENTRY_WORDS) * 8L, 8);
        random = new Random(seed);
        Thread.ofPlatform()
                .daemon()
                .uncaughtExceptionHandler((_, error) -> failure.completeExceptionally(error))
                .start(serves ? this::serve : this::ask);
    }

    private static long firstNumber(long session) {
        return (session % ENTRIES + 1) << PLACE_BITS;
    }

    private long get(long word) {
        return ledger.getLongAcquire(0, word);
    }

    private void set(long word, long value) {
        ledger.signal(0, word, value, Op.REPLACE);
    }

    private static long entry(long session, int word) {
        return session % ENTRIES * ENTRY_WORDS + word;
    }

    private static boolean trySend(Sender sender, long number) {
        MutableDirectBuffer room = sender.tryClaim(Messages.typeOf(number), Messages.lengthOf(number));
        if (room != null) {
            Messages.write(room, number);
            sender.commit();
        }
        return room != null;
    }

    private void serve() {
        Server server = Server.listen(comm, "echo", this);
        Sender count = COUNT.openSender(comm);
        WaitSet inputs = WaitSet.of(server);
        while (true) {
            if (server.poll(8) == 0) {
                inputs.await(HOUR);
            } else if (trySend(count, get(PUBLISHED))) {
                set(PUBLISHED, get(PUBLISHED) + 1);
            }
        }
    }

    @Override
    public void onOpen(Session session) {
        assertThat(open.add(session.id())).isTrue();
        openCount = open.size();
    }

    @Override
    public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
        long place = Messages.read(type, buffer, index, length) - firstNumber(session.id());
        long handled = get(entry(session.id(), HANDLED));
        assertThat(open).contains(session.id());
        assertThat(place).isBetween(session.isRedelivery() ? handled - 1 : handled, handled);
        if (place == handled) {
            assertThat(session.sender().trySend(type, buffer, index, length)).isTrue();
            set(entry(session.id(), HANDLED), place + 1);
            set(REQUESTS, get(REQUESTS) + 1);
        }
        progress.incrementAndGet();
    }

    /** A client that dies may have committed one message more than it has written down. */
    @Override
    public void onClose(Session session, boolean died) {
        assertThat(open.remove(session.id())).isTrue();
        if (!session.isRedelivery()) {
            long committed = get(entry(session.id(), COMMITTED));
            assertThat(get(entry(session.id(), HANDLED))).isBetween(committed, died ? committed + 1 : committed);
        }
        set(entry(session.id(), COMMITTED), 0);
        set(entry(session.id(), HANDLED), 0);
        set(SESSIONS, get(SESSIONS) + 1);
        openCount = open.size();
    }

    private void ask() {
        Receiver count = COUNT.openReceiver(comm);
        while (true) {
            try (Client client = Client.connect(comm, "echo", Messages.SMALL_RING)) {
                converse(client, count, random.nextInt(1, 2000));
            }
        }
    }

    /** Leaves with requests in flight. A server that dies between a send and its note repeats that one message. */
    private void converse(Client client, Receiver count, int requests) {
        long first = firstNumber(client.id());
        lastReply = first - 1;
        MessageHandler onReply = (type, buffer, index, length) -> {
            long number = Messages.read(type, buffer, index, length);
            assertThat(number).isBetween(Math.max(first, lastReply), lastReply + 1);
            lastReply = number;
        };
        MessageHandler onCount = (type, buffer, index, length) -> {
            long number = Messages.read(type, buffer, index, length);
            assertThat(lastCount < 0 || number == lastCount || number == lastCount + 1)
                    .as("%d after %d", number, lastCount)
                    .isTrue();
            lastCount = number;
            progress.incrementAndGet();
        };
        WaitSet inputs = WaitSet.of(client.receiver(), count);
        for (long next = first; next < first + requests; ) {
            try {
                if (next - lastReply <= IN_FLIGHT && trySend(client.sender(), next)) {
                    set(entry(client.id(), COMMITTED), ++next - first);
                } else if (client.receiver().poll(onReply, 8) + count.poll(onCount, 8) == 0) {
                    inputs.await(HOUR);
                }
            } catch (RankFailedException _) {
                // the server will be back
            }
        }
    }

    void check() {
        failure.getNow(true);
    }

    void awaitProgress() {
        for (long goal = progress.get() + 50; progress.get() < goal; LockSupport.parkNanos(1_000_000)) {
            check();
        }
    }

    void awaitLastSession() {
        do {
            LockSupport.parkNanos(1_000_000);
            check();
        } while (openCount > 0);
    }

    String statistics() {
        return "the first job had " + get(SESSIONS) + " sessions, " + get(REQUESTS) + " requests and " + get(PUBLISHED)
                + " messages to its subscribers";
    }
}
