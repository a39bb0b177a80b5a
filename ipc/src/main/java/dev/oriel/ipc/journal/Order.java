package dev.oriel.ipc.journal;

import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.ipc.journal.WindowState.Handshake;
import dev.oriel.ipc.journal.WindowState.Hold;
import dev.oriel.ipc.journal.WindowState.Lock;
import dev.oriel.ipc.journal.WindowState.Place;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rebuilds what happened before what, from events in the order of time.
 *
 * <p>Barriers, handshakes and locks are followed exactly: a release adds the process's clock to the object's, and an
 * acquire adds the object's to the process's. A rank can be at most one round or one handshake ahead of another, so two
 * clocks do for a barrier and one for a handshake.
 *
 * <p>Atomics, signals, messages and departures give order only by the values that were seen, which the journal does not
 * have. So the check assumes as much order as possible: each such write publishes (<i>tells</i>) everything before it,
 * and each such read sees (<i>hears</i>) everything published so far. This order is tracked separately. A conflict that
 * only it orders is reported as not judged, and neither as a race nor as safe.
 */
final class Order {
    private record Round(Rank.Job job, long scope, long parity) {}

    private record Seat(Rank.Job job, int rank) {}

    private final List<Actor> actors;
    private final boolean ranksMissing;
    private final Clock told;
    private final Map<Round, Clock> rounds = new HashMap<>();
    private final Map<Seat, Actor> lastSeated = new HashMap<>();

    /** If ranks are missing from the journal, any release may have reached any acquire by way of them. */
    Order(List<Actor> actors, boolean ranksMissing) {
        this.actors = actors;
        this.ranksMissing = ranksMissing;
        told = newClock();
    }

    /** A rank starts only when its predecessor is wholly gone. */
    void begin(Rank rank, Actor actor) {
        Actor predecessor = lastSeated.put(new Seat(rank.job(), rank.number()), actor);
        if (predecessor != null) {
            actor.clock.join(predecessor.clock);
        }
        hear(actor);
    }

    /** Anyone may learn of a death, in ways that leave no record. */
    void end(Actor actor, boolean left) {
        actor.tick();
        actor.completeAll();
        tell(actor);
        if (!left) {
            actors.forEach(other -> other.clock.joinAsHint(actor.clock));
        }
    }

    /** Brings the process up to an event, of any kind. */
    void advance(Actor actor, Event event) {
        actor.tick();
        if (!actor.listening.isEmpty()) {
            actor.listenedTo.forEach(window -> window.direct.forEach(this::tell));
            hear(actor);
            actor.listening.set(event.thread(), false);
            if (actor.listening.isEmpty()) {
                actor.listenedTo.clear();
            }
        }
    }

    /** Follows an event that belongs to no window. */
    void follow(Actor actor, Event event) {
        switch (event.kind()) {
            case COLLECTIVE -> release(actor, round(event));
            case REPAIR -> {
                actor.completeAll();
                release(actor, round(event));
            }
            case PASSED -> acquire(actor, round(event));
            case MESSAGE -> {
                tell(actor);
                hear(actor);
            }
            default -> hear(actor);
        }
    }

    void follow(Actor actor, Event event, WindowState window) {
        int self = event.rank().number();
        int peer = event.peer();
        switch (event.kind()) {
            case FENCE -> {
                actor.complete(window, -1);
                release(actor, round(event));
            }
            case POST -> release(actor, handshake(window, self, peer, true));
            case START -> acquire(actor, handshake(window, peer, self, true));
            case COMPLETE -> {
                actor.complete(window, -1);
                release(actor, handshake(window, self, peer, false));
            }
            case AWAIT -> acquire(actor, handshake(window, peer, self, false));
            case LOCK_SHARED, LOCK_EXCLUSIVE ->
                lock(actor, lockOf(window, event), event.kind() == TraceEvent.LOCK_EXCLUSIVE);
            case UNLOCK -> {
                if (event.offset() < 0) {
                    actor.complete(window, peer);
                } else { // a lock of threads may guard anything
                    actor.completeAll();
                }
                unlock(actor, lockOf(window, event));
            }
            case FLUSH, SIGNALLED_PUT -> actor.complete(window, peer);
            default -> guess(actor, event, window);
        }
    }

    private void guess(Actor actor, Event event, WindowState window) {
        switch (event.kind()) {
            case OPEN -> {
                if (window.byName) {
                    hear(actor);
                }
            }
            case DIRECT, ATTACH -> {
                if (window.flagged) {
                    hear(actor);
                }
            }
            case CLOSE -> {
                actor.complete(window, -1);
                tell(actor);
            }
            case ACCUMULATE -> tell(actor);
            case ATOMIC_WRITE -> write(actor, window);
            case ATOMIC_READ -> read(actor, event, window);
            case ATOMIC_UPDATE, SYNC, MESSAGE -> {
                write(actor, window);
                read(actor, event, window);
            }
            default -> {}
        }
    }

    private void write(Actor actor, WindowState window) {
        tell(actor);
        window.flagged = true;
        window.direct.forEach(this::hear);
    }

    private void read(Actor actor, Event event, WindowState window) {
        hear(actor);
        actor.listening.set(event.thread(), true);
        actor.listenedTo.add(window);
    }

    private void lock(Actor actor, Lock lock, boolean exclusive) {
        Map.copyOf(lock.holders).forEach((holder, hold) -> {
            // The lock was granted, so a conflicting holder must have died, closed the window or downgraded.
            if (holder.index != actor.index && (exclusive || hold.exclusive())) {
                lock.byWriters.join(holder.clock);
                lock.byAll.join(holder.clock);
                lock.holders.remove(holder);
            }
        });
        lock.holders.merge(actor, new Hold(1, exclusive), Hold::plus);
        acquire(actor, exclusive ? lock.byAll : lock.byWriters);
    }

    private void unlock(Actor actor, Lock lock) {
        release(actor, lock.byAll);
        Hold hold = lock.holders.remove(actor);
        if (hold != null && hold.exclusive()) {
            lock.byWriters.join(actor.clock);
        }
        if (hold != null && hold.count() > 1) {
            lock.holders.put(actor, new Hold(hold.count() - 1, hold.exclusive()));
        }
    }

    private void release(Actor actor, Clock object) {
        object.join(actor.clock);
        if (ranksMissing) {
            tell(actor);
        }
    }

    private void acquire(Actor actor, Clock object) {
        actor.clock.join(object);
        if (ranksMissing) {
            hear(actor);
        }
    }

    private void tell(Actor actor) {
        told.joinAsHint(actor.clock);
    }

    private void hear(Actor actor) {
        actor.clock.joinAsHint(told);
    }

    private Clock round(Event event) {
        return rounds.computeIfAbsent(
                new Round(event.rank().job(), event.scope(), event.offset() & 1), _ -> newClock());
    }

    private Clock handshake(WindowState window, int from, int to, boolean post) {
        return window.handshakes.computeIfAbsent(new Handshake(from, to, post), _ -> newClock());
    }

    private Lock lockOf(WindowState window, Event event) {
        return window.locks.computeIfAbsent(new Place(event.peer(), event.offset()), _ -> new Lock(actors.size()));
    }

    private Clock newClock() {
        return new Clock(actors.size());
    }
}
