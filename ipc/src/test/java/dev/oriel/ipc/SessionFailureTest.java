package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rank 1 is a process that gets killed or stopped. Rank 0 lives in this JVM. */
@Timeout(60)
class SessionFailureTest {
    private final String job = Suite.newJobName();
    private final Communicator zero = Communicator.open(job, 0, 2);
    private final Events events = new Events();

    @AfterEach
    void leave() {
        zero.close();
    }

    private Peer startRankOne() {
        String name = job;
        Peer peer = Suite.startPeer();
        peer.run(() -> Peer.keep("comm", Communicator.openAny(name, 2)));
        return peer;
    }

    private static Client connect(Communicator comm) {
        return Client.connect(comm, "orders", SMALL_RING);
    }

    @Test
    void aDeadClientsMessagesArriveBeforeItsEndAndItsMemoryReturns() throws IOException {
        Server server = Server.listen(zero, "orders", events);
        try (Peer victim = startRankOne()) {
            long idle = Suite.backedBytes(job);
            victim.run(() -> {
                Sender sender = Client.connect(Peer.kept("comm"), "orders").sender();
                Messages.send(sender, 0, 2);
                sender.claim(1, Long.BYTES).putLong(0, -1);
            });
            victim.kill();
            assertThat(events.drain(server)).containsExactly("a opens", "a 0", "a 1", "a dies");
            assertThat(Suite.backedBytes(job)).isLessThanOrEqualTo(idle);
        }
    }

    @Test
    void aRankThatChangesHandsUnseenGetsNothingOfItsPredecessor() {
        Server server = Server.listen(zero, "orders", events);
        try (Peer victim = startRankOne()) {
            victim.run(() -> Messages.send(connect(Peer.kept("comm")).sender(), 0, 1));
            assertThat(events.drain(server)).containsExactly("a opens", "a 0");
            victim.run(() -> Messages.send(connect(Peer.kept("comm")).sender(), 1, 2));
        }
        try (Communicator heir = Communicator.openAny(job, 2)) {
            Client client = connect(heir);
            Messages.send(client.sender(), 2, 3);
            Messages.send(events.session('a').sender(), 50, 51);
            assertThat(events.drain(server)).containsExactly("a dies", "b opens", "b 1", "b dies", "c opens", "c 2");
            assertThat(Messages.poll(client.receiver())).isEmpty();
        }
    }

    @Test
    void aStoppedClientKeepsItsSessionAndHoldsUpNobody() {
        Server server = Server.listen(zero, "orders", events);
        try (Peer sleeper = startRankOne()) {
            sleeper.run(() -> Peer.keep("client", connect(Peer.kept("comm"))));
            sleeper.stop();
            assertThat(events.drain(server)).containsExactly("a opens");
            long sent = Messages.fill(events.session('a').sender(), 0);
            Messages.send(connect(zero).sender(), 7, 8);
            assertThat(events.drain(server)).containsExactly("b opens", "b 7");
            sleeper.resume();
            sleeper.run(() -> Messages.expect(Peer.<Client>kept("client").receiver(), 0, sent));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    0 | a opens again, a 0, a 1, a closes
                    1 | a opens again, a 0 again, a 1, a closes
                    2 | a opens again, a 1 again, a closes
                    3 | a opens again, a closes again
                    """)
    void aServerThatDiesInAHandlerLeavesThatEventToItsSuccessor(int fatalEvent, String expected) {
        try (Client client = connect(zero)) {
            Messages.send(client.sender(), 0, 2);
        }
        try (Peer victim = startRankOne()) {
            victim.submit(() -> Server.listen(Peer.kept("comm"), "orders", new Mortal(fatalEvent))
                    .poll(9));
            victim.awaitExit();
        }
        Server server = Server.listen(zero, "orders", events);
        assertThat(events.drain(server)).isEqualTo(List.of(expected.split(", ", -1)));
        server.close();
        assertThat(events.drain(Server.listen(zero, "orders", events))).isEmpty();
    }

    @Test
    void aClientHearsOfItsSessionsEndIfTheServerDiesWhileAnotherThreadClosesIt() {
        Client client = connect(zero);
        try (Peer victim = startRankOne()) {
            victim.run(() -> {
                Events seen = new Events();
                Server server = Server.listen(Peer.kept("comm"), "orders", seen);
                seen.drain(server);
                try (NamedFile file = SessionTable.openFile(Peer.kept("comm"), "orders")) {
                    Object waiters = file.job().waiters();
                    runUntil(Thread.State.WAITING, () -> hold(waiters));
                }
                runUntil(Thread.State.BLOCKED, seen.session('a')::close);
                runUntil(Thread.State.BLOCKED, () -> server.poll(1));
            });
            victim.kill();
        }
        assertThat(events.drain(Server.listen(zero, "orders", events))).isEmpty();
        assertThat(client.isServerUp()).isFalse();
        assertBlames(Group.of(0), "has closed", () -> Messages.send(client.sender(), 0, 1));
    }

    /** A close alerts the rank's waiters, so it stops half way while their monitor is held. */
    private static void hold(Object waiters) {
        synchronized (waiters) {
            while (true) {
                LockSupport.park();
            }
        }
    }

    private static void runUntil(Thread.State state, Runnable task) {
        Thread thread = Thread.ofPlatform().daemon().start(task);
        while (thread.getState() != state) {
            Thread.onSpinWait();
        }
    }

    private static final class Mortal implements SessionHandler {
        private int eventsLeft;

        Mortal(int events) {
            eventsLeft = events;
        }

        private void count() {
            if (eventsLeft-- == 0) {
                Runtime.getRuntime().halt(1);
            }
        }

        @Override
        public void onOpen(Session session) {
            count();
        }

        @Override
        public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
            count();
        }

        @Override
        public void onClose(Session session, boolean died) {
            count();
        }
    }

    @Test
    void aClientHearsOfItsServersDeathOnceAndThenWaitsForTheNext() {
        Client client = connect(zero);
        try (Peer victim = startRankOne()) {
            victim.run(() -> {
                Events seen = new Events();
                seen.drain(Server.listen(Peer.kept("comm"), "orders", seen));
                Messages.send(seen.session('a').sender(), 0, 1);
            });
            victim.stop();
            assertThat(client.isServerUp()).isTrue();
        }
        assertThat(client.isServerUp()).isFalse();
        Messages.expect(client.receiver(), 0, 1);
        assertBlames(Group.of(1), "has died", () -> Messages.poll(client.receiver()));
        assertThat(Messages.poll(client.receiver())).isEmpty();

        assertThat(events.drain(Server.listen(zero, "orders", events))).containsExactly("a opens again");
        assertThat(client.isServerUp()).isTrue();
        Messages.send(events.session('a').sender(), 1, 2);
        Messages.expect(client.receiver(), 1, 2);
    }
}
