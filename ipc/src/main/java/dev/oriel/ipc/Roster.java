package dev.oriel.ipc;

import static dev.oriel.ipc.ServerLayout.SLOTS;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.internal.sys.Memory;
import dev.oriel.ipc.SessionTable.Progress;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A server's sessions. This class finds new ones in the {@link SessionTable}, frees the slots of ended ones, and keeps
 * a list of the <i>busy</i> ones. A poll looks only at that list.
 *
 * <p>A session that stays idle is <i>parked</i>: it leaves the list, and a flag tells its client to notify the server
 * ("knock") when it sends. The client has no memory fence between its commit and its read of that flag. So the session
 * stays on the list for a while after the flag is set, for the reason that {@link Attachment} gives. If that time is
 * too short, a message is delayed but not lost, because the server also scans all slots in turn.
 */
final class Roster {
    private static final long IDLE_NANOS = 1_000_000;
    private static final int LOOKS_PER_CLOCK_READING = 64;
    private static final int LOOKS_PER_PATROL = 64;

    final String name;
    final SessionTable table;
    final Lifetime lifetime;

    private final NamedFile file;
    private final Job job;
    private final long removalFlag;
    private final @Nullable SessionLink[] bySlot = new SessionLink[SLOTS];
    private final @Nullable SessionLink[] busy = new SessionLink[SLOTS];
    /** A bit for each slot that has to be examined. */
    private final long[] due = new long[SLOTS / Long.SIZE];

    private boolean isAnyDue;
    private int busyCount;
    private int turn;
    private long knocksSeen;
    private int peerChangesSeen;
    private int slotsUsed = 1;
    private int looks;
    private int patrolled;

    Roster(NamedFile file, Attachment attachment, String name) {
        this.file = file;
        this.name = name;
        job = file.job();
        lifetime = attachment.lifetime();
        table = new SessionTable(attachment.memory().address());
        removalFlag = file.mapRemovalFlag(lifetime);
        knocksSeen = table.knockCount();
        peerChangesSeen = job.peerChanges();
        makeAllDue();
    }

    boolean isRemoved() {
        return Memory.getIntVolatile(removalFlag) != 0;
    }

    private void makeAllDue() {
        Arrays.fill(due, -1L);
        isAnyDue = true;
    }

    /** Takes in what has happened to clients, and returns how many sessions are busy. */
    int refresh() {
        long knocks = table.knockCount();
        if (knocks != knocksSeen) {
            knocksSeen = knocks;
            table.takeKnocks(due);
            isAnyDue = true;
        }
        int peerChanges = job.peerChanges();
        if (peerChanges != peerChangesSeen) {
            peerChangesSeen = peerChanges;
            makeAllDue();
        }
        if (isAnyDue) {
            examineDue();
        } else if (++looks % LOOKS_PER_PATROL == 0) {
            patrolled = (patrolled + 1) % slotsUsed;
            examine(patrolled);
        }
        return busyCount;
    }

    int busyCount() {
        return busyCount;
    }

    /** If one slot throws, the others stay due. */
    private void examineDue() {
        for (int word = 0; word < due.length; word++) {
            while (due[word] != 0) {
                int slot = word * Long.SIZE + Long.numberOfTrailingZeros(due[word]);
                due[word] &= due[word] - 1;
                examine(slot);
            }
        }
        isAnyDue = false;
    }

    private void examine(int slot) {
        long client;
        boolean present;
        do {
            client = table.client(slot);
            present = Tenant.isPresent(client, job);
        } while (client != table.client(slot));
        int phase = Tenant.phase(client);
        if (phase == Tenant.RELEASED) {
            return;
        }
        slotsUsed = Math.max(slotsUsed, slot + 1);
        SessionLink link = bySlot[slot];
        if (link == null && (phase == Tenant.CLAIMED || table.progress(slot, table.id(slot)) == Progress.ENDED)) {
            if (!present) {
                release(slot, client);
            }
            return;
        }
        link = link != null ? link : adopt(slot);
        link.clientGone = !present;
        link.clientDied = !present && phase == Tenant.OPEN;
        if (!link.busy && link.hasNews()) {
            link.busy = true;
            busy[busyCount++] = link;
            noteActivity(link);
        }
    }

