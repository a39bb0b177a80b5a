package dev.oriel.internal.job;

import dev.oriel.Group;
import dev.oriel.LockAbandonedException;
import dev.oriel.RankFailedException;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.WaitKind;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Builds every {@link RankFailedException} with its message, and records that this rank has seen another one fail.
 * Ranks are numbered as in the communicator of the call.
 */
public final class Failures {
    private static volatile @Nullable Runnable listener;

    private final Job job;

    Failures(Job job) {
        this.job = job;
    }

    /** Sets what this process does whenever one of its calls is about to blame a peer. */
    public static void setListener(Runnable action) {
        listener = action;
    }

    /**
     * Describes a collective call, a fence or a PSCW epoch that cannot end.
     *
     * @param awaited the members that it waits for in vain
     * @param fates the fate of any of the {@code size} members, in the window or communicator that the noun names
     */
    public RankFailedException cannotFinish(
            WaitKind kind, BitSet awaited, int size, IntFunction<Fate> fates, String noun) {
        Fate[] all = new Fate[size];
        BitSet causes = new BitSet();
        for (int member = 0; member < size; member++) {
            all[member] = fates.apply(member);
            causes.set(member, !all[member].mayCall() && !all[member].isConsequence());
        }
        if (causes.intersects(awaited)) {
            causes.and(awaited);
        }
        BitSet blamed = causes.isEmpty() ? awaited : causes;
        StringJoiner reasons = new StringJoiner("; ", "Cannot finish " + kind.words() + ": ", "");
        for (int member = blamed.nextSetBit(0); member >= 0; member = blamed.nextSetBit(member + 1)) {
            Fate fate = all[member].mayCall() ? Fate.OUT_OF_STEP : all[member]; // it has come back meanwhile
            reasons.add("rank " + member + " " + fate.describe(noun));
        }
        return blame(Membership.groupOf(blamed), reasons.toString());
    }

    RankFailedException needsRestore(int rank) {
        return blame(
                Group.of(rank),
                "Rank " + rank + " has been restarted, or has an unfinished repair. Collective calls, fences and"
                        + " PSCW work again once every rank has called Communicator.restore()");
    }

    RankFailedException endedBeforeJoin(BitSet ranks, String jobName) {
        return blame(Membership.groupOf(ranks), "Ranks " + ranks + " ended before all had joined " + jobName);
    }

    public RankFailedException noSignal(int source, Fate fate) {
        return blame(Group.of(source), "No signal will come: rank " + source + " " + fate.describe("window"));
    }

    /** Describes an access to memory that a rank had exposed, and that has gone with it. */
    public RankFailedException memoryGone(int rank, Fate fate) {
        return blame(
                Group.of(rank),
                "Rank " + rank + " " + fate.describe("window") + ", and its memory is no longer exposed");
    }

    /** Describes a lock that its holder has let go of; with no fate, it did so by calling {@code abandon}. */
    public LockAbandonedException lockAbandoned(int holder, int target, @Nullable Fate fate) {
        note();
        return new LockAbandonedException(
                holder,
                "Rank " + holder + " held the lock at rank " + target + " exclusively and "
                        + (fate == null ? "has abandoned it" : fate.describe("window"))
                        + ", so the data may be half written. Call recover, repair the data, and call markConsistent");
    }

    public RankFailedException otherEndGone(int rank, boolean died, String channel) {
        return blame(
                Group.of(rank), "Rank " + rank + (died ? " has died, at the other end of " : " has left ") + channel);
    }

    /** Describes a rank that cannot open a channel or a server again. */
    public RankFailedException shutOut(Group ranks, String channel) {
        return blame(ranks, "Nobody is at the other end of " + channel + ", and it has been removed");
    }

    public RankFailedException dismissed(int serverRank, String session) {
        return blame(Group.of(serverRank), "The server has closed " + session);
    }

    public RankFailedException sendersGone(Group senders, String channel) {
        return blame(senders, "No message will come: every sender has left " + channel);
    }

    private RankFailedException blame(Group ranks, String message) {
        note();
        return new RankFailedException(ranks, message);
    }

    private void note() {
        job.haltIfAborted(); // the death of a rank that aborts the job is no failure to report
        Runnable action = listener;
        if (action != null) {
            action.run();
        }
        if (Trace.ON) {
            job.trace(TraceEvent.FAILURE, 0, -1, 0);
        }
    }
}
