package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static dev.oriel.ipc.Messages.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Window;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.MessageHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Rank 0 serves, and the others connect. All live in this JVM. */
@Timeout(60)
class SessionTest {
    private final String job = Suite.newJobName();
    private final Communicator zero = Communicator.open(job, 0, 3);
    private final Communicator one = Communicator.open(job, 1, 3);
    private final Communicator two = Communicator.open(job, 2, 3);
    private final Events events = new Events();

    @AfterEach
    void leave() {
        List.of(zero, one, two).forEach(Communicator::close);
    }

    private Server listen() {
        return Server.listen(zero, "orders", events);
    }

    private static Client connect(Communicator comm) {
        return Client.connect(comm, "orders", SMALL_RING);
    }

    @Test
    void aClientMayComeAndGoBeforeItsServer() {
        try (Client client = connect(one)) {
            assertThat(client.isServerUp()).isFalse();
            Messages.send(client.sender(), 0, 2);
        }
        assertThat(events.drain(listen())).containsExactly("a opens", "a 0", "a 1", "a closes");
    }

    @Test
    void repliesReachTheirOwnSessionOnly() {
        Server server = listen();
        Client first = connect(one);
        events.drain(server);
        Client second = connect(one);
        events.drain(server);
        assertThat(first.isServerUp()).isTrue();
        assertThat(events.session('a').id()).isEqualTo(first.id()).isNotEqualTo(second.id());
        assertThat(events.session('b').rank()).isOne();

        Messages.send(events.session('a').sender(), 10, 12);
        Messages.send(events.session('b').sender(), 20, 21);
        assertThat(Messages.poll(second.receiver())).containsExactly(20L);
        first.close();
        assertThat(events.drain(server)).containsExactly("a closes");

        Client heir = connect(one);
        assertThat(events.drain(server)).containsExactly("c opens");
        assertThat(heir.id()).isGreaterThan(second.id());
        assertThat(Messages.poll(heir.receiver())).isEmpty();
        assertRefused(
                ErrorClass.WIN,
                "closed",
                () -> Messages.send(events.session('a').sender(), 0, 1));
    }

    /** The lost knocks stand for a client that was killed before it knocked, and whose death is yet to be counted. */
    @Test
    void aSessionThatNeverKnockedStillEndsBeforeItsRanksNextOpens() {
        Server server = listen();
        Client other = connect(two);
        events.drain(server);
        try (Client unheard = connect(one)) {
            Messages.send(unheard.sender(), 0, 1);
        }
        try (NamedFile file = SessionTable.openFile(zero, "orders");
                Mapping table = file.map(0, ServerLayout.TABLE_LENGTH)) {
            new SessionTable(table.address()).takeKnocks(new long[ServerLayout.SLOTS / Long.SIZE]);
        }
        other.close();
        assertThat(events.drain(server)).containsExactly("a closes");

        connect(one);
        assertThat(events.drain(server)).containsExactly("b opens", "b 0", "b closes", "c opens");
    }

    @Test
    void aClientThatDoesNotReadHoldsUpOnlyItsOwnReplies() {
        Server server = listen();
        Client slow = connect(one);
        events.drain(server);
        Client quick = connect(two);
        events.drain(server);
        long sent = Messages.fill(events.session('a').sender(), 0);
        for (long number = 0; number < 100; number++) {
            Messages.send(quick.sender(), number, number + 1);
            assertThat(events.drain(server)).containsExactly("b " + number);
            Messages.send(events.session('b').sender(), number, number + 1);
            Messages.expect(quick.receiver(), number, number + 1);
        }
        Messages.expect(slow.receiver(), 0, sent);
    }

    @Test
    void aFloodingClientDoesNotStarveAnother() {
        Server server = listen();
        Client loud = connect(one);
        events.drain(server);
        Client quiet = connect(two);
        events.drain(server);
        Messages.fill(loud.sender(), 0);
        Messages.send(quiet.sender(), 99, 100);
        assertThat(events.drain(server).subList(0, 6)).contains("b 99");
    }

    @Test
    void whatIsSentToAClientThatHasGoneIsDropped() {
        Server server = listen();
        Client client = connect(one);
        events.drain(server);
        client.close();
        Messages.send(events.session('a').sender(), 0, 1000);
        assertThat(events.drain(server)).containsExactly("a closes");
    }

