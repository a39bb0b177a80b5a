package dev.oriel.internal.launch;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** One stream that many ranks write to. Bytes pass unchanged, and no line ever holds the text of two ranks. */
final class MergedOutput {
    private static final int NOBODY = -1;
    private static final int LAUNCHER = -2;

    private final OutputStream target;
    private final boolean tagged;
    private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
    private int ownerOfOpenLine = NOBODY;
    private @Nullable String failure;

    MergedOutput(OutputStream target, boolean tagged) {
        this.target = target;
        this.tagged = tagged;
    }

    /** Writes a line of the launcher's own. */
    void say(String message) {
        byte[] line = ("oriel: " + message + "\n").getBytes(Charset.defaultCharset());
        write(LAUNCHER, line, 0, line.length);
    }

    /** Writes lines. If the last is unfinished, it is ended for the rank as soon as another has something to say. */
    synchronized void write(int rank, byte[] bytes, int start, int end) {
        if (start == end) {
            return;
        }
        batch.reset();
        if (ownerOfOpenLine != NOBODY && ownerOfOpenLine != rank) {
            batch.write('\n');
            ownerOfOpenLine = NOBODY;
        }
        int from = start;
        while (from < end) {
            int to = endOfLine(bytes, from, end);
            if (tagged && rank != LAUNCHER && ownerOfOpenLine == NOBODY) {
                batch.writeBytes(("[" + rank + "] ").getBytes(Charset.defaultCharset()));
            }
            batch.write(bytes, from, to - from);
            ownerOfOpenLine = bytes[to - 1] == '\n' ? NOBODY : rank;
            from = to;
        }
        try {
            batch.writeTo(target);
            target.flush();
        } catch (IOException e) {
            failure = failure != null ? failure : String.valueOf(e.getMessage());
        }
        if (failure == null
                && target instanceof PrintStream printer
                && printer.checkError()) { // it keeps the cause to itself
            failure = "the disk is full, or the reader has gone";
        }
    }

    /** Returns why output has been lost, or null if none has. */
    synchronized @Nullable String failure() {
        return failure;
    }

    /** Returns the index after the next line break, or {@code end}. */
    static int endOfLine(byte[] bytes, int start, int end) {
        for (int i = start; i < end; i++) {
            if (bytes[i] == '\n') {
                return i + 1;
            }
        }
        return end;
    }
}
