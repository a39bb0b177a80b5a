package dev.oriel.halo;

import dev.oriel.halo.Tiling.Patch;
import dev.oriel.internal.sys.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The layout of one rank's part of the window, which any rank can work out. It has a mailbox for each neighbour, in
 * rank order, and each mailbox has two slots, which exchanges use in turn:
 *
 * <pre>
 * | patch | patch | ... | pad to 8 | signal | pad to 128 |
 * </pre>
 *
 * The signal is the number of the exchange whose patches are in the slot. It follows them, so that a short message and
 * its signal travel in one cache line.
 */
final class Inbox {
    private static final int SLOTS = 2;

    /** What one neighbour sends. Displacements are in bytes. */
    record Mailbox(List<Patch> patches, long start, long messageBytes) {
        long slotBytes() {
            return Memory.alignUp(messageBytes + Long.BYTES, Memory.LINE_BYTES);
        }

        long slot(long exchange) {
            return start + (exchange & (SLOTS - 1)) * slotBytes();
        }

        long signal(long exchange) {
            return slot(exchange) + messageBytes;
        }
    }

    final SortedMap<Integer, Mailbox> mailboxes = new TreeMap<>();
    final long bytes;

    Inbox(Tiling tiling, int rank, long cellBytes) {
        SortedMap<Integer, List<Patch>> byOwner = new TreeMap<>();
        for (Patch patch : tiling.halo(rank)) {
            byOwner.computeIfAbsent(patch.owner(), _ -> new ArrayList<>()).add(patch);
        }
        long end = 0;
        for (Map.Entry<Integer, List<Patch>> sender : byOwner.entrySet()) {
            long cells = sender.getValue().stream().mapToLong(Patch::cells).sum();
            Mailbox mailbox = new Mailbox(sender.getValue(), end, Memory.alignUp(cells * cellBytes, Long.BYTES));
            mailboxes.put(sender.getKey(), mailbox);
            end += SLOTS * mailbox.slotBytes();
        }
        bytes = end;
    }

    Mailbox from(int neighbour) {
        return Objects.requireNonNull(mailboxes.get(neighbour));
    }
}
