package dev.oriel.internal.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.internal.config.Names;
import dev.oriel.internal.sys.Descriptor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The ranks' labels. Like the {@link NameTable}, it lies in the sparse tail of the job's main file.
 *
 * <p>A rank has two entries, which its incarnations use in turn. A process writes its own before it comes alive, so
 * the entry of the latest incarnation never changes.
 *
 * <pre>
 * entry   0  int  the incarnation
 *         4  int  length of the label
 *         8  the label, in UTF-8
 * </pre>
 */
final class LabelTable {
    private static final int TEXT_OFFSET = 2 * Integer.BYTES;
    private static final int ENTRY_LENGTH = TEXT_OFFSET + Names.MAX_BYTES;

    private final Descriptor file;
    private final long start;

    LabelTable(Descriptor file, long start) {
        this.file = file;
        this.start = start;
    }

    static long length(int ranks) {
        return 2L * ranks * ENTRY_LENGTH;
    }

    /** The caller holds the directory lock. */
    void write(int rank, int incarnation, String label) {
        if (!label.equals(read(rank, incarnation))) { // a process may have died after it wrote this entry
            byte[] text = label.getBytes(UTF_8);
            ByteBuffer entry = ByteBuffer.allocate(ENTRY_LENGTH).order(ByteOrder.LITTLE_ENDIAN);
            file.write(
                    offset(rank, incarnation),
                    entry.putInt(incarnation).putInt(text.length).put(text));
        }
    }

    /** The answer holds if the incarnation is still the latest afterwards. */
    String read(int rank, int incarnation) {
        ByteBuffer entry = file.read(offset(rank, incarnation), ENTRY_LENGTH);
        int length = entry.getInt(0) == incarnation ? Math.clamp(entry.getInt(Integer.BYTES), 0, Names.MAX_BYTES) : 0;
        return UTF_8.decode(entry.slice(TEXT_OFFSET, length)).toString();
    }

    private long offset(int rank, int incarnation) {
        return start + (2L * rank + incarnation % 2) * ENTRY_LENGTH;
    }
}
