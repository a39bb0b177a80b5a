package dev.oriel.ipc.journal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A process, as the race check sees it. The JVM can synchronise its threads and its ranks in ways that the journal does
 * not record, so everything that the process does counts as one sequence.
 */
final class Actor {
    /** The puts and accumulates to one part that one call will complete. */
    static final class Batch {
        long completed = Long.MAX_VALUE;
    }

    /** Threads in some state. One may end in it, so past a limit all count as in it for good. */
    static final class Threads {
        private static final int LIMIT = 4096;

        private final Set<Integer> ids = new HashSet<>();

        void set(int thread, boolean member) {
            if (ids.size() == LIMIT) {
                return;
            }
            if (member) {
                ids.add(thread);
            } else if (!ids.isEmpty()) {
                ids.remove(thread);
            }
        }

        boolean contains(int thread) {
            return ids.size() == LIMIT || ids.contains(thread);
        }

        boolean isEmpty() {
            return ids.isEmpty();
        }
    }

    final int index;
    final Clock clock;
    /** Those whose last event was a read that is recorded before it is made, and so may see later writes. */
    final Threads listening = new Threads();
    /** Those whose gets may be checked afterwards and thrown away, as under a sequence lock. */
    final Threads optimistic = new Threads();
    /** Those whose last event was the start of a wait. */
    final Threads waiting = new Threads();
    /** The windows that the listening threads have read. */
    final Set<WindowState> listenedTo = new HashSet<>();

    /** Its queues that have not ended, or not yet begun. */
    int queuesLeft;

    private final Map<WindowState, Map<Integer, Batch>> incomplete = new HashMap<>();

    Actor(int index, int processes) {
        this.index = index;
        clock = new Clock(processes);
    }

    /** Returns the number of its latest event. */
    long now() {
        return clock.known[index];
    }

    void tick() {
        clock.known[index]++;
    }

    Batch batch(WindowState window, int target) {
        return incomplete.computeIfAbsent(window, _ -> new HashMap<>()).computeIfAbsent(target, _ -> new Batch());
    }

    /** Completes its operations on a target, or on all if that is negative. */
    void complete(WindowState window, int target) {
        Map<Integer, Batch> batches = target < 0 ? incomplete.remove(window) : incomplete.get(window);
        if (batches == null) {
            return;
        }
        if (target < 0) {
            batches.values().forEach(batch -> batch.completed = now());
        } else if (batches.containsKey(target)) {
            batches.remove(target).completed = now();
        }
    }

    void completeAll() {
        Set.copyOf(incomplete.keySet()).forEach(window -> complete(window, -1));
    }
}
