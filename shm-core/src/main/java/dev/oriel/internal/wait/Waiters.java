package dev.oriel.internal.wait;

import dev.oriel.internal.sys.Memory;
import org.jspecify.annotations.Nullable;

/** The waiting threads of one rank: their wait policy, their {@link WaitRecord}s, and the list of those asleep. */
public final class Waiters {
    final Backoff backoff;
    final long records;
    private final long crowded;

    /** The sleepers, linked through their own fields so that falling asleep allocates nothing. */
    private @Nullable Wait first;

    /**
     * Takes the addresses of the rank's {@link WaitRecord}s, and of an {@code int} that is not 0 while the ranks
     * outnumber their CPUs.
     */
    public Waiters(Backoff backoff, long records, long crowded) {
        this.backoff = backoff;
        this.records = records;
        this.crowded = crowded;
    }

    /** Returns how many busy pauses a wait begins with. */
    public long spins() {
        return isCrowded() ? backoff.crowdedSpins() : backoff.spins();
    }

    boolean isCrowded() {
        return Memory.getInt(crowded) != 0;
    }

    /**
     * Adds a sleeper. It is added before it last checks its peers, so it either sees a death or close, or is woken for
     * it.
     */
    synchronized void add(Wait sleeper) {
        sleeper.previous = null;
        sleeper.next = first;
        if (first != null) {
            first.previous = sleeper;
        }
        first = sleeper;
    }

    synchronized void remove(Wait sleeper) {
        if (sleeper.previous != null) {
            sleeper.previous.next = sleeper.next;
        } else {
            first = sleeper.next;
        }
        if (sleeper.next != null) {
            sleeper.next.previous = sleeper.previous;
        }
        sleeper.previous = null;
        sleeper.next = null;
    }

    /** Has every sleeper look at its peers now. A listed sleeper is inside a call, so its bell is mapped. */
    public synchronized void alertAll() {
        for (Wait sleeper = first; sleeper != null; sleeper = sleeper.next) {
            sleeper.alert();
        }
    }

    /** Has those who sleep on one window or communicator look at it now. */
    public synchronized void alert(WaitScope scope) {
        for (Wait sleeper = first; sleeper != null; sleeper = sleeper.next) {
            if (sleeper.isOn(scope)) {
                sleeper.alert();
            }
        }
    }
}
