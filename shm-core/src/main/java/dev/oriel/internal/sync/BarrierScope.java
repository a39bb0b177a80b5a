package dev.oriel.internal.sync;

import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.wait.WaitScope;
import dev.oriel.internal.wait.Waiters;
import java.util.BitSet;

/** The ranks that take part in a barrier, either of a communicator or of one of its windows. */
public interface BarrierScope extends WaitScope {
    Membership members();

    /** Returns what has become of a member, as a partner in collective calls here. */
    Fate fate(int member);

    /** Returns what they meet in, for messages. */
    String noun();

    /** Describes a call that waits in vain for some members. */
    default RankFailedException cannotFinish(WaitKind kind, BitSet awaited) {
        return job().failures().cannotFinish(kind, awaited, members().size(), this::fate, noun());
    }

    default Job job() {
        return members().job();
    }

    @Override
    default Waiters waiters() {
        return job().waiters();
    }

    @Override
    default int jobRank(int rank) {
        return members().jobRank(rank);
    }
}
