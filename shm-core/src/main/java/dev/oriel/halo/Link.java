package dev.oriel.halo;

import dev.oriel.Comparison;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.halo.Inbox.Mailbox;
import dev.oriel.halo.Tiling.Span;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/**
 * Both directions between this rank and one neighbour, which on a periodic grid may be itself. It works on raw
 * addresses, so its caller keeps the window reachable.
 */
final class Link {
    private final Window window;
    private final int rank;
    private final int neighbour;
    private final Mailbox theirs;
    private final Mailbox ours;
    private final long theirPart;
    private final long ourPart;
    private final Box[] edges;
    private final Box[] ghosts;

    Link(Window window, int neighbour, Mailbox theirs, Mailbox ours, Shape field, long cellBytes) {
        this.window = window;
        this.neighbour = neighbour;
        this.theirs = theirs;
        this.ours = ours;
        rank = window.communicator().rank();
        theirPart = window.sharedQuery(neighbour).address();
        ourPart = window.local().address();
        edges = boxes(theirs, field, Span::source, cellBytes);
        ghosts = boxes(ours, field, Span::index, cellBytes);
    }

    private static Box[] boxes(Mailbox mailbox, Shape field, ToLongFunction<Span> corner, long cellBytes) {
        return mailbox.patches().stream()
                .map(patch -> new Box(field, patch, corner, cellBytes))
                .toArray(Box[]::new);
    }

    void pack(long exchange, MemorySegment field) {
        long address = theirPart + theirs.slot(exchange);
        for (Box edge : edges) {
            address = edge.pack(field, address);
        }
    }

    /** Releases what was packed; acquired in the neighbour's {@link #receive}. */
    void send(long exchange) {
        window.signal(neighbour, theirs.signal(exchange), exchange, Op.REPLACE);
    }

    void receive(long exchange, MemorySegment field) {
        window.awaitSignal(rank, ours.signal(exchange), Comparison.EQ, exchange, neighbour);
        long address = ourPart + ours.slot(exchange);
        for (Box ghost : ghosts) {
            address = ghost.unpack(address, field);
        }
    }
}
