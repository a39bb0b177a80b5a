package dev.oriel.ipc;

import dev.oriel.RankFailedException;

/**
 * Remembers which <i>departures</i> (deaths and closes of its peers) a sender or receiver has reported. Each is
 * reported only once, so that the next call can wait for the peer to restart.
 */
final class Departures {
    private final Link link;
    private final long[] reported;
    /** The last peer that was found not to have gone. Asking it first mostly spares asking the rest. */
    private int witness;

    Departures(Link link) {
        this.link = link;
        reported = new long[link.peers()];
    }

    /** Returns a peer's {@linkplain Link#departure departure}, or 0 if it has been reported. */
    long unreported(int peer) {
        long departure = link.departure(peer);
        return departure == reported[peer] ? 0 : departure;
    }

    /** As {@link #unreported}, for a call that would otherwise wait for the peer to come back. */
    long hopeless(int peer) {
        return link.isFinal() ? link.departure(peer) : unreported(peer);
    }

    static boolean isDeath(long departure) {
        return departure < 0;
    }

    /** Returns whether all peers are gone, and either none can come back or one's clean close is still unreported. */
    boolean isDeserted() {
        boolean news = link.isFinal();
        for (int left = reported.length; left > 0; left--) {
            long departure = link.departure(witness);
            if (departure == 0) {
                return false;
            }
            news |= departure != reported[witness] && !isDeath(departure);
            witness = (witness + 1) % reported.length;
        }
        return news;
    }

    RankFailedException report(int peer, long departure) {
        reported[peer] = departure;
        return link.gone(peer, departure);
    }

    /** Reports, with one exception, all peers that have closed cleanly. */
    RankFailedException reportDesertion() {
        for (int peer = 0; peer < reported.length; peer++) {
            long departure = unreported(peer);
            if (departure != 0 && !isDeath(departure)) {
                reported[peer] = departure;
            }
        }
        return link.allGone();
    }
}
