package dev.oriel.internal.launch;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A message from a rank to its launcher. It is written at the end of a line on standard error, so it needs no channel
 * of its own, keeps its place among the rank's messages, and has arrived by the time that stream ends.
 */
enum Notice {
    /** Another rank has failed or left. If this one fails too, that is probably why. */
    SAW_PEER_FAIL,
    /** Another rank has aborted, and this one halts because it was told to. */
    OBEYS_ABORT,
    /** The rest of the stream reports that failure, and is worth showing only if nothing explains it better. */
    DIES_OF_PEER,
    /** The rest of the stream says why the program cannot start. Every rank will say the same. */
    CANNOT_START;

    private static final Notice[] ALL = values();

    @SuppressWarnings("ImmutableEnumChecker") // never written
    private final byte[] bytes = ("\0oriel:" + name() + "\n").getBytes(StandardCharsets.US_ASCII);

    void send() {
        try {
            new FileOutputStream(FileDescriptor.err).write(bytes); // not closed: that would close standard error
        } catch (IOException _) {
            // The program has closed the stream. The launcher then goes by the order of the exits.
        }
    }

    int length() {
        return bytes.length;
    }

    /** Returns the notice that the line from {@code start} to {@code end} closes with, if any. */
    static @Nullable Notice ending(byte[] line, int start, int end) {
        for (Notice notice : ALL) {
            int from = end - notice.length();
            if (from >= start && Arrays.equals(line, from, end, notice.bytes, 0, notice.length())) {
                return notice;
            }
        }
        return null;
    }
}
