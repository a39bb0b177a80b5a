package dev.oriel.ipc;

import dev.oriel.internal.job.Job;

/**
 * A receiver's rings, one for each sender. Only the <i>active</i> ones are polled: those whose sender is present, has
 * left unread messages, or has died without that being reported yet. The others are checked again when a sender opens
 * its end, or a rank leaves or dies.
 */
final class Inbox {
    private final Link link;
    private final Job job;
    private final Departures departures;
    private final Ring.Reader[] rings;
    private final boolean[] isActive;
    private final int[] active;
    private int activeCount;
    /** The place among the active ones whose turn is next, so that a busy sender cannot starve the others. */
    private int turn;

    private long changesSeen = -1;
    private int patrolled;

    Inbox(Link link, Departures departures, Ring.Reader[] rings) {
        this.link = link;
        this.departures = departures;
        this.rings = rings;
        job = link.attachment.job();
        isActive = new boolean[rings.length];
        active = new int[rings.length];
    }

    /** Takes in those that have become active, and returns how many are. */
    int refresh() {
        if (activeCount < rings.length) {
            long changes = link.arrivals() + Integer.toUnsignedLong(job.peerChanges());
            if (changes != changesSeen) {
                changesSeen = changes;
                for (int sender = 0; sender < rings.length; sender++) {
                    examine(sender);
                }
            } else if (activeCount == 0) { // so a lone sender's death is seen the moment that it is marked
                patrolled = patrolled + 1 == rings.length ? 0 : patrolled + 1;
                examine(patrolled);
            }
        }
        return activeCount;
    }

    private void examine(int sender) {
        if (!isActive[sender] && isDue(sender)) {
            isActive[sender] = true;
            active[activeCount++] = sender;
        }
    }

    /** The ring comes last: its sender may have committed just before it went. */
    private boolean isDue(int sender) {
        return link.isPresent(sender) || Departures.isDeath(departures.unreported(sender)) || !isDrained(sender);
    }

    /** Returns the active sender whose turn it is. */
    int next() {
        turn = turn >= activeCount ? 0 : turn;
        return active[turn++];
    }

    /** Gives the next turn to the sender that has just had one. */
    void repeatTurn() {
        turn--;
    }

    /**
     * Follows a turn in which the sender's ring was empty. Returns its unreported death if nothing is left of its
     * messages, and otherwise 0.
     */
    long settle(int sender) {
        if (link.isPresent(sender)) {
            return 0;
        }
        long departure = departures.unreported(sender);
        if (!isDrained(sender)) {
            return 0;
        } else if (Departures.isDeath(departure)) {
            return departure;
        }
        isActive[sender] = false;
        turn--;
        System.arraycopy(active, turn + 1, active, turn, --activeCount - turn);
        return 0;
    }

    /** Returns whether there is one ring, which can be read with no look at its sender. */
    boolean isOneRing() {
        return rings.length == 1 && rings[0].hasResumed();
    }

    Ring.Reader ring(int sender) {
        return rings[sender];
    }

    /** Returns whether the sender's ring can be read, and readies it if that is new. */
    boolean isReadable(int sender) {
        Ring.Reader ring = rings[sender];
        if (!ring.hasResumed() && link.canRead(sender)) {
            ring.resume();
        }
        return ring.hasResumed();
    }

    private boolean isDrained(int sender) {
        boolean drained = !isReadable(sender) || rings[sender].isDrained();
        link.attachment.lifetime().checkOpen(); // a closed ring looks empty
        return drained;
    }

    boolean hasRecords() {
        for (int i = refresh() - 1; i >= 0; i--) {
            if (!isDrained(active[i])) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether a poll would deliver a message or report a death. */
    boolean hasNews() {
        boolean news = hasRecords();
        for (int i = 0; i < activeCount && !news; i++) {
            news = Departures.isDeath(departures.unreported(active[i]));
        }
        return news;
    }
}
