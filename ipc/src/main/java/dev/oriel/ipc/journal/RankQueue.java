package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.trace.Tracer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes one rank's queue, a step at a time: its beginning, each event, and its end. */
final class RankQueue implements Closeable {
    enum Step {
        BEGIN,
        EVENT,
        /** The rank left its job. */
        LEFT,
        /** The process ended without leaving. */
        VANISHED,
        DAMAGED
    }

    private static final TraceEvent[] KINDS = TraceEvent.values();

    final Path folder;
    final Rank rank;
    Step step = Step.BEGIN;
    long time;

    @Nullable
    Event event;

    String damage = "";

    private final QueueFile file;
    private final Map<Long, String> windowNames;
    private final List<String> sites = new ArrayList<>(List.of(""));

    private RankQueue(Path folder, QueueFile file, int index, Map<Long, String> windowNames) throws IOException {
        this.folder = folder;
        this.file = file;
        this.windowNames = windowNames;
        ByteBuffer record = file.next();
        if (record == null || record.getShort() != RecordLayout.BEGIN) {
            throw new IOException("it does not begin as a journal does");
        }
        record.getShort();
        time = record.getLong();
        int version = record.getInt();
        if (version != RecordLayout.VERSION) {
            throw new IOException("its format is version " + version + ", and this reads " + RecordLayout.VERSION);
        }
        int number = record.getInt();
        int size = record.getInt();
        int incarnation = record.getInt();
        long created = record.getLong();
        long process = record.getLong();
        Tracer.Subject subject = new Tracer.Subject(RecordLayout.getText(record), created, number, size, incarnation);
        rank = new Rank(index, subject, process, RecordLayout.getText(record));
    }

    /** Opens a queue, which adds the windows that it meets to the names. */
    static RankQueue open(Path folder, int index, Map<Long, String> windowNames) throws IOException {
        List<Path> files = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, "*" + QueueFile.SUFFIX)) {
            found.forEach(files::add);
        }
        if (files.size() != 1) {
            throw new IOException("it has " + files.size() + " " + QueueFile.SUFFIX + " files, not 1");
        }
        QueueFile file = new QueueFile(files.getFirst());
        try {
            return new RankQueue(folder, file, index, windowNames);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    void advance() {
        try {
            step = read();
        } catch (IOException e) {
            step = Step.DAMAGED;
            damage = String.valueOf(e.getMessage());
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException _) {
            step = Step.DAMAGED;
            damage = "it has a record that this version cannot read";
        }
    }

    private Step read() throws IOException {
        for (ByteBuffer record = file.next(); record != null; record = file.next()) {
            int type = record.getShort();
            int peer = record.getShort();
            time = record.getLong();
            switch (type) {
                case RecordLayout.SITE -> sites.add(RecordLayout.getText(record));
                case RecordLayout.STOPPED ->
                    throw new IOException("its writer stopped because " + RecordLayout.getText(record));
                case RecordLayout.END -> {
                    return Step.LEFT;
                }
                default -> {
                    event = decode(KINDS[type], peer, record);
                    return Step.EVENT;
                }
            }
        }
        return Step.VANISHED;
    }

    private Event decode(TraceEvent kind, int peer, ByteBuffer record) {
        int thread = record.getInt();
        String site = sites.get(record.getInt());
        long scope = record.getLong();
        long offset = record.getLong();
        if (kind == TraceEvent.OPEN) {
            String name = RecordLayout.getText(record);
            windowNames.putIfAbsent(
                    scope, name.isEmpty() ? "window " + (windowNames.size() + 1) : "window \"" + name + "\"");
        }
        if (!record.hasRemaining()) {
            return new Event(rank, kind, time, thread, site, scope, peer, offset, 0, 0, 0);
        }
        long length = record.getLong();
        long stride = record.hasRemaining() ? record.getLong() : length;
        long repeats = record.hasRemaining() ? record.getLong() : 1;
        return new Event(rank, kind, time, thread, site, scope, peer, offset, length, stride, repeats);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