    private void release(int slot, long client) {
        lifetime.checkOpen(); // on blank pages every client looks gone
        file.release(ServerLayout.ringsOffset(slot), ServerLayout.ringsLength(ServerLayout.MAX_CAPACITY));
        table.replaceClient(
                slot, client, Tenant.phase(client) == Tenant.CLOSED ? 0 : Tenant.inPhase(client, Tenant.RELEASED));
    }

    private SessionLink adopt(int slot) {
        int capacity = table.capacity(slot);
        if (Integer.bitCount(capacity) != 1
                || capacity != Math.clamp(capacity, RingLayout.MIN_CAPACITY, ServerLayout.MAX_CAPACITY)) {
            throw new RmaException(
                    ErrorClass.IO,
                    "The table of server \"" + name + "\" is damaged: a ring has " + capacity + " bytes");
        }
        Lifetime own = lifetime.child(ErrorClass.WIN, "session");
        SessionLink link;
        try (Guard _ = own.enter()) {
            Attachment rings = file.attach(own, ServerLayout.ringsOffset(slot), ServerLayout.ringsLength(capacity));
            link = new SessionLink(this, rings, slot, capacity);
            own.setOwner(link);
        } catch (RuntimeException | Error e) {
            own.close();
            throw e;
        }
        link.parked = table.isParked(slot);
        bySlot[slot] = link;
        if (table.isDismissed(slot, link.id)) {
            own.close();
        }
        return link;
    }

    /**
     * Returns whether an earlier session of the same rank has ended and the handler has yet to hear of it. A handler
     * that keeps its state by rank needs that end before this opening.
     */
    boolean hasEndingPredecessor(SessionLink link) {
        boolean found = false;
        for (int slot = 0; slot < SLOTS; slot++) { // all: it may have died before it knocked
            if (slot != link.slot && Tenant.rank(table.client(slot)) == link.rank(0)) {
                examine(slot);
                SessionLink other = bySlot[slot];
                found |= other != null && other.id < link.id && other.clientGone;
            }
        }
        return found;
    }

    /** Returns the busy session whose turn it is, so that no client can starve the others. */
    SessionLink next() {
        turn = turn >= busyCount ? 0 : turn;
        return Objects.requireNonNull(busy[turn++]);
    }

    /** Follows a turn in which the session had messages. */
    void noteActivity(SessionLink link) {
        link.idleLooks = 0;
        if (link.parked) {
            link.parked = false;
            table.setParked(link.slot, false);
        }
    }

    /** Follows a turn in which it had none. */
    void noteIdleness(SessionLink link) {
        if (++link.idleLooks % LOOKS_PER_CLOCK_READING != 0) {
            return;
        }
        long now = System.nanoTime();
        if (link.idleLooks == LOOKS_PER_CLOCK_READING) {
            link.idleSinceNanos = now;
        } else if (!link.parked && now - link.idleSinceNanos >= IDLE_NANOS) {
            link.parked = true;
            table.setParked(link.slot, true);
            link.idleSinceNanos = System.nanoTime();
        } else if (link.parked && now - link.idleSinceNanos >= Attachment.LINGER_NANOS && !link.hasNews()) {
            dropFromBusy(link);
        }
    }

    /** Drops the session that has just had its turn. */
    private void dropFromBusy(SessionLink link) {
        link.busy = false;
        turn--;
        System.arraycopy(busy, turn + 1, busy, turn, --busyCount - turn);
        busy[busyCount] = null;
    }

    /** Ends the session whose turn it is. The handler has been told. */
    void end(SessionLink link) {
        table.setProgress(link.slot, link.id, Progress.ENDED);
        dropFromBusy(link);
        bySlot[link.slot] = null;
        link.session.close();
        if (!lifetime.isClosed()) {
            examine(link.slot);
        }
    }

    /** Returns whether a poll would deliver an event. */
    boolean hasNews() {
        for (int i = refresh() - 1; i >= 0; i--) {
            if (Objects.requireNonNull(busy[i]).hasNews()) {
                return true;
            }
        }
        return false;
    }
}
