package dev.oriel.ipc;

import static dev.oriel.ipc.RingLayout.TO_EXPRESS;

import dev.oriel.ipc.Snapshot.Backlog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Measures, from outside and while they run, how far the readers of a channel's or a server's rings are behind. */
final class Backlogs {
    private final WindowCopy memory;
    private final String name;

    Backlogs(WindowCopy memory, String name) {
        this.memory = memory;
        this.name = name;
    }

    /** Takes the ranks that have the channel open: a subscriber that has gone has no backlog. */
    List<Backlog> ofChannel(ChannelDescription channel, ChannelLayout layout, List<Integer> openIn) {
        List<Backlog> backlogs = new ArrayList<>();
        int[] senders = channel.senders();
        if (!channel.hasSubscribers()) {
            for (int i = 0; i < senders.length; i++) {
                RingLayout ring = layout.ring(i);
                backlogs.add(ofQueue(0, senders[i], channel.receiver(), ring, bookmarkOf(ring)));
            }
            return backlogs;
        }
        for (int rank : openIn) {
            long own = layout.subscriberOffset(rank);
            if (rank != senders[0] && channel.receiver() == ChannelDescription.ONE_TO_MANY) {
                backlogs.add(ofBroadcast(senders[0], rank, layout.ring(0), own));
            } else if (rank != senders[0] && memory.word(own + ChannelLayout.ADMITTED_OFFSET) != 0) {
                backlogs.add(ofQueue(0, senders[0], rank, layout.ring(0), layout.fanOutBookmarkOffset(rank)));
            }
        }
        return backlogs;
    }

    /** Returns those of each session's requests and replies. */
    List<Backlog> ofServer() {
        List<Backlog> backlogs = new ArrayList<>();
        ByteBuffer table = memory.bytes(0, (int) ServerLayout.TABLE_LENGTH);
        long tenant = table.getLong(ServerLayout.SERVER_OFFSET);
        int server = tenant == 0 ? Backlog.NO_RANK : Tenant.rank(tenant);
        for (int slot = 0; slot < ServerLayout.SLOTS; slot++) {
            int entry = ServerLayout.ENTRIES_OFFSET + slot * ServerLayout.ENTRY_LENGTH;
            long client = table.getLong(entry + ServerLayout.CLIENT_OFFSET);
            int capacity = table.getInt(entry + ServerLayout.CAPACITY_OFFSET);
            if (Tenant.phase(client) >= Tenant.OPEN && RingLayout.isCapacity(capacity, ServerLayout.MAX_CAPACITY)) {
                long id = table.getLong(entry + ServerLayout.ID_OFFSET);
                RingLayout requests = ServerLayout.requests(capacity).movedBy(ServerLayout.ringsOffset(slot));
                RingLayout replies = ServerLayout.replies(capacity).movedBy(ServerLayout.ringsOffset(slot));
                backlogs.add(ofQueue(id, Tenant.rank(client), server, requests, bookmarkOf(requests)));
                backlogs.add(ofQueue(id, server, Tenant.rank(client), replies, bookmarkOf(replies)));
            }
        }
        return backlogs;
    }

    private static long bookmarkOf(RingLayout ring) {
        return ring.offset() + RingLayout.BOOKMARK_OFFSET;
    }

    /**
     * No word holds the tail, so it walks the records from the reader's place. If the writer has meanwhile come round
     * to one of them, the walk ends there or after one lap. So the count for a very fast stream is an estimate.
     */
    private Backlog ofQueue(long session, int sender, int receiver, RingLayout ring, long bookmark) {
        memory.forget();
        ByteBuffer place = memory.bytes(bookmark, 2 * Long.BYTES);
        long start = place.getLong(0);
        long cursor = place.getLong(TO_EXPRESS);
        long position = start + ExpressLane.bytes(cursor);
        long messages = 0;
        long bytes = 0;
        while (bytes < ring.capacity()) {
            long header = memory.word(recordAt(ring, start + bytes));
            if (!isRecord(header, ring)) {
                break;
            }
            messages += RingLayout.typeOf(header) == RingLayout.PADDING ? 0 : 1;
            bytes += RingLayout.span((int) header);
        }
        long lane = ring.offset() + RingLayout.RECORDS_OFFSET + ring.capacity();
        for (int slots = 0; ring.hasExpressLane() && slots < ExpressLane.SLOTS; slots++) {
            long slot = lane + ExpressLane.slotOffset(cursor);
            long header = memory.word(slot + ExpressLane.RECORD_OFFSET);
            if (!ExpressLane.isStampOf(memory.word(slot), cursor) || !isRecord(header, ring)) {
                break;
            }
            messages++;
            bytes += RingLayout.span((int) header);
            cursor = ExpressLane.after(cursor, RingLayout.span((int) header));
        }
        return new Backlog(name, session, sender, receiver, position, messages, Math.min(bytes, ring.capacity()));
    }

    /** It counts what has been overwritten too, which the subscriber will miss. */
    private Backlog ofBroadcast(int sender, int receiver, RingLayout ring, long bookmark) {
        ByteBuffer place = memory.bytes(bookmark, 2 * Long.BYTES);
        long position = place.getLong(0);
        long latest = memory.bytes(ring.offset() + RingLayout.LATEST_OFFSET, Long.BYTES)
                        .getLong()
                - 1;
        if (latest < position) {
            return new Backlog(name, 0, sender, receiver, position, 0, 0);
        }
        memory.forget();
        long header = memory.word(recordAt(ring, latest));
        long end = latest + (isRecord(header, ring) ? RingLayout.span((int) header) : 0);
        long sent = memory.word(recordAt(ring, latest + RingLayout.SEQUENCE_OFFSET)) + 1;
        return new Backlog(
                name, 0, sender, receiver, position, Math.max(0, sent - place.getLong(Long.BYTES)), end - position);
    }

    private static boolean isRecord(long header, RingLayout ring) {
        return (int) header >= RingLayout.HEADER_BYTES && (int) header <= ring.capacity();
    }

    private static long recordAt(RingLayout ring, long position) {
        return ring.offset() + RingLayout.RECORDS_OFFSET + (position & (ring.capacity() - Long.BYTES));
    }
}
