package dev.oriel.ipc;

import static dev.oriel.internal.sys.Memory.LINE_BYTES;

import dev.oriel.internal.sys.Memory;

/**
 * Where things lie in the file behind a server's name. Each connection has a <i>slot</i>: an entry in the table, and
 * room for two rings, which takes memory only while the connection lasts.
 *
 * <pre>
 *   0  int   the server's bell
 *   8  long  how often anyone has knocked
 * 128  long  the latest server                        see Tenant
 * 256  long  the latest session id
 * 384  bits  the slots that have been knocked at
 * 512  an entry for each slot:
 *        0  long  its client                          see Tenant
 *        8  long  the session's id
 *       16  int   the capacity of its rings
 *       20  int   not 0 while the server does not poll it, so that its client has to knock
 *       24  long  id * 4 + how far a server has got with the session of that id    see Progress
 *       32  long  the id of the latest session that a server has closed
 *       40  int   the client's bell
 * ...  from the next page on, for each slot: the ring of requests, and that of replies    see RingLayout
 * </pre>
 */
final class ServerLayout {
    /** The window's schema number. Its low byte is the version of this layout. */
    static final long SCHEMA = 0x5345_5256_4552_0001L;

    static final int SLOTS = 1024;
    static final int MAX_CAPACITY = 8 << 20;

    static final int BELL_OFFSET = 0;
    static final int KNOCK_COUNT_OFFSET = Long.BYTES;
    static final int SERVER_OFFSET = LINE_BYTES;
    static final int LATEST_ID_OFFSET = 2 * LINE_BYTES;
    static final int KNOCKS_OFFSET = 3 * LINE_BYTES;
    static final int ENTRIES_OFFSET = KNOCKS_OFFSET + SLOTS / Byte.SIZE;

    static final int CLIENT_OFFSET = 0;
    static final int ID_OFFSET = CLIENT_OFFSET + Long.BYTES;
    static final int CAPACITY_OFFSET = ID_OFFSET + Long.BYTES;
    static final int PARKED_OFFSET = CAPACITY_OFFSET + Integer.BYTES;
    static final int PROGRESS_OFFSET = PARKED_OFFSET + Integer.BYTES;
    static final int DISMISSED_OFFSET = PROGRESS_OFFSET + Long.BYTES;
    static final int CLIENT_BELL_OFFSET = DISMISSED_OFFSET + Long.BYTES;
    static final int ENTRY_LENGTH = 64;

    static final long TABLE_LENGTH = Memory.alignUp(ENTRIES_OFFSET + SLOTS * ENTRY_LENGTH, Memory.PAGE_BYTES);

    private ServerLayout() {}

    static RingLayout requests(int capacity) {
        return new RingLayout(0, capacity, true);
    }

    static RingLayout replies(int capacity) {
        return new RingLayout(RingLayout.length(capacity, true), capacity, true);
    }

    static long ringsLength(int capacity) {
        return Memory.alignUp(2 * RingLayout.length(capacity, true), Memory.PAGE_BYTES);
    }

    static long ringsOffset(int slot) {
        return TABLE_LENGTH + slot * ringsLength(MAX_CAPACITY);
    }

    static long length() {
        return ringsOffset(SLOTS);
    }
}
