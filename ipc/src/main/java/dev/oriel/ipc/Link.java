package dev.oriel.ipc;

import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Failures;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.Wait;
import java.util.stream.IntStream;

/**
 * What a {@link Sender} or a {@link Receiver} knows of the other end, in a channel or in a session. Peers are numbered
 * from 0. {@link #toString} names the channel or the session, for messages.
 */
abstract class Link implements Attachment.Awaited {
    final Attachment attachment;
    /** The address of the bell on which the receiving end sleeps. */
    final long messageBell;

    Link(Attachment attachment, long messageBell) {
        this.attachment = attachment;
        this.messageBell = messageBell;
    }

    int peers() {
        return 1;
    }

    abstract int rank(int peer);

    /** Returns whether the peer has its end open. */
    abstract boolean isPresent(int peer);

    /**
     * Returns 0 while the peer is present or has never come. Otherwise returns a number that identifies this particular
     * death or close. The number is negative if even a non-blocking poll must report it, as for a death.
     */
    abstract long departure(int peer);

    /** Returns whether the name has been taken away. */
    abstract boolean isRemoved();

    /** Returns whether a peer that has gone can never be back. */
    boolean isFinal() {
        return isRemoved();
    }

    /** Returns whether the peer's ring has memory behind it, and a place at which this end starts. */
    boolean canRead(int peer) {
        return true;
    }

    /** Returns a number that changes when one of several peers opens its end. */
    long arrivals() {
        return 0;
    }

    /** Precedes a commit, and throws if nobody will ever read it. */
    void checkCommit() {}

    /** Follows a commit, before the receiver's bell is rung. */
    void committed() {}

    /** Follows an attempt to send that found the ring full. Returns whether there is room now. */
    boolean makeRoom() {
        return false;
    }

    RankFailedException gone(int peer, long departure) {
        return departure > 0 && isRemoved()
                ? failures().shutOut(Group.of(rank(peer)), toString())
                : failures().otherEndGone(rank(peer), departure < 0, toString());
    }

    RankFailedException allGone() {
        Group ranks = Group.of(IntStream.range(0, peers()).map(this::rank).toArray());
        return isRemoved() ? failures().shutOut(ranks, toString()) : failures().sendersGone(ranks, toString());
    }

    final Failures failures() {
        return attachment.job().failures();
    }

    @Override
    public void showIn(Wait wait) {
        for (int peer = 0; peer < peers(); peer++) {
            wait.blockedBy(rank(peer));
        }
    }
}
