package dev.oriel.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.internal.config.Names;
import dev.oriel.internal.sys.Memory;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where things lie in the sparse window of a job's counters. Each rank has a row of slots that it alone writes, and
 * fills from the start. So a slot needs no lock between processes, and a death while it is filled leaves it free.
 *
 * <pre>
 * slot    0  long  the value
 *         8  int   the length of the name, written last; 0 if the slot is free
 *        16  the name, in UTF-8
 * </pre>
 */
final class CounterLayout {
    static final String WINDOW = "dev.oriel.counters";
    /** The window's schema number. Its low byte is the version of this layout. */
    static final long SCHEMA = 0x434f_554e_5445_0001L;

    static final int SLOTS_PER_RANK = 1024;
    static final int SLOT_BYTES = Memory.LINE_BYTES;

    static final int VALUE_OFFSET = 0;
    static final int LENGTH_OFFSET = Long.BYTES;
    static final int NAME_OFFSET = 2 * Long.BYTES;

    private CounterLayout() {}

    static long slotOffset(int rank, int slot) {
        return ((long) rank * SLOTS_PER_RANK + slot) * SLOT_BYTES;
    }

    /** Returns the name in a copy of a slot, or null if it is free. */
    static @Nullable String nameIn(ByteBuffer slot) {
        int length = slot.getInt(LENGTH_OFFSET);
        return length < 1 || length > Names.MAX_BYTES
                ? null
                : UTF_8.decode(slot.slice(NAME_OFFSET, length)).toString();
    }
}
