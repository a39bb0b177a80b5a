package dev.oriel.halo;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.window.Signalling;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The protocol of {@link Halo} and {@link Ghosts}.
 *
 * <p>A rank packs all that a neighbour needs into that neighbour's {@link Mailbox} and raises one signal. Fields stay
 * private, so scattered cells cross between cores as a few full cache lines, and no other core ever touches a field's
 * cache lines.
 *
 * <p>Nothing is acknowledged. Exchanges alternate between two slots, and two ranks that share any cell signal each
 * other, even if one has nothing to send. So a rank that begins exchange n has received n - 1, which its neighbour sent
 * only after it had unpacked n - 2 from the slot that is now reused.
 *
 * <p>A signal holds the number of the exchange, and a tag that says what is in the message. The receiver reads the
 * message only if it has sent the same tag itself, so it never reads memory that was not written, and may not even be
 * reserved.
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one layout version
final class Exchanger {
    private static final int TAG_BITS = 8;
    /** A tag is a number of fields, or this plus the ordinal of a reverse exchange's operation. */
    private static final int REVERSE = 1 << (TAG_BITS - 1);

    private record Link(int neighbour, Mailbox out, long ownedBytes, Mailbox in, long ghostBytes) {}

    private final Communicator comm;
    private final int rank;
    private final Lifetime lifetime;
    private final Signalling signalling;
    private final Link[] links;

    // The exchange that is being staged, or is under way. Each field has its routes, one for each link.
    private final MemorySegment[] fields;
    private final Route[][] routes;
    private long exchange;
    private int count;
    private @Nullable Op reversal;
    /** Why a field could not be written. The exchange goes on without it, to stay in step. */
    private @Nullable IllegalStateException lost;

    private Exchanger(Communicator comm, WindowEngine window, Link[] links, int maxFields) {
        this.comm = comm;
        this.links = links;
        rank = comm.rank();
        lifetime = window.lifetime();
        signalling = window.signalling();
        fields = new MemorySegment[maxFields];
        routes = new Route[maxFields][];
    }

    /** Makes the mailboxes, as the last steps of a collective call. A route's neighbour has the matching route. */
    static Exchanger create(Rounds rounds, String label, Route[] routes, int maxFields) {
        Communicator comm = rounds.communicator();
        long[] ours = new long[comm.size()];
        long end = 0;
        for (Route route : routes) {
            ours[route.neighbour()] = end;
            end += Mailbox.length(longest(route.ghosts().bytes(), route.owned().bytes(), maxFields));
        }
        long[] theirs = rounds.allToAll(ours);
        WindowEngine window = rounds.createWindow(label, end);
        Link[] links = new Link[routes.length];
        for (int i = 0; i < links.length; i++) {
            int peer = routes[i].neighbour();
            long owned = routes[i].owned().bytes();
            long ghosts = routes[i].ghosts().bytes();
            Mailbox out = new Mailbox(window, peer, theirs[peer], owned, longest(owned, ghosts, maxFields));
            Mailbox in = new Mailbox(window, comm.rank(), ours[peer], ghosts, longest(ghosts, owned, maxFields));
            links[i] = new Link(peer, out, owned, in, ghosts);
        }
        try {
            rounds.together(() -> Arrays.stream(links).forEach(link -> link.in().reserveUsual()));
        } catch (RuntimeException | Error e) {
            window.lifetime().close();
            throw e;
        }
        return new Exchanger(comm, window, links, maxFields);
    }

    private static long longest(long forwardBytes, long reverseBytes, int maxFields) {
        return Math.max(Math.min(forwardBytes, WindowLayout.MAX_BYTES) * maxFields, reverseBytes);
    }

    /** Begins a call that stages fields and sends them. Its errors go to {@link #reported}. */
    Guard enter() {
        Guard guard = lifetime.enter();
        if (count != 0) {
            throw new RmaException(ErrorClass.RMA_SYNC, "The last exchange has begun, and needs finish() first");
        }
        return guard;
    }

    /** Names a field of the next exchange, and where its cells lie. */
    void stage(int index, MemorySegment field, Route[] itsRoutes) {
        UserSegments.check("memory to exchange", field, true);
        fields[index] = field;
        routes[index] = itsRoutes;
    }

