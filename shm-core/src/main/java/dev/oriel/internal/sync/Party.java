package dev.oriel.internal.sync;

import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.WaitScope;

/** The ranks of a communicator as they meet in it, or in one of its windows. */
public interface Party extends WaitScope {
    Membership members();

    /** Returns whether the rank has closed what they meet in. */
    boolean hasClosed(int rank);

    /** Returns what they meet in, for messages. */
    String noun();

    /** Returns whether the rank will never make the call that is waited for. */
    default boolean willNotCome(int rank) {
        return members().hasFailed(rank) || hasClosed(rank);
    }

    @Override
    default Job job() {
        return members().job();
    }

    @Override
    default int jobRank(int rank) {
        return members().jobRank(rank);
    }
}
