package dev.oriel.halo;

import dev.oriel.halo.Tiling.Patch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The layout of one rank's part of the window, which any rank can work out. It has a mailbox for each neighbour, in
 * rank order, and each mailbox has two slots:
 *
 * <pre>
 * | patch | patch | ... | pad to 8 | signal | pad to 128 |     even exchanges
 * | patch | patch | ... | pad to 8 | signal | pad to 128 |     odd exchanges
 * </pre>
 *
 * The signal is the number of the exchange whose patches are in the slot. It follows them, so that a short message and
 * its signal travel in one cache line.
 */
final class Inbox {
    private static final int LINE_PAIR_BYTES = 128;

    /** What one neighbour sends. Displacements are in bytes. */
    record Mailbox(List<Patch> patches, long start, long messageBytes) {
        long slotBytes() {
            return Math.ceilDiv(messageBytes + Long.BYTES, LINE_PAIR_BYTES) * LINE_PAIR_BYTES;
        }

        long slot(int parity) {
            return start + parity * slotBytes();
        }

        long signal(int parity) {
            return slot(parity) + messageBytes;
        }
    }

    final SortedMap<Integer, Mailbox> mailboxes = new TreeMap<>();
    /** What a periodic grid wraps round to the rank itself. It needs no mailbox. */
    final List<Patch> ownPatches = new ArrayList<>();

    final long bytes;

    Inbox(Tiling tiling, int rank, long cellBytes) {
        SortedMap<Integer, List<Patch>> byOwner = new TreeMap<>();
        for (Patch patch : tiling.halo(rank)) {
            (patch.owner() == rank ? ownPatches : byOwner.computeIfAbsent(patch.owner(), _ -> new ArrayList<>()))
                    .add(patch);
        }
        long end = 0;
        for (Map.Entry<Integer, List<Patch>> sender : byOwner.entrySet()) {
            long cells = sender.getValue().stream().mapToLong(Patch::cells).sum();
            Mailbox mailbox =
                    new Mailbox(sender.getValue(), end, Math.ceilDiv(cells * cellBytes, Long.BYTES) * Long.BYTES);
            mailboxes.put(sender.getKey(), mailbox);
            end += 2 * mailbox.slotBytes();
        }
        bytes = end;
    }

    Mailbox from(int neighbour) {
        return Objects.requireNonNull(mailboxes.get(neighbour));
    }
}
