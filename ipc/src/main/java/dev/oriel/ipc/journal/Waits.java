package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Pairs the event with which a thread starts to wait with its next one. */
final class Waits {
    static final List<String> KINDS = List.of("fence", "collective", "start", "await", "lock", "signal");

    private static final TraceEvent.Cause[] CAUSES = TraceEvent.Cause.values();
    /** After any other, the wait has ended by an exception, and nobody knows when. */
    private static final Set<TraceEvent> ENDINGS = EnumSet.of(
            TraceEvent.PASSED,
            TraceEvent.START,
            TraceEvent.AWAIT,
            TraceEvent.LOCK_SHARED,
            TraceEvent.LOCK_EXCLUSIVE,
            TraceEvent.ATOMIC_READ,
            TraceEvent.GAVE_UP,
            TraceEvent.FAILURE);

    private record Waiter(int rank, int thread) {}

    private final Map<Waiter, Event> open = new LinkedHashMap<>();

    /** Returns the start of the wait that an event ends, if it ends one. */
    @Nullable
    Event accept(Event event) {
        Waiter waiter = new Waiter(event.rank().index(), event.thread());
        Event start = switch (event.kind()) {
            case FENCE, COLLECTIVE, REPAIR, WAIT -> open.put(waiter, event);
            default -> open.remove(waiter);
        };
        return ENDINGS.contains(event.kind()) ? start : null;
    }

    /** Returns the starts of the waits that a rank never came out of. */
    List<Event> unfinished(Rank rank) {
        return open.values().stream().filter(start -> start.rank().equals(rank)).toList();
    }

    /** Returns one of {@link #KINDS}. */
    static String kindOf(Event start) {
        return switch (start.kind()) {
            case FENCE -> "fence";
            case WAIT -> CAUSES[(int) start.offset()].name().toLowerCase(Locale.ROOT);
            default -> "collective";
        };
    }
}
