package dev.oriel.bench.workloads;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.Window;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Client;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Server;
import dev.oriel.ipc.Session;
import dev.oriel.ipc.SessionHandler;
import dev.oriel.ipc.WaitSet;
import dev.oriel.jmh.Workload;
import java.time.Duration;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.MessageHandler;

/** What peers that are idle or absent cost a service. Its messages are those of {@link Channels}. */
public final class Services implements SessionHandler {
    private static final int IDLE_SESSIONS = 200;
    private static final int MOST_RANKS = 256;
    private static final String NAME = "bench-server";
    private static final Duration TICK = Duration.ofSeconds(1);

    private int requests;

    private Services() {}

    /** Rank 0 asks through one of its sessions, and rank 1 answers. */
    public static Workload requestAndReply(Rig rig) {
        if (!rig.leads()) {
            return serve(rig);
        }
        for (int idle = 0; idle < IDLE_SESSIONS; idle++) {
            rig.onClose(Client.connect(rig.comm(), NAME)::close);
        }
        Client client = Client.connect(rig.comm(), NAME);
        rig.onClose(client::close);
        MessageHandler handler = new Channels(rig);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                Channels.send(client.sender(), i);
                client.receiver().receive(handler, 1);
            }
        };
    }

    private static Workload serve(Rig rig) {
        Services handler = new Services();
        Server server = Server.listen(rig.comm(), NAME, handler);
        rig.onClose(() -> Window.remove(rig.comm(), NAME));
        rig.onClose(server::close);
        WaitSet inputs = WaitSet.of(server);
        return steps -> {
            for (handler.requests = 0; handler.requests < steps; ) {
                if (server.poll(1) == 0) {
                    inputs.await(TICK);
                }
            }
        };
    }

    @Override
    public void onOpen(Session session) {}

    @Override
    public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
        Channels.send(session.sender(), buffer.getLong(index + length - Long.BYTES));
        requests++;
    }

    @Override
    public void onClose(Session session, boolean died) {
        if (died) {
            throw new IllegalStateException("The client has died");
        }
    }

    /** Polls a channel of so many senders, none of which has come, in a job of its own. */
    public static Workload emptyPoll(Rig rig, int senders) {
        if (!rig.leads()) {
            return _ -> {};
        }
        Communicator wide = Communicator.open(rig.comm().jobName() + "-wide", 0, MOST_RANKS);
        rig.onClose(wide::close);
        Group absent = Group.of(IntStream.rangeClosed(1, senders).toArray());
        Receiver receiver = Channel.manyToOne("orders", absent, 0).openReceiver(wide);
        MessageHandler handler = new Channels(rig);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                receiver.poll(handler, 1);
            }
        };
    }
}
