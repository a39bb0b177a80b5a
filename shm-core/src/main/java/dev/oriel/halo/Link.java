package dev.oriel.halo;

import dev.oriel.Comparison;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.halo.BoxCopy.Side;
import dev.oriel.halo.Inbox.Mailbox;
import dev.oriel.halo.Tiling.Patch;
import dev.oriel.halo.Tiling.Span;
import java.lang.foreign.MemorySegment;

/** Both directions between this rank and one neighbour, through one slot of each mailbox. */
final class Link {
    private final Window window;
    private final int rank;
    private final int neighbour;
    private final MemorySegment sendSlot;
    private final MemorySegment receiveSlot;
    private final long sendSignal;
    private final long receiveSignal;
    private final BoxCopy[] packs;
    private final BoxCopy[] unpacks;

    Link(Window window, int neighbour, Mailbox theirs, Mailbox ours, int parity, Shape field, long cellBytes) {
        this.window = window;
        this.neighbour = neighbour;
        rank = window.communicator().rank();
        sendSlot = window.sharedQuery(neighbour).asSlice(theirs.slot(parity), theirs.messageBytes());
        receiveSlot = window.local().asSlice(ours.slot(parity), ours.messageBytes());
        sendSignal = theirs.signal(parity);
        receiveSignal = ours.signal(parity);
        packs = copies(theirs, field, cellBytes, true);
        unpacks = copies(ours, field, cellBytes, false);
    }

    private static BoxCopy[] copies(Mailbox mailbox, Shape field, long cellBytes, boolean sending) {
        BoxCopy[] copies = new BoxCopy[mailbox.patches().size()];
        long offset = 0;
        for (int i = 0; i < copies.length; i++) {
            Patch patch = mailbox.patches().get(i);
            Side packed = Side.packed(offset, patch, cellBytes);
            copies[i] = sending
                    ? new BoxCopy(patch, cellBytes, Side.inField(field, patch, Span::source, cellBytes), packed)
                    : new BoxCopy(patch, cellBytes, packed, Side.inField(field, patch, Span::index, cellBytes));
            offset += patch.cells() * cellBytes;
        }
        return copies;
    }

    void pack(MemorySegment field) {
        BoxCopy.runAll(packs, field, sendSlot);
    }

    /** Releases what was packed; acquired in the neighbour's {@link #receive}. */
    void send(long exchange) {
        window.signal(neighbour, sendSignal, exchange, Op.REPLACE);
    }

    void receive(long exchange, MemorySegment field) {
        window.awaitSignal(rank, receiveSignal, Comparison.EQ, exchange, neighbour);
        BoxCopy.runAll(unpacks, receiveSlot, field);
    }
}
