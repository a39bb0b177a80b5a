package dev.oriel.examples.gateway;

import dev.oriel.Communicator;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.ipc.Client;
import dev.oriel.ipc.Sender;
import dev.oriel.ipc.Server;
import dev.oriel.ipc.Session;
import dev.oriel.ipc.SessionHandler;
import dev.oriel.ipc.WaitSet;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;

/**
 * Rank 0 keeps a book of bids, and the other ranks trade. Each trader has one session, and a sale fills the oldest bid,
 * whose owner is told. The last trader halts without closing anything. The gateway gets an event at the end of each
 * session, and cancels that trader's bids.
 */
public final class OrderGateway implements Example, SessionHandler {
    // The types of message. Each holds an order's number, which only its trader knows the meaning of.
    private static final int BUY = 1;
    private static final int SELL = 2;
    private static final int ACCEPTED = 3;
    private static final int FILLED = 4;

    private record Bid(Session owner, long order) {}

    private final int bids;
    private final Queue<Bid> book = new ArrayDeque<>();
    private int filled;
    private int cancelled;
    private int ended;

    public OrderGateway(Options options) {
        bids = options.integer("--bids", 5_000, 1, 10_000, "Bids that each trader makes; it then sells half as many");
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world()) {
            if (world.rank() == 0) {
                serve(world);
            } else {
                trade(world);
            }
        }
    }

    private void serve(Communicator world) {
        int traders = world.size() - 1;
        try (Server server = Server.listen(world, "orders", this)) {
            WaitSet inputs = WaitSet.of(server);
            while (ended < traders) {
                if (server.poll(64) == 0) {
                    inputs.await(Duration.ofSeconds(1));
                }
            }
        }
        if (filled + cancelled != traders * bids) {
            throw new IllegalStateException("Some bids were neither filled nor cancelled");
        }
        IO.println("Every bid is accounted for: " + filled + " filled, " + cancelled + " cancelled");
    }

    @Override
    public void onOpen(Session session) {
        IO.println("Trader " + session.rank() + " has connected");
    }

    @Override
    public void onMessage(Session session, int type, DirectBuffer buffer, int index, int length) {
        long order = buffer.getLong(index);
        if (type == BUY) {
            book.add(new Bid(session, order));
        } else if (!book.isEmpty()) {
            Bid oldest = book.remove();
            filled++;
            reply(oldest.owner(), FILLED, oldest.order());
        }
        reply(session, ACCEPTED, order);
    }

    /** Disconnects a trader whose ring buffer is full, so that it cannot hold up the others. */
    private static void reply(Session session, int type, long order) {
        MutableDirectBuffer message = session.sender().tryClaim(type, Long.BYTES);
        if (message != null) {
            message.putLong(0, order);
            session.sender().commit();
        } else {
            session.close();
        }
    }

    @Override
    public void onClose(Session session, boolean died) {
        int before = book.size();
        book.removeIf(bid -> bid.owner().id() == session.id());
        cancelled += before - book.size();
        ended++;
        IO.println("Trader " + session.rank() + (died ? " has died" : " has left") + "; bids cancelled: "
                + (before - book.size()));
    }

    private void trade(Communicator world) {
        try (Client client = Client.connect(world, "orders")) {
            Sender sender = client.sender();
            long first = (long) world.rank() << Integer.SIZE;
            long[] accepted = {0};
            MessageHandler onReply = (type, buffer, index, _) -> {
                long order = buffer.getLong(index);
                if (order >> Integer.SIZE != world.rank()) {
                    throw new IllegalStateException("Trader " + world.rank() + " was told of another's order");
                }
                accepted[0] = type == ACCEPTED ? order : accepted[0];
            };
            for (long order = first; order < first + bids + bids / 2; order++) {
                sender.claim(order < first + bids ? BUY : SELL, Long.BYTES).putLong(0, order);
                sender.commit();
                while (accepted[0] != order) {
                    client.receiver().receive(onReply, 64);
                }
            }
            if (world.rank() == world.size() - 1) {
                Runtime.getRuntime().halt(0); // as in a crash, nothing is closed
            }
        }
    }
}
