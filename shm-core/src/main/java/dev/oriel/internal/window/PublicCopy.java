package dev.oriel.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.internal.memory.UserSegments;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;

/**
 * MPI's separate model, for a buffer that other ranks cannot map. They work on a public copy. Behind it lies a shadow:
 * the contents as last reconciled. A byte that differs from the shadow was changed on that side, and only such bytes
 * are carried across, so updates to different bytes never undo each other, even while ranks are at work.
 *
 * <p>A {@link DirtyMap} follows the shadow, and says where operations have been. Nothing says where the owner has
 * stored, so publishing compares the whole buffer.
 */
final class PublicCopy implements DirtyMap.BlockVisitor {
    private static final long LOW_BITS = 0x7f7f_7f7f_7f7f_7f7fL;
    /** After this many unchanged words, a vectorised search is quicker than going on word by word. */
    private static final int QUIET_WORDS = 8;

    /** Comparing a shorter buffer costs about as much as the synchronisation itself. */
    private static final long LEAST_WASTEFUL_BYTES = 16 << 10;
    /** The owner is warned once it has compared this much, if that is many times what operations have moved. */
    private static final long WARNING_BYTES = 256 << 20;

    private static final long WARNING_RATIO = 64;

    private final MemorySegment buffer;
    private final long copy;
    private final long shadow;
    private final long bytes;
    private final DirtyMap dirty;
    private final int rank;
    private long comparedBytes;
    private boolean warned;
    private boolean detached;

    PublicCopy(MemorySegment buffer, long address, DirtyMap dirty, int rank) {
        this.buffer = buffer;
        this.dirty = dirty;
        this.rank = rank;
        bytes = buffer.byteSize();
        copy = address;
        shadow = address + copyLength(bytes);
        MemorySegment.copy(buffer, 0, Memory.ALL, shadow, bytes);
        MemorySegment.copy(Memory.ALL, shadow, Memory.ALL, copy, bytes);
    }

    static long length(long bytes) {
        return bytes == 0 ? 0 : 2 * copyLength(bytes) + DirtyMap.length(copyLength(bytes));
    }

    private static long copyLength(long bytes) {
        return Memory.alignUp(Math.min(bytes, WindowLayout.MAX_BYTES), Memory.LINE_BYTES);
    }

    /** Returns the map of any rank's public copy. */
    static DirtyMap dirtyMapOf(long address, long bytes) {
        return new DirtyMap(address + 2 * copyLength(bytes), copyLength(bytes));
    }

    void checkUsable() {
        UserSegments.check("window's memory", buffer, true);
    }

    /** Gives the buffer its final contents. A thread that reconciled later would compare it with blank pages. */
    synchronized void detach() {
        try {
            if (buffer.scope().isAlive() && buffer.isAccessibleBy(Thread.currentThread())) {
                markAllDirty();
                refresh();
            }
        } finally {
            detached = true;
        }
    }

    /** Has the next refresh look everywhere: a rank that dies in an update does not mark it. */
    void markAllDirty() {
        dirty.mark(0, bytes);
    }

    /** Carries the owner's stores to the public copy. */
    synchronized void publish() {
        if (!detached) {
            carry(buffer, 0, Memory.ALL, copy, 0, bytes);
            comparedBytes += bytes;
            if (!warned && comparedBytes >= WARNING_BYTES && bytes >= LEAST_WASTEFUL_BYTES) {
                warnIfWasteful();
            }
        }
    }

    /** As {@link #publish}, if the owner promises that it has not stored. It is not believed the first time. */
    synchronized void publishInitialStores() {
        if (comparedBytes == 0) {
            publish();
        }
    }

    private void warnIfWasteful() {
        warned = comparedBytes / WARNING_RATIO > dirty.traffic();
        if (warned) {
            System.err.println("oriel: Rank " + rank + " has compared " + (comparedBytes >> 20) + " MiB in a window on"
                    + " which operations have moved about " + (dirty.traffic() >> 10)
                    + " KiB. Other ranks cannot map the "
                    + bytes + " bytes that it gave to Window.create, so each synchronisation searches them for stores."
                    + " Take that memory from comm.allocator() or Window.allocate, or assert NOSTORE where it holds.");
        }
    }

    /** Carries other ranks' updates to the owner's buffer. */
    synchronized void refresh() {
        if (!detached) {
            dirty.drain(this);
        }
    }

    @Override
    public void visit(long offset) {
        carry(Memory.ALL, copy, buffer, 0, offset, Math.min(offset + DirtyMap.BLOCK_BYTES, bytes));
    }

    private void carry(MemorySegment from, long fromBase, MemorySegment to, long toBase, long start, long end) {
        long words = end & -Long.BYTES;
        long at = start;
        while (at < words) {
            long same = MemorySegment.mismatch(
                    from, fromBase + at, fromBase + words, Memory.ALL, shadow + at, shadow + words);
            if (same < 0) {
                break;
            }
            at = (at + same) & -Long.BYTES;
            for (int quiet = 0; at < words && quiet < QUIET_WORDS; at += Long.BYTES) {
                long word = from.get(JAVA_LONG_UNALIGNED, fromBase + at);
                long changes = word ^ Memory.getLong(shadow + at);
                quiet = changes == 0 ? quiet + 1 : 0;
                if (changes != 0) {
                    storeChanged(to, toBase + at, word, changes);
                    Memory.putLong(shadow + at, word);
                }
            }
        }
        for (at = words; at < end; at++) {
            byte value = from.get(JAVA_BYTE, fromBase + at);
            if (value != Memory.getByte(shadow + at)) {
                to.set(JAVA_BYTE, toBase + at, value);
                Memory.putByte(shadow + at, value);
            }
        }
    }

    /** Writes no byte that has not changed: the other side may be updating it at this moment. */
    private static void storeChanged(MemorySegment to, long offset, long word, long changes) {
        long changedBytes = (((changes & LOW_BITS) + LOW_BITS) | changes) & ~LOW_BITS;
        if (changedBytes == ~LOW_BITS) {
            to.set(JAVA_LONG_UNALIGNED, offset, word);
            return;
        }
        for (; changedBytes != 0; changedBytes &= changedBytes - 1) {
            int index = Long.numberOfTrailingZeros(changedBytes) / Byte.SIZE;
            to.set(JAVA_BYTE, offset + index, (byte) (word >>> (index * Byte.SIZE)));
        }
    }
}