    @Test
    void aSessionThatHasLongBeenIdleIsStillHeardAtOnce() {
        Server server = listen();
        Client client = connect(one);
        events.drain(server);
        for (long number = 0; number < 5; number++) {
            for (long start = System.nanoTime(); System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(20); ) {
                assertThat(server.poll(1)).isZero();
            }
            Messages.send(client.sender(), number, number + 1);
            assertThat(events.drain(server)).containsExactly("a " + number);
        }
    }

    @Test
    void theServerClosesASession() {
        Server server = listen();
        Client client = connect(one);
        events.drain(server);
        Messages.send(client.sender(), 0, 1);
        Messages.send(events.session('a').sender(), 5, 7);
        events.session('a').close();

        assertThat(events.drain(server)).containsExactly("a closes");
        assertThat(client.isServerUp()).isFalse();
        Messages.expect(client.receiver(), 5, 7);
        for (int again = 0; again < 2; again++) {
            assertBlames(Group.of(0), "has closed", () -> Messages.expect(client.receiver(), 7, 8));
            assertBlames(Group.of(0), "has closed", () -> Messages.send(client.sender(), 1, 2));
        }
        client.close();
        assertThat(events.drain(server)).isEmpty();
    }

    /** So a request that makes the server close the session cannot be both handled and refused. */
    @Test
    void aSendThatIsRefusedForAClosedSessionHasSentNothing() {
        Server server = listen();
        Client client = connect(one);
        events.drain(server);
        events.session('a').close();
        assertBlames(Group.of(0), "has closed", () -> Messages.send(client.sender(), 0, 1));

        try (NamedFile file = SessionTable.openFile(zero, "orders")) {
            Attachment rings = file.attach(
                    file.newLifetime("rings"), ServerLayout.ringsOffset(0), ServerLayout.ringsLength(SMALL_RING));
            assertThat(QueueReader.sole(rings, ServerLayout.requests(SMALL_RING))
                            .isDrained())
                    .isTrue();
        }
    }

    @Test
    void sessionsOutlastAServerAndItsSuccessorMayHaveAnotherRank() {
        Server first = listen();
        Client client = connect(one);
        Messages.send(client.sender(), 0, 1);
        assertThat(events.drain(first)).containsExactly("a opens", "a 0");
        Messages.send(events.session('a').sender(), 10, 11);
        first.close();
        Messages.expect(client.receiver(), 10, 11);
        assertThat(client.isServerUp()).isFalse();
        assertBlames(Group.of(0), "has left", () -> Messages.expect(client.receiver(), 11, 12));
        Messages.send(client.sender(), 1, 2);

        Events later = new Events();
        assertThat(later.drain(Server.listen(two, "orders", later))).containsExactly("a opens again", "a 1");
        assertThat(later.session('a').id()).isEqualTo(client.id());
        Messages.send(later.session('a').sender(), 11, 12);
        Messages.expect(client.receiver(), 11, 12);
    }

