package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Causes;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.util.BitSet;

/**
 * The wait in a join, until every rank has come. A join that fails on one rank fails on all: a rank that is refused, or
 * that gives up, writes the reason to the job's refusal word.
 *
 * <pre>
 * bits 48-63  why: SIZES_DIFFER, RANK_TAKEN or TIMED_OUT
 * bits 32-47  the rank that was refused or gave up
 * bits  0-31  the size that it asked for
 * </pre>
 */
final class JoinBarrier {
    private static final int SIZES_DIFFER = 1;
    private static final int RANK_TAKEN = 2;
    private static final int TIMED_OUT = 3;

    private JoinBarrier() {}

    static boolean isForming(JobFile file) {
        if (file.has(JobLayout.SERVICES)) {
            return false;
        }
        for (int rank = 0; rank < file.size(); rank++) {
            if (!file.hasCome(rank)) {
                return true;
            }
        }
        return false;
    }

    static boolean hasFailed(JobFile file) {
        return refusal(file) != 0 && isForming(file);
    }

    private static long refusal(JobFile file) {
        return Memory.getLongVolatile(file.field(JobLayout.REFUSAL_OFFSET));
    }

    /** Fails the join because of a request with another size, or for a rank that is taken. */
    static void refuse(JobFile file, JobRequest request) {
        fail(file, request, file.size() != request.size() ? SIZES_DIFFER : RANK_TAKEN);
    }

    private static void fail(JobFile file, JobRequest request, int why) {
        long refusal = (long) why << 48 | (long) request.rank() << 32 | request.size();
        Memory.compareAndSetLong(file.field(JobLayout.REFUSAL_OFFSET), 0, refusal);
        Bell.wake(file.field(JobLayout.JOIN_BELL_OFFSET));
    }

    static void await(Job job, JobRequest request, Deadline deadline) {
        JobFile file = job.file();
        try (Wait wait = Wait.begin(job, WaitKind.JOIN, file.field(JobLayout.JOIN_BELL_OFFSET))
                .within(deadline.remainingNanos())) {
            while (isForming(file)) {
                if (wait.pause()) {
                    review(job, request, deadline, wait);
                }
            }
        }
    }

    private static void review(Job job, JobRequest request, Deadline deadline, Wait wait) {
        JobFile file = job.file();
        BitSet missing = new BitSet();
        BitSet gone = new BitSet();
        for (int rank = 0; rank < file.size(); rank++) {
            Fate fate = job.liveness().ofLatest(rank);
            if (fate == Fate.ABSENT) {
                missing.set(rank);
                wait.blockedBy(rank);
            }
            gone.set(rank, fate == Fate.ABSENT ? file.isSet(rank, JobLayout.ENDED_OFFSET) : !fate.mayCall());
        }
        if (wait.isExpired()) {
            fail(file, request, TIMED_OUT);
        }
        // Read after the states: a rank that was seen gone may have left because the join had failed, or succeeded.
        long refusal = refusal(file);
        if (!isForming(file)) {
            return;
        }
        int culprit = (short) (refusal >>> 32);
        switch ((int) (refusal >>> 48)) {
            case SIZES_DIFFER -> throw sizesDiffer(request.job(), file, culprit, (int) refusal);
            case RANK_TAKEN -> throw rankTaken(request.job(), file, culprit);
            case TIMED_OUT -> {
                String awaited = "ranks " + missing + " to join " + request.job() + " of " + file.size() + " ranks in "
                        + request.folder().base() + ". If they are running, they use another ORIEL_DIR or their files"
                        + " were deleted" + Causes.ofDeletion(request.folder().path());
                throw wait.isExpired()
                        ? deadline.timeout(awaited)
                        : new RmaException(ErrorClass.TIMEOUT, "Rank " + culprit + " gave up waiting for " + awaited);
            }
            default -> {
                if (!gone.isEmpty()) {
                    throw job.failures().endedBeforeJoin(gone, request.job());
                }
            }
        }
    }

    static RmaException sizesDiffer(String job, JobFile file, int rank, int size) {
        return new RmaException(
                ErrorClass.SIZE,
                "Rank " + rank + " says that " + job + " has " + size + " ranks, but it has " + file.size());
    }

    static RmaException rankTaken(String job, JobFile file, int rank) {
        return new RmaException(
                ErrorClass.RANK,
                "Rank " + rank + " of " + job + " was asked for twice: process "
                        + Memory.getLong(file.field(rank, JobLayout.PID_OFFSET))
                        + " already has it. Each of the ranks 0 to "
                        + (file.size() - 1) + " takes one process");
    }
}
