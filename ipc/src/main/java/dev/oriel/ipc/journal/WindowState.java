package dev.oriel.ipc.journal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the race check remembers of one window. */
final class WindowState {
    /** What one rank's posts, or its completes, have released to another. */
    record Handshake(int from, int to, boolean post) {}

    /** Where a lock is. */
    record Place(int target, long offset) {}

    /** How a process holds a lock. It counts as exclusive if any of its overlapping holds was exclusive. */
    record Hold(int count, boolean exclusive) {
        Hold plus(Hold other) {
            return new Hold(count + other.count, exclusive || other.exclusive);
        }
    }

    /** A lock, and what its holders have released. */
    static final class Lock {
        final Clock byWriters;
        final Clock byAll;
        /** A lock of threads can be held many times over by one process. */
        final Map<Actor, Hold> holders = new HashMap<>();

        Lock(int processes) {
            byWriters = new Clock(processes);
            byAll = new Clock(processes);
        }
    }

    final Map<Handshake, Clock> handshakes = new HashMap<>();
    final Map<Place, Lock> locks = new HashMap<>();
    /** Those that have its memory as a segment, and so can raise and read flags in it unseen. */
    final Set<Actor> direct = new HashSet<>();

    /** Whether an atomic has written to it, which one that gets a segment later can still see. */
    boolean flagged;

    boolean byName;
    int openers;

    private final Map<Integer, List<History>> parts = new HashMap<>();

    List<History> histories(int target) {
        return parts.computeIfAbsent(target, _ -> new ArrayList<>());
    }

    int rememberedAccesses() {
        return parts.values().stream()
                .flatMap(List::stream)
                .mapToInt(History::size)
                .sum();
    }
}