    @Test
    void anEventWhoseHandlerThrowsCountsAsDelivered() {
        Events throwing = new Events() {
            @Override
            public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
                super.onMessage(session, type, buffer, index, length);
                throw new ArithmeticException();
            }

            @Override
            public void onClose(Session session, boolean died) {
                super.onClose(session, died);
                throw new ArithmeticException();
            }
        };
        Server server = Server.listen(zero, "orders", throwing);
        try (Client client = connect(one)) {
            Messages.send(client.sender(), 0, 2);
        }
        for (int event = 0; event < 3; event++) {
            assertThatThrownBy(() -> server.poll(9)).isInstanceOf(ArithmeticException.class);
        }
        assertThat(throwing.drain(server)).containsExactly("a opens", "a 0", "a 1", "a closes");
    }

    @Test
    void theMemoryOfEndedSessionsReturns() throws IOException {
        Server server = listen();
        long idle = Suite.backedBytes(job);
        List<Client> clients =
                Stream.generate(() -> Client.connect(one, "orders")).limit(20).toList();
        assertThat(Suite.backedBytes(job) - idle).isGreaterThan(20 * (512 << 10));
        clients.forEach(Client::close);
        assertThat(events.drain(server)).hasSize(40);
        assertThat(Suite.backedBytes(job)).isEqualTo(idle);
    }

    @Test
    void theLimitOnSessionsIsRefusedUntilOneHasEnded() {
        Server server = listen();
        List<Client> clients = new ArrayList<>();
        while (clients.size() < ServerLayout.SLOTS) {
            clients.add(connect(one));
        }
        assertRefused(ErrorClass.NO_MEM, "1024 sessions", () -> connect(two));
        clients.get(500).close();
        assertThat(events.drain(server)).hasSize(ServerLayout.SLOTS + 1);
        Messages.send(connect(two).sender(), 0, 1);
        assertThat(events.drain(server)).hasSize(2);
    }

    @Test
    void aRemovedNameKeepsItsSessionsAndGetsANewServer() {
        Server old = listen();
        Client client = connect(one);
        assertThat(Window.remove(two, "orders")).isTrue();
        assertThat(old.isRemoved() && client.sender().isRemoved()).isTrue();
        Messages.send(client.sender(), 0, 1);
        assertThat(events.drain(old)).containsExactly("a opens", "a 0");

        Server next = listen();
        Messages.send(connect(one).sender(), 1, 2);
        assertThat(events.drain(next)).containsExactly("b opens", "b 1");
        old.close();
        for (int again = 0; again < 2; again++) {
            assertBlames(Group.of(0), "removed", () -> Messages.expect(client.receiver(), 0, 1));
        }
    }

    @Test
    void refusesMisuseWithItsCause() {
        Server server = listen();
        assertRefused(ErrorClass.WIN, "Rank 0 is the server", () -> Server.listen(one, "orders", events));
        assertRefused(ErrorClass.ARG, "not a valid", () -> Server.listen(one, "a/b", events));
        assertRefused(ErrorClass.ARG, "not a valid", () -> Client.connect(one, ""));
        assertRefused(ErrorClass.SIZE, "power of two", () -> Client.connect(one, "orders", 3000));
        assertRefused(ErrorClass.SIZE, "power of two", () -> Client.connect(one, "orders", 16 << 20));
        assertRefused(ErrorClass.COUNT, "at least 1", () -> server.poll(0));
        assertRefused(
                ErrorClass.INFO,
                "server",
                () -> Channel.oneToOne("orders", 1, 2).openSender(one));
        Window.open(one, "table", 8, 8);
        assertRefused(ErrorClass.INFO, "other than a server", () -> Client.connect(one, "table"));

        Client client = connect(one);
        events.drain(server);
        assertRefused(ErrorClass.SIZE, "0 to 128 bytes", () -> client.sender().claim(1, 129));
        assertRefused(ErrorClass.RMA_SYNC, "inside its handler", events.session('a')::position);
        client.receiver().close();
        assertRefused(ErrorClass.WIN, "closed", () -> client.sender().claim(1, 8));
        assertRefused(ErrorClass.WIN, "closed", client::isServerUp);
        server.close();
        assertRefused(ErrorClass.WIN, "closed", () -> server.poll(1));
    }

    @Test
    void aServerAndAReceiverRunAsAgents() throws Exception {
        Agent serving = Agrona.agent(listen(), 8);
        Client client = connect(one);
        List<Long> replies = new ArrayList<>();
        Agent receiving = Agrona.agent(
                client.receiver(),
                (type, buffer, at, length) -> replies.add(Messages.read(type, buffer, at, length)),
                8);
        Messages.send(client.sender(), 0, 2);
        assertThat(serving.doWork()).isEqualTo(3);
        Messages.send(events.session('a').sender(), 7, 8);
        assertThat(receiving.doWork()).isOne();
        assertThat(replies).containsExactly(7L);

        receiving.onClose();
        assertThatThrownBy(receiving::doWork).isInstanceOf(AgentTerminationException.class);
        assertThat(serving.doWork()).isOne();
    }

    @Test
    void requestsRepliesAndWaitsAllocateNothing() throws Throwable {
        Server server = Server.listen(zero, "orders", new Events() {
            @Override
            public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
                session.sender().trySend(type, buffer, index, length);
            }
        });
        WaitSet inputs = WaitSet.of(server);
        Client client = connect(one);
        MessageHandler ignore = (_, _, _, _) -> {};
        Duration brief = Duration.ofNanos(1_000);
        Allocation.assertNone(() -> {
            client.sender().claim(1, Long.BYTES).putLong(0, 1);
            client.sender().commit();
            inputs.await(brief);
            server.poll(8);
            client.receiver().receive(ignore, 1);
            inputs.awaitUntil(System.nanoTime() + 1_000);
        });
    }
}
