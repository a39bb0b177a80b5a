package dev.oriel.internal.launch;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Carries one stream of one rank to the merged output by whole lines, and takes the {@link Notice}s out of it. */
final class OutputPump extends Thread {
    /** A longer line is passed on in pieces. */
    private static final int MAX_LINE_BYTES = 16 << 20;

    private static final Duration SILENCE = Duration.ofMillis(500);
    private static final byte[] INCUBATOR_WARNING =
            ("WARNING: Using incubator modules: " + Program.VECTOR_MODULE + "\n").getBytes(StandardCharsets.US_ASCII);

    /** Which of a rank's streams it carries. */
    enum Stream {
        OUT,
        /** The output of a rank that reads a terminal. An unfinished line shows at once: it may be a question. */
        PROMPTS,
        ERR
    }

    private final int rank;
    private final InputStream source;
    private final MergedOutput target;
    private final Stream stream;
    private final Set<Notice> notices = ConcurrentHashMap.newKeySet();
    private final ByteArrayOutputStream heldBack = new ByteArrayOutputStream();
    private byte[] buffer = new byte[8192];
    private int filled;
    private boolean holding;
    /** Whether the unfinished line has a carriage return, as a progress line has that is drawn again and again. */
    private boolean redrawn;

    /** Odd while the thread waits for the rank, even while it delivers. Only this thread writes it. */
    private volatile int phase;

    OutputPump(int rank, InputStream source, MergedOutput target, Stream stream) {
        super("oriel-output-" + rank);
        this.rank = rank;
        this.source = source;
        this.target = target;
        this.stream = stream;
        setDaemon(true);
    }

    @Override
    public void run() {
        try (source) {
            for (int reads = 0; ; reads++) {
                phase = 2 * reads + 1;
                int count = source.read(buffer, filled, buffer.length - filled);
                phase = 2 * reads + 2;
                if (count < 0) {
                    break;
                }
                accept(count);
                if (stream != Stream.ERR && target.failure() != null) {
                    // The rank's next write then fails, as it would without a launcher. Its notices come on ERR.
                    break;
                }
            }
        } catch (IOException _) {
            // The stream was closed under the reader, which is one more way for it to end.
        }
        deliver(0, filled);
    }

    private void accept(int count) throws IOException {
        int fresh = filled;
        filled += count;
        int whole = filled;
        while (whole > fresh && buffer[whole - 1] != '\n') {
            whole--;
        }
        int done = whole > fresh ? whole : 0;
        deliverLines(done);
        redrawn &= done == 0;
        for (int i = Math.max(done, fresh); i < filled; i++) {
            redrawn |= buffer[i] == '\r';
        }
        if (stream == Stream.PROMPTS || (redrawn && source.available() == 0) || filled - done == MAX_LINE_BYTES) {
            deliver(done, filled);
            done = filled;
        }
        filled -= done;
        System.arraycopy(buffer, done, buffer, 0, filled);
        if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * filled);
        }
    }

    private void deliverLines(int end) {
        int undelivered = 0;
        int line = 0;
        while (line < end) {
            int next = MergedOutput.endOfLine(buffer, line, end);
            Notice notice = Notice.ending(buffer, line, next);
            if (notice != null) {
                deliver(undelivered, next - notice.length());
                notices.add(notice);
                holding |= notice == Notice.DIES_OF_PEER || notice == Notice.CANNOT_START;
                undelivered = next;
            } else if (Arrays.equals(buffer, line, next, INCUBATOR_WARNING, 0, INCUBATOR_WARNING.length)) {
                deliver(undelivered, line);
                undelivered = next;
            }
            line = next;
        }
        deliver(undelivered, end);
    }

    private void deliver(int start, int end) {
        if (!holding) {
            target.write(rank, buffer, start, end);
        } else if (heldBack.size() < MAX_LINE_BYTES) {
            heldBack.write(buffer, start, end - start);
        }
    }

    /**
     * Waits, once the rank has ended, until its output is delivered, however slow the reader. A child of the rank may
     * keep the pipe open, so a silence counts as the end too.
     */
    void awaitEnd() throws InterruptedException {
        int before;
        do {
            before = phase;
        } while (!join(SILENCE) && (before % 2 == 0 || phase != before));
    }

    boolean received(Notice notice) {
        return notices.contains(notice);
    }

    void showHeldBack() {
        byte[] text = heldBack.toByteArray();
        heldBack.reset();
        target.write(rank, text, 0, text.length);
    }
}
