package dev.oriel.ipc;

import dev.oriel.internal.spi.ChannelWindow;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The {@link Link} of a {@link Channel}. Its peers are fixed ranks, each present while it has the window open. */
final class ChannelLink extends Link {
    private final Channel channel;
    private final ChannelWindow window;
    private final int[] ranks;
    private final IntPredicate readable;
    private final @Nullable Subscribers subscribers;
    private final long arrivals;

    /**
     * Counts this end's arrival.
     *
     * @param readable tells by a peer's rank whether its ring can be read
     * @param subscribers for the sender of a fan-out, those of the peers for whom it waits
     */
    ChannelLink(
            Channel channel,
            ChannelWindow window,
            int[] ranks,
            IntPredicate readable,
            @Nullable Subscribers subscribers) {
        super(window.attachment(), window.attachment().memory().address() + ChannelLayout.MESSAGE_BELL_OFFSET);
        this.channel = channel;
        this.window = window;
        this.ranks = ranks;
        this.readable = readable;
        this.subscribers = subscribers;
        arrivals = attachment.memory().address() + ChannelLayout.ARRIVALS_OFFSET;
        Memory.getAndAddLong(arrivals, 1); // acquired in arrivals and in Subscribers.admit
    }

    @Override
    int peers() {
        return ranks.length;
    }

    @Override
    int rank(int peer) {
        return ranks[peer];
    }

    @Override
    boolean isPresent(int peer) {
        return window.isPresent(ranks[peer]);
    }

    /** The sender of a fan-out goes on without those who have gone. */
    @Override
    long departure(int peer) {
        return subscribers == null ? window.departure(ranks[peer]) : 0;
    }

    @Override
    boolean isRemoved() {
        return window.isRemoved();
    }

    @Override
    boolean canRead(int peer) {
        return readable.test(ranks[peer]);
    }

    @Override
    long arrivals() {
        return Memory.getLongVolatile(arrivals);
    }

    @Override
    public void showIn(Wait wait) {
        if (subscribers == null) {
            super.showIn(wait);
        } else {
            subscribers.showIn(wait);
        }
    }

    @Override
    public String toString() {
        return channel.toString();
    }
}
