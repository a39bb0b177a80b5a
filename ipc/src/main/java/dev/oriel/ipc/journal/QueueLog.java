package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.trace.Tracer;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;

/**
 * Writes one rank's queue. Each record goes straight into the mapped file, so a killed process loses at most the one
 * that it was writing. Threads take turns, and read the clock in their turn: a queue is sorted by time.
 *
 * <p>Tracing must not make the program fail. If the journal cannot be written, it prints a message and stops.
 */
final class QueueLog implements Tracer.Log {
    /** Ranks with the same number here share a JVM. A process id could be another container's too. */
    private static final long PROCESS = ThreadLocalRandom.current().nextLong();

    private static final int BLOCK_BYTES = 8 << 20;
    /** The file is sparse, and a store to it on a full disk would be a fault. */
    private static final long SPARE_BYTES = 8 << 20;

    private static final int RECORDS_PER_SPACE_CHECK = 1024;

    private final File folder;
    private final boolean callSites;
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;
    private final byte[] bytes = new byte[RecordLayout.MAX_LENGTH];
    private final ByteBuffer record = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    private final Bytes<byte[]> excerpt = Bytes.wrapForRead(bytes);
    private final CRC32C crc = new CRC32C();
    private final Map<String, Integer> sites = new HashMap<>(Map.of("", 0));
    private long written;
    private long nextSpaceCheck;
    private long time;
    private boolean ended;

    QueueLog(Path folder, boolean callSites, Tracer.Subject subject) throws IOException {
        this.folder = folder.toFile();
        this.callSites = callSites;
        if (isShortOfSpace()) {
            Files.delete(folder);
            throw new IOException(shortage());
        }
        long started = System.currentTimeMillis();
        queue = SingleChronicleQueueBuilder.binary(folder)
                .blockSize(BLOCK_BYTES)
                .timeProvider(() -> started) // so the queue never rolls, and is one file
                .build();
        appender = queue.createAppender();
        appender.singleThreadedCheckDisabled(true);
        excerpt.singleThreadedCheckDisabled(true);
        start(RecordLayout.BEGIN, -1)
                .putInt(RecordLayout.VERSION)
                .putInt(subject.rank())
                .putInt(subject.size())
                .putInt(subject.incarnation())
                .putLong(subject.jobCreated())
                .putLong(PROCESS);
        RecordLayout.putText(record, subject.job());
        RecordLayout.putText(record, HostClock.boot());
        append();
    }

    @Override
    public void opened(long window, String name, boolean byName) {
        String site = site();
        synchronized (this) {
            startEvent(TraceEvent.OPEN, site, window, -1, byName ? 1 : 0);
            RecordLayout.putText(record, name);
            append();
        }
    }

    @Override
    public void record(TraceEvent event, long scope, int peer, long offset, long length, long stride, long repeats) {
        String site = site();
        synchronized (this) {
            startEvent(event, site, scope, peer, offset);
            if (repeats > 0) {
                record.putLong(length);
            }
            if (repeats > 1) {
                record.putLong(stride).putLong(repeats);
            }
            append();
            if (event != TraceEvent.PUT && event != TraceEvent.GET) {
                HostClock.pass(time);
            }
            if (written >= nextSpaceCheck) {
                checkSpace();
            }
        }
    }

    private void checkSpace() {
        nextSpaceCheck = written + RECORDS_PER_SPACE_CHECK;
        if (isShortOfSpace()) {
            RecordLayout.putText(start(RecordLayout.STOPPED, -1), shortage());
            append();
            stop(shortage());
        }
    }

    private String site() {
        return callSites ? CallSite.find() : "";
    }

    @SuppressWarnings("EnumOrdinal") // part of the format
    private void startEvent(TraceEvent event, String site, long scope, int peer, long offset) {
        int siteNumber = site.isEmpty() ? 0 : number(site);
        start(event.ordinal(), peer)
                .putInt((int) Thread.currentThread().threadId())
                .putInt(siteNumber)
                .putLong(scope)
                .putLong(offset);
    }

    private int number(String site) {
        if (sites.putIfAbsent(site, sites.size()) == null) {
            RecordLayout.putText(start(RecordLayout.SITE, -1), site);
            append();
        }
        return sites.getOrDefault(site, 0);
    }

    private ByteBuffer start(int type, int peer) {
        time = HostClock.now();
        return record.position(RecordLayout.TYPE_OFFSET)
                .putShort((short) type)
                .putShort((short) peer)
                .putLong(time);
    }

    private void append() {
        if (ended) {
            return;
        }
        int length = record.position();
        record.putInt(0, RecordLayout.checksum(crc, bytes, 0, length, written++));
        boolean interrupted = Thread.interrupted(); // it would close the channel through which the file grows
        try {
            appender.writeBytes(excerpt.readPositionRemaining(0, length));
        } catch (RuntimeException | InternalError e) {
            stop(e.toString());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean isShortOfSpace() {
        return folder.getUsableSpace() < SPARE_BYTES;
    }

    private static String shortage() {
        return "less than " + (SPARE_BYTES >> 20) + " MiB of its file system is free";
    }

    private void stop(String reason) {
        ended = true;
        nextSpaceCheck = Long.MAX_VALUE;
        System.err.println("oriel: The journal in " + folder + " ends here: " + reason);
    }

    @Override
    public synchronized void close() {
        start(RecordLayout.END, -1);
        append();
        ended = true;
        queue.close();
    }
}
