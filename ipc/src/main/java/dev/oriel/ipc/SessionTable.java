package dev.oriel.ipc;

import static dev.oriel.ipc.ServerLayout.SLOTS;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * One mapping of the shared table through which a server and its clients find each other. See {@link ServerLayout}.
 *
 * <p>A client claims a slot, reserves and clears its rings, and marks the slot open. From then on only a server frees
 * the slot, after its handler has been told of the session's end and the client has gone. So a session waits for a
 * server whatever happens to the client, and the slot always shows who must take the next step.
 *
 * <p>A client <i>knocks</i> (sets its slot's bit) to make the server look at the slot: when it opens, when it closes,
 * and when it sends while the session is parked. If a client dies before it knocks, the server finds the slot when it
 * learns of the death.
 */
final class SessionTable {
    /** How far servers have got with a session. */
    enum Progress {
        UNSEEN,
        OPENED,
        /** {@code onClose} has begun. */
        ENDING,
        ENDED
    }

    private static final Progress[] PROGRESS = Progress.values();
    /** Ids start from the time, so that they are new even under a name that was removed and made again. */
    private static final int IDS_PER_MICROSECOND = 64;

    private final long base;

    SessionTable(long base) {
        this.base = base;
    }

    static NamedFile openFile(Communicator comm, String name) {
        try {
            return NamedFile.open(
                    comm, "server", name, ServerLayout.length(), ServerLayout.SCHEMA, ServerLayout.TABLE_LENGTH);
        } catch (RmaException e) {
            if (e.errorClass() != ErrorClass.INFO) {
                throw e;
            }
            throw new RmaException(
                    ErrorClass.INFO, "The name \"" + name + "\" stands for something other than a server", e);
        }
    }

    long serverBell() {
        return base + ServerLayout.BELL_OFFSET;
    }

    /** Returns the latest server's {@link Tenant} word. */
    long server() {
        return Memory.getLongVolatile(base + ServerLayout.SERVER_OFFSET);
    }

    boolean replaceServer(long expected, long word) {
        return Memory.compareAndSetLong(base + ServerLayout.SERVER_OFFSET, expected, word);
    }

    private long field(int slot, int offset) {
        return base + ServerLayout.ENTRIES_OFFSET + (long) slot * ServerLayout.ENTRY_LENGTH + offset;
    }

    /** Returns the slot's {@link Tenant} word. */
    long client(int slot) {
        return Memory.getLongVolatile(field(slot, ServerLayout.CLIENT_OFFSET));
    }

    boolean replaceClient(int slot, long expected, long word) {
        return Memory.compareAndSetLong(field(slot, ServerLayout.CLIENT_OFFSET), expected, word);
    }

    /** Fills in a slot that the caller has claimed, and returns the session's id. Opening the slot publishes it. */
    long describe(int slot, int capacity) {
        long latest = base + ServerLayout.LATEST_ID_OFFSET;
        Memory.compareAndSetLong(
                latest, 0, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) * IDS_PER_MICROSECOND);
        long id = Memory.getAndAddLong(latest, 1) + 1;
        Memory.putLong(field(slot, ServerLayout.ID_OFFSET), id);
        Memory.putInt(field(slot, ServerLayout.CAPACITY_OFFSET), capacity);
        setParked(slot, false);
        return id;
    }

    long id(int slot) {
        return Memory.getLong(field(slot, ServerLayout.ID_OFFSET));
    }

    int capacity(int slot) {
        return Memory.getInt(field(slot, ServerLayout.CAPACITY_OFFSET));
    }

    long clientBell(int slot) {
        return field(slot, ServerLayout.CLIENT_BELL_OFFSET);
    }

    boolean isParked(int slot) {
        return Memory.getIntVolatile(field(slot, ServerLayout.PARKED_OFFSET)) != 0;
    }

    void setParked(int slot, boolean parked) {
        Memory.getAndSetInt(field(slot, ServerLayout.PARKED_OFFSET), parked ? 1 : 0);
    }

    Progress progress(int slot, long id) {
        long word = Memory.getLongVolatile(field(slot, ServerLayout.PROGRESS_OFFSET));
        return word / PROGRESS.length == id ? PROGRESS[Math.floorMod(word, PROGRESS.length)] : Progress.UNSEEN;
    }

    @SuppressWarnings("EnumOrdinal") // they are stored
    void setProgress(int slot, long id, Progress progress) {
        Memory.getAndSetLong(field(slot, ServerLayout.PROGRESS_OFFSET), id * PROGRESS.length + progress.ordinal());
    }

    boolean isDismissed(int slot, long id) {
        return Memory.getLongVolatile(field(slot, ServerLayout.DISMISSED_OFFSET)) == id;
    }

    /** Tells the client, and any later server, that the server has closed the session. */
    void dismiss(int slot, long id) {
        Memory.getAndSetLong(field(slot, ServerLayout.DISMISSED_OFFSET), id);
        Bell.wake(clientBell(slot));
    }

    void knock(int slot) {
        long word = base + ServerLayout.KNOCKS_OFFSET + (long) slot / Long.SIZE * Long.BYTES;
        long knocks;
        do {
            knocks = Memory.getLongVolatile(word);
        } while (!Memory.compareAndSetLong(word, knocks, knocks | 1L << slot));
        Memory.getAndAddLong(base + ServerLayout.KNOCK_COUNT_OFFSET, 1); // acquired in knockCount
        Bell.wake(serverBell());
    }

    long knockCount() {
        return Memory.getLongVolatile(base + ServerLayout.KNOCK_COUNT_OFFSET);
    }

    /** Moves the bits of the slots that have been knocked at into the caller's. */
    void takeKnocks(long[] slots) {
        for (int i = 0; i < slots.length; i++) {
            long word = base + ServerLayout.KNOCKS_OFFSET + (long) i * Long.BYTES;
            slots[i] |= Memory.getLongVolatile(word) == 0 ? 0 : Memory.getAndSetLong(word, 0);
        }
    }

    void wakeClients() {
        for (int slot = 0; slot < SLOTS; slot++) {
            Bell.wake(clientBell(slot));
        }
    }
}
