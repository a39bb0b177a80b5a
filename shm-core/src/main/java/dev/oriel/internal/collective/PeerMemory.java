package dev.oriel.internal.collective;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.Shareable;
import dev.oriel.internal.memory.SharedFile;
import org.jspecify.annotations.Nullable;

/**
 * What this rank has mapped of one peer's memory for long collective calls: its outbox, and its send buffer if that is
 * shareable. The mappings are kept for the next call. A buffer in a window is read through this rank's own opening of
 * that window, so that no mapping here keeps a freed window's memory.
 */
final class PeerMemory {
    /** The open addresses of a range of a file. {@code origin} is where offset 0 would lie. */
    private record Range(Lifetime lifetime, long origin, long start, long end) {}

    private final Meeting meeting;
    private final int peer;
    private int incarnation;
    private @Nullable Range outboxRange;
    private @Nullable Range heap;
    private @Nullable Shareable window;

    // Of the call under way.
    private @Nullable Guard outboxGuard;
    private @Nullable Guard bufferGuard;
    private long outbox;
    private long buffer;

    PeerMemory(Meeting meeting, int peer) {
        this.meeting = meeting;
        this.peer = peer;
    }

    /** Maps the outbox until {@link #release}. It comes first in each call. */
    void reachOutbox(long offset) {
        if (incarnation != meeting.members().incarnation(peer)) {
            forget();
            incarnation = meeting.members().incarnation(peer);
        }
        if (outboxRange == null || outboxRange.start() != offset) {
            outboxRange = remap(outboxRange, offset, offset + OutboxLayout.LENGTH);
        }
        useOutbox(outboxRange.lifetime(), outboxRange.origin() + offset);
    }

    /** As {@link #reachOutbox}, for one that is mapped already. */
    void useOutbox(Lifetime lifetime, long address) {
        outboxGuard = lifetime.enter();
        outbox = address;
    }

    /** Maps the send buffer until {@link #release}, and returns whether that was possible. */
    boolean reachBuffer(long fileId, long offset, long bytes) {
        return fileId == Shareable.HEAP ? reachInHeap(offset, bytes) : reachInWindow(fileId, offset);
    }

    private boolean reachInHeap(long offset, long bytes) {
        if (heap == null || heap.end() < offset + bytes) {
            try {
                heap = remap(heap, 0, 2 * (offset + bytes)); // what lies past the file's end is never touched
            } catch (RmaException _) { // out of address space, most likely. The peer can still stage its buffer
                return false;
            }
        }
        bufferGuard = heap.lifetime().enter();
        buffer = heap.origin() + offset;
        return true;
    }

    private boolean reachInWindow(long id, long offset) {
        if (window == null || window.fileId() != id || window.lifetime().isClosed()) {
            window = meeting.job().lifetime().ownersBelow(Shareable.class).stream()
                    .filter(open -> open.fileId() == id)
                    .findAny()
                    .orElse(null);
        }
        if (window != null) {
            bufferGuard = window.lifetime().tryEnter();
            buffer = window.addressOf(offset);
        }
        return bufferGuard != null;
    }

    private Range remap(@Nullable Range old, long start, long end) {
        Membership members = meeting.members();
        try (SharedFile file = SharedFile.open(meeting.job().heapFile(members.jobRank(peer), incarnation))) {
            Mapping mapping = file.map(start, end - start, 1);
            Lifetime lifetime = meeting.lifetime().child(ErrorClass.COMM, meeting.noun(), mapping);
            close(old);
            return new Range(lifetime, mapping.address() - start, start, end);
        }
    }

    long outbox() {
        return outbox;
    }

    long buffer() {
        return buffer;
    }

    /** Throws if what was read of the buffer may have been blank pages. */
    void checkBuffer() {
        if (bufferGuard != null) {
            bufferGuard.close();
        }
    }

    /** Ends the call's use of the addresses. */
    void release() {
        if (outboxGuard != null) {
            outboxGuard.release();
        }
        if (bufferGuard != null) {
            bufferGuard.release();
        }
        outboxGuard = null;
        bufferGuard = null;
    }

    /** Unmaps the peer's heap, whose memory would otherwise outlive the peer. */
    void forget() {
        close(outboxRange);
        close(heap);
        outboxRange = null;
        heap = null;
    }

    private static void close(@Nullable Range range) {
        if (range != null) {
            range.lifetime().close();
        }
    }
}