    /** Sends the owned cells of the staged fields; or, given an operation, their ghosts. Never waits. */
    void send(int fieldCount, @Nullable Op op) {
        long next = exchange + 1;
        try {
            for (int i = 0; i < links.length; i++) {
                pack(i, next, fieldCount, op != null);
            }
        } catch (IllegalStateException e) {
            throw closedMeanwhile(e);
        }
        exchange = next;
        count = fieldCount;
        reversal = op;
        long signal = signal();
        for (Link link : links) { // apart from packing, so that nothing is sent if any of that fails
            long bytes = fieldCount * (op != null ? link.ghostBytes() : link.ownedBytes());
            Mailbox out = link.out();
            signalling.publish(link.neighbour(), out.message(next, bytes), bytes, out.signal(next), signal);
        }
        VarHandle.fullFence(); // one fence serves all the wake-ups
        for (Link link : links) {
            signalling.wake(link.neighbour());
        }
    }

    private void pack(int index, long next, int fieldCount, boolean reverse) {
        Link link = links[index];
        long each = reverse ? link.ghostBytes() : link.ownedBytes();
        link.out().makeRoom(fieldCount * each);
        long address = link.out().address(next, fieldCount * each);
        for (int f = 0; f < fieldCount; f++) {
            Route route = routes[f][index];
            (reverse ? route.ghosts() : route.owned()).pack(fields[f], address + f * each);
        }
    }

    private long signal() {
        return exchange << TAG_BITS | (reversal == null ? count : REVERSE + reversal.ordinal());
    }

    /** Receives from each neighbour in rank order, and reports its own errors. */
    void finish() {
        try (Guard _ = lifetime.enter()) {
            if (count == 0) {
                throw new RmaException(ErrorClass.RMA_SYNC, "No exchange has begun, so there is none to finish");
            }
            receive();
            Arrays.fill(fields, 0, count, null);
            count = 0;
            IllegalStateException cause = lost;
            if (cause != null) {
                lost = null;
                throw closedMeanwhile(cause);
            }
        } catch (RmaException met) {
            RmaException error = lifetime.explain(met);
            if (error instanceof RankFailedException || error.errorClass() == ErrorClass.NOT_SAME) {
                close(); // the other neighbours notice this, and close in turn
            }
            throw Rounds.reported(comm, error);
        }
    }

    /** Filling ghosts can be repeated if a wait fails. Combining cannot, so it first waits for all neighbours. */
    private void receive() {
        if (reversal != null) {
            for (Link link : links) {
                await(link);
            }
        }
        for (int i = 0; i < links.length; i++) {
            if (reversal == null) {
                await(links[i]);
            }
            unpack(i);
        }
    }

    private void await(Link link) {
        link.in().prefetch(exchange);
        long signal = signalling.awaitSignal(
                rank, link.in().signal(exchange), Comparison.GE, exchange << TAG_BITS, link.neighbour(), Wait.FOREVER);
        if (signal != signal()) {
            throw new RmaException(
                    ErrorClass.NOT_SAME,
                    "Rank " + rank + " began " + describe(signal()) + ", but rank " + link.neighbour() + " "
                            + describe(signal));
        }
    }

    private static String describe(long signal) {
        int tag = (int) signal & ((1 << TAG_BITS) - 1);
        return tag >= REVERSE
                ? "a reverse exchange with " + Op.values()[tag - REVERSE]
                : "an exchange of " + tag + (tag == 1 ? " field" : " fields");
    }

    private void unpack(int index) {
        Link link = links[index];
        Op op = reversal;
        long each = op != null ? link.ownedBytes() : link.ghostBytes();
        long address = link.in().address(exchange, count * each);
        for (int f = 0; f < count; f++) {
            Route route = routes[f][index];
            try {
                if (op == null) {
                    route.ghosts().unpack(address + f * each, fields[f]);
                } else {
                    route.owned().combine(address + f * each, fields[f], op);
                }
            } catch (IllegalStateException e) {
                lost = e;
            } catch (WrongThreadException e) {
                throw new RmaException(ErrorClass.BUFFER, "The memory to exchange is confined to another thread", e);
            }
        }
    }

    private static RmaException closedMeanwhile(IllegalStateException cause) {
        return new RmaException(ErrorClass.BUFFER, "The memory to exchange was closed during the exchange", cause);
    }

    /** Hands an error that a call has met to the communicator's handler, and returns what to throw. */
    RmaException reported(RmaException met) {
        return Rounds.reported(comm, lifetime.explain(met));
    }

    void checkOpen() {
        lifetime.checkOpen();
    }

    void close() {
        lifetime.close();
    }
}
