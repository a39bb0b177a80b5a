package dev.oriel.ipc.journal;

import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The accesses of one mode that one process has made to one part. They complete in the order of their issue, so
 * whatever races with one also races with a later one of the same footprint, and only the last of each is kept.
 */
final class History {
    /** An earlier access that meets a new one, and is not known to come before it. */
    record Conflict(Access earlier, Footprint bytes, boolean certain) {}

    private static final int LEAST_SIZE_TO_PRUNE = 1024;

    final Actor actor;
    final Access.Mode mode;

    private final NavigableMap<Footprint, Access> accesses = new TreeMap<>();
    private long sizeClasses;
    private Access latest;
    private int sizeToPrune = LEAST_SIZE_TO_PRUNE;

    History(Actor actor, Access first) {
        this.actor = actor;
        mode = first.mode();
        latest = first;
    }

    void add(Access access) {
        accesses.put(access.footprint(), access);
        sizeClasses |= 1L << access.footprint().sizeClass();
        latest = access;
    }

    /** Returns a conflict with another process's access, a certain one if there is any. */
    @Nullable
    Conflict conflictWith(Access access, Clock clock) {
        long known = clock.known[actor.index];
        if (latest.completed() <= known || !mode.conflictsWith(access.mode())) {
            return null;
        }
        boolean optimistic = mode == Access.Mode.OPTIMISTIC_READ || access.mode() == Access.Mode.OPTIMISTIC_READ;
        long hinted = optimistic ? Long.MAX_VALUE : clock.hinted[actor.index];
        Footprint wanted = access.footprint();
        Conflict doubtful = null;
        for (long classes = sizeClasses; classes != 0; classes &= classes - 1) {
            long span = Long.lowestOneBit(classes);
            Footprint from = Footprint.block(wanted.start() - span, span);
            for (Access earlier : accesses.tailMap(from, true).values()) {
                Footprint footprint = earlier.footprint();
                if (footprint.start() >= wanted.end() || footprint.sizeClass() != from.sizeClass()) {
                    break;
                }
                Footprint bytes = earlier.completed() <= known ? null : footprint.firstOverlap(wanted);
                if (bytes != null) {
                    doubtful = new Conflict(earlier, bytes, earlier.issued() > hinted);
                    if (doubtful.certain() || latest.issued() <= hinted) {
                        return doubtful;
                    }
                }
            }
        }
        return doubtful;
    }

    int size() {
        return accesses.size();
    }

    /** Returns whether it has doubled since it was pruned, which keeps the cost of pruning linear. */
    boolean isDueForPruning() {
        return accesses.size() >= sizeToPrune;
    }

    /** Forgets the accesses that no process can race with any more. */
    void prune(Iterable<Actor> actors) {
        long known = Long.MAX_VALUE;
        long settled = Long.MAX_VALUE;
        for (Actor other : actors) {
            if (other.index != actor.index && other.queuesLeft > 0) {
                long hinted = other.clock.hinted[actor.index];
                known = Math.min(known, Math.max(hinted, other.clock.known[actor.index]));
                settled = Math.min(settled, hinted);
            }
        }
        long completedBy = known;
        long issuedBy = mode == Access.Mode.OPTIMISTIC_READ ? Long.MAX_VALUE : settled;
        accesses.values().removeIf(access -> access.completed() <= completedBy || access.issued() <= issuedBy);
        sizeToPrune = Math.max(LEAST_SIZE_TO_PRUNE, 2 * accesses.size());
    }

    void clear() {
        accesses.clear();
        sizeToPrune = LEAST_SIZE_TO_PRUNE;
    }
}
