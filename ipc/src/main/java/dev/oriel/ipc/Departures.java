package dev.oriel.ipc;

import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.internal.spi.ChannelWindow;

/** Remembers which departures of its peers one end has reported, so that a second call can wait for a restart. */
final class Departures {
    private final Channel channel;
    private final ChannelWindow window;
    private final int[] ranks;
    private final long[] reported;

    Departures(Channel channel, ChannelWindow window, int[] ranks) {
        this.channel = channel;
        this.window = window;
        this.ranks = ranks;
        reported = new long[ranks.length];
    }

    /** Returns a peer's {@linkplain ChannelWindow#departure departure}, or 0 if that is no news. */
    long unreported(int peer) {
        long departure = window.departure(ranks[peer]);
        return departure == reported[peer] ? 0 : departure;
    }

    static boolean isDeath(long departure) {
        return departure < 0;
    }

    /** Returns whether all peers are gone, and it is news that one of them has left in good order. */
    boolean isNewlyDeserted() {
        boolean news = false;
        for (int peer = 0; peer < ranks.length; peer++) {
            long departure = window.departure(ranks[peer]);
            if (departure == 0) {
                return false;
            }
            news |= departure != reported[peer] && !isDeath(departure);
        }
        return news;
    }

    RankFailedException report(int peer, long departure) {
        reported[peer] = departure;
        return window.otherEndGone(ranks[peer], isDeath(departure), channel.toString());
    }

    /** Reports at once all peers that have left in good order. */
    RankFailedException reportDesertion() {
        for (int peer = 0; peer < ranks.length; peer++) {
            long departure = unreported(peer);
            if (departure != 0 && !isDeath(departure)) {
                reported[peer] = departure;
            }
        }
        return window.sendersGone(Group.of(ranks), channel.toString());
    }
}
