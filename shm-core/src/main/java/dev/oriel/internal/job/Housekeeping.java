package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Deadline;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Removes a job's files when nobody needs them: all of them after the last rank, and single ones after their last
 * holder. Whatever cannot be removed now is left to the next start, or to {@code oriel clean}.
 *
 * <p>A rank whose JVM is exiting is still alive, since the program's shutdown hooks may use the job. Its JVM can delete
 * files after those hooks, but by then it can no longer check whether it is the last rank. So when all remaining ranks
 * are exiting, one of them waits until the others are gone. If they take too long, it exits anyway, and the last of
 * them sees that it is alone and cleans up.
 */
final class Housekeeping {
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(2);
    /** Enough for a JVM that is past its hooks to end. */
    private static final Duration LEAVE_PATIENCE = Duration.ofMillis(100);

    private final Job job;
    private final JobFile file;
    private final JobFolder folder;
    private final long sweepDue;
    private volatile @Nullable Runnable sweeper;

    Housekeeping(Job job, JobFile file, JobFolder folder) {
        this.job = job;
        this.file = file;
        this.folder = folder;
        sweepDue = file.field(JobLayout.SWEEP_DUE_OFFSET);
    }

    void setSweeper(Runnable action) {
        sweeper = action;
    }

    /** Has some rank look soon for files that nobody holds. */
    void requestSweep() {
        Memory.getAndSetInt(sweepDue, 1);
    }

    boolean isSweepDue() {
        return Memory.getIntVolatile(sweepDue) != 0;
    }

    /** Does what is due, unless the directory is locked for longer than that. */
    void tidy(Duration patience) {
        try {
            JobDirectoryLock.runIfPossible(folder, patience, this::tidyUnderLock);
        } catch (RmaException _) {
            // Left to the next start.
        }
    }

    private void tidyUnderLock() {
        boolean due = Memory.getAndSetInt(sweepDue, 0) != 0; // if this rank dies now, that makes it due again
        boolean deserted = !isAnyoneAlive(true);
        boolean lastToExit = isAloneAndExiting();
        boolean keepsNamed = file.outlivesItsRanks();
        if (!job.isMapped() || !file.isLinked()) { // a shutdown hook may have closed the job under this thread
            return;
        }
        if (deserted && keepsNamed) {
            folder.deleteTransientFiles();
        } else if (deserted) {
            folder.delete();
        } else {
            if (lastToExit) {
                folder.deleteAtExit(keepsNamed);
            }
            if (due) {
                sweep();
            }
        }
    }

    /** A rank that lacks the memory for it, or has only just come, leaves it to the next. */
    private void sweep() {
        boolean done = false;
        try {
            Runnable action = sweeper;
            if (action != null) {
                action.run();
                done = true;
            }
        } catch (RmaException e) {
            done = e.errorClass() != ErrorClass.NO_MEM;
        } finally {
            if (!done) {
                requestSweep();
            }
        }
    }

    boolean isAloneAndExiting() {
        return file.isSet(job.rank(), JobLayout.EXITING_OFFSET) && !isAnyoneAlive(false);
    }

    /** Has a sweep follow this rank's leaving. An earlier one would find its files still held. */
    void requestSweepAfterLeaving() {
        file.set(job.rank(), JobLayout.LEAVES_FILES_OFFSET);
    }

    void afterLeaving() {
        if (file.isSet(job.rank(), JobLayout.LEAVES_FILES_OFFSET)) { // the lifelines do too, in case it dies first
            requestSweep();
        }
        try {
            outlastExitingRanks(LEAVE_PATIENCE);
            tidy(JobDirectoryLock.TIDYING);
        } catch (OutOfMemoryError _) {
            // Tidying must not keep the rank from letting go of its lock.
        }
    }

    void beforeExit() {
        outlastExitingRanks(EXIT_PATIENCE);
        if (isAloneAndExiting()) {
            tidy(JobDirectoryLock.TIDYING);
        }
    }

    private void outlastExitingRanks(Duration patience) {
        long lastOut = file.field(JobLayout.LAST_OUT_OFFSET);
        if (!job.liveness().isAnyoneStaying() && Memory.compareAndSetInt(lastOut, 0, 1)) {
            Deadline deadline = new Deadline(patience);
            boolean waits = true;
            while (waits) {
                waits = isAnyoneAlive(false) && deadline.tryPause();
            }
            Memory.getAndSetInt(lastOut, 0);
        }
    }

    private boolean isAnyoneAlive(boolean evenInThisProcess) {
        for (int rank = 0; rank < file.size(); rank++) {
            if (job.liveness().ofLatest(rank).mayWrite() && (evenInThisProcess || !ExitHook.isOwnRank(folder, rank))) {
                return true;
            }
        }
        return false;
    }
}
