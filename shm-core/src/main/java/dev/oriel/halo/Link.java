package dev.oriel.halo;

import dev.oriel.Comparison;
import dev.oriel.Op;
import dev.oriel.array.Shape;
import dev.oriel.halo.Inbox.Mailbox;
import dev.oriel.halo.Tiling.Span;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.window.Signalling;
import dev.oriel.internal.window.WindowEngine;
import java.lang.foreign.MemorySegment;
import java.util.function.ToLongFunction;

/**
 * Both directions between this rank and one neighbour, which on a periodic grid may be itself. It works on raw
 * addresses, so its caller is inside the window's guard.
 */
final class Link {
    private final Signalling signalling;
    private final int rank;
    private final int neighbour;
    private final Mailbox theirs;
    private final Mailbox ours;
    private final long theirPart;
    private final long ourPart;
    private final Box[] edges;
    private final Box[] ghosts;

    Link(WindowEngine window, int neighbour, Mailbox theirs, Mailbox ours, Shape field, long cellBytes) {
        signalling = window.signalling();
        this.neighbour = neighbour;
        this.theirs = theirs;
        this.ours = ours;
        rank = window.scope().members().rank();
        theirPart = window.address(neighbour);
        ourPart = window.address(rank);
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
        signalling.signal(neighbour, theirs.signal(exchange), exchange, Op.REPLACE);
    }

    void receive(long exchange, MemorySegment field) {
        signalling.awaitSignal(rank, ours.signal(exchange), Comparison.EQ, exchange, neighbour, Wait.FOREVER);
        long address = ourPart + ours.slot(exchange);
        for (Box ghost : ghosts) {
            address = ghost.unpack(address, field);
        }
    }
}
