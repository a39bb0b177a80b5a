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
 */
final class PublicCopy {
    private static final long LOW_BITS = 0x7f7f_7f7f_7f7f_7f7fL;
    /** After this many unchanged words, a vectorised search is quicker than going on word by word. */
    private static final int QUIET_WORDS = 8;

    private final MemorySegment buffer;
    private final long copy;
    private final long shadow;
    private final long bytes;
    private boolean detached;

    PublicCopy(MemorySegment buffer, long address) {
        this.buffer = buffer;
        bytes = buffer.byteSize();
        copy = address;
        shadow = address + length(bytes) / 2;
        MemorySegment.copy(buffer, 0, Memory.ALL, shadow, bytes);
        MemorySegment.copy(Memory.ALL, shadow, Memory.ALL, copy, bytes);
    }

    static long length(long bytes) {
        return 2 * Memory.alignUp(Math.min(bytes, WindowLayout.MAX_BYTES), Memory.LINE_BYTES);
    }

    void checkUsable() {
        UserSegments.check("window's memory", buffer, true);
    }

    /** Gives the buffer its final contents. A thread that reconciled later would compare it with blank pages. */
    synchronized void detach() {
        try {
            if (buffer.scope().isAlive() && buffer.isAccessibleBy(Thread.currentThread())) {
                refresh();
            }
        } finally {
            detached = true;
        }
    }

    /** Carries the owner's stores to the public copy. */
    void publish() {
        carry(buffer, 0, Memory.ALL, copy);
    }

    /** Carries other ranks' updates to the owner's buffer. */
    void refresh() {
        carry(Memory.ALL, copy, buffer, 0);
    }

    private synchronized void carry(MemorySegment from, long fromBase, MemorySegment to, long toBase) {
        if (detached) {
            return;
        }
        long words = bytes & -Long.BYTES;
        long at = 0;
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
        for (at = words; at < bytes; at++) {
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
