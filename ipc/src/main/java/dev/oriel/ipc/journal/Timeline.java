package dev.oriel.ipc.journal;

import com.google.gson.stream.JsonWriter;
import dev.oriel.internal.trace.TraceEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes the JSON Trace Event Format. A rank is a process there, and its waits are slices on its threads. Epochs
 * overlap freely and belong to no thread, so they are asynchronous slices of the process.
 */
final class Timeline implements Analysis {
    private static final String FENCE = "fence epoch";
    private static final String ACCESS = "access epoch";
    private static final String EXPOSURE = "exposure epoch";
    private static final String LOCK = "lock";

    private record Key(int rank, long window, String kind, int target, long offset) {
        Key(Event event, String kind) {
            this(event.rank().index(), event.scope(), kind, -1, -1);
        }

        static Key ofLock(Event event, long offset) {
            return new Key(event.rank().index(), event.scope(), LOCK, event.peer(), offset);
        }
    }

    private interface Fields {
        void write() throws IOException;
    }

    private static final class Epoch {
        final Event start;
        long accesses;
        long bytes;

        Epoch(Event start) {
            this.start = start;
        }
    }

    private final Journal journal;
    private final JsonWriter json;
    private final Waits waits = new Waits();
    private final Map<Key, Epoch> epochs = new LinkedHashMap<>();
    private final List<Event> unfinishedWaits = new ArrayList<>();
    private long origin;
    private long slices;

    Timeline(Journal journal, Writer out) throws IOException {
        this.journal = journal;
        json = new JsonWriter(out);
        json.beginObject()
                .name("displayTimeUnit")
                .value("ns")
                .name("traceEvents")
                .beginArray();
    }

    @Override
    public void begin(Rank rank) {
        origin = slices == 0 ? journal.now() : origin;
        String name = rank + " of " + rank.job().name();
        emit(
                "M",
                "process_name",
                rank,
                () -> arguments().name("name").value(name).endObject());
    }

    @Override
    public void accept(Event event) {
        Event start = waits.accept(event);
        if (start != null) {
            emitWait(start, "wait: ");
            if (start.kind() == TraceEvent.FENCE && event.kind() == TraceEvent.PASSED) {
                open(new Key(event, FENCE), event);
            }
        }
        switch (event.kind()) {
            case FENCE -> close(new Key(event, FENCE));
            case START -> open(new Key(event, ACCESS), event);
            case COMPLETE -> close(new Key(event, ACCESS));
            case POST -> open(new Key(event, EXPOSURE), event);
            case AWAIT -> close(new Key(event, EXPOSURE));
            case LOCK_SHARED, LOCK_EXCLUSIVE -> open(Key.ofLock(event, event.offset()), event);
            case UNLOCK -> close(Key.ofLock(event, event.offset()));
            case CLOSE -> closeAll(event.rank(), List.of(event.scope()));
            default -> count(event);
        }
    }

    private void count(Event event) {
        if (!event.isAccess()) {
            return;
        }
        for (Key key : List.of(Key.ofLock(event, -1), new Key(event, ACCESS), new Key(event, FENCE))) {
            Epoch epoch = epochs.get(key);
            if (epoch != null) {
                epoch.accesses++;
                epoch.bytes += event.bytes();
                return;
            }
        }
    }

    @Override
    public void end(Rank rank, boolean left) {
        closeAll(rank, epochs.keySet().stream().map(Key::window).toList());
        if (!left) {
            unfinishedWaits.addAll(waits.unfinished(rank));
        }
    }

    void finish() throws IOException {
        unfinishedWaits.forEach(start -> emitWait(start, "unfinished wait: "));
        json.endArray().endObject().flush();
    }

    private void open(Key key, Event start) {
        epochs.putIfAbsent(key, new Epoch(start));
    }

    private void closeAll(Rank rank, List<Long> windows) {
        List.copyOf(epochs.keySet()).stream()
                .filter(key -> key.rank() == rank.index() && windows.contains(key.window()))
                .forEach(this::close);
    }

    private void close(Key key) {
        Epoch epoch = epochs.remove(key);
        if (epoch == null) {
            return;
        }
        Event start = epoch.start;
        String mode = start.kind() == TraceEvent.LOCK_SHARED ? "shared" : "exclusive";
        String kind = key.kind().equals(LOCK) ? mode + " lock on rank " + key.target() : key.kind();
        String name = kind + ", " + journal.windowName(key.window());
        long id = slices;
        emit("b", name, start.rank(), () -> {
            writeEdge(id, start.time());
            arguments().name("accesses").value(epoch.accesses).name("bytes").value(epoch.bytes);
            json.name("site").value(start.site()).endObject();
        });
        emit("e", name, start.rank(), () -> writeEdge(id, journal.now()));
    }

    private void writeEdge(long id, long time) throws IOException {
        json.name("cat").value("epoch").name("ts").value(micros(time - origin));
        json.name("id2")
                .beginObject()
                .name("local")
                .value("0x" + Long.toHexString(id))
                .endObject();
    }

    private void emitWait(Event start, String prefix) {
        emit("X", prefix + Waits.kindOf(start), start.rank(), () -> {
            json.name("cat").value("wait").name("tid").value(start.thread());
            json.name("ts").value(micros(start.time() - origin));
            json.name("dur").value(micros(journal.now() - start.time()));
            arguments().name("site").value(start.site()).endObject();
        });
    }

    private JsonWriter arguments() throws IOException {
        return json.name("args").beginObject();
    }

    private void emit(String phase, String name, Rank rank, Fields rest) {
        slices++;
        try {
            json.beginObject().name("ph").value(phase).name("name").value(name);
            json.name("pid").value(rank.index() + 1L);
            rest.write();
            json.endObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static BigDecimal micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3);
    }
}
