package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobRequest.Entry;
import dev.oriel.internal.memory.Causes;
import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Deadline;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a process into a job. Each attempt runs under the {@link JobDirectoryLock}, and finds no job, a dead one or a
 * live one. If it meets a temporary obstacle, such as a dying predecessor, it releases the lock and tries again. A
 * death at any step leaves a state that the next attempt can handle.
 */
final class Admission implements Runnable {
    /** A process that was killed a moment ago still looks alive. */
    private static final Duration KILL_GRACE = Duration.ofMillis(250);

    private JobRequest request;
    private final JobFolder folder;
    private final Deadline deadline;
    private @Nullable Deadline killGrace;
    private int probe;
    private String obstacle = "";
    private boolean created;
    private boolean hasAdmittedReaders;
    private @Nullable Job job;

    private Admission(JobRequest request, Deadline deadline) {
        this.request = request;
        this.deadline = deadline;
        folder = request.folder();
    }

    static Job enter(JobRequest request, Deadline deadline) {
        return new Admission(request, deadline).enter();
    }

    private Job enter() {
        if (!request.readers().isEmpty()) {
            folder.createBaseForReaders();
        }
        try {
            while (true) {
                boolean hadAdmittedReaders = hasAdmittedReaders;
                JobDirectoryLock.runCreating(folder, deadline, this);
                if (job != null) {
                    return job;
                }
                if (hasAdmittedReaders == hadAdmittedReaders) { // setting the mode is a step, and no reason to wait
                    deadline.pause(obstacle);
                }
            }
        } catch (RuntimeException | Error e) {
            if (job != null) {
                job.leave();
            }
            throw e;
        }
    }

    /** Makes one try. */
    @Override
    public void run() {
        if (request.entry() == Entry.OPEN_ANY) {
            request = request.withRank(0); // unless the job turns out to be running
        }
        RunningMarker marker = RunningMarker.of(folder);
        JobFile file = null;
        try {
            file = JobFile.open(folder, Descriptor.Mode.WRITE);
            if (file == null) {
                file = isOrphanedJobRunning(marker) ? null : create();
            } else if (file.hasProcesses()) { // asked once: the last process may be gone a moment later
                if (!admitsToLiveJob(file)) {
                    return;
                }
            } else if (file.outlivesItsRanks()) {
                revive(file);
            } else {
                file.close();
                file = create();
            }
            if (file != null) {
                takeSlot(file, marker);
            }
        } finally {
            if (job == null) {
                marker.close();
                if (file != null) {
                    file.close();
                }
            }
        }
    }

    /**
     * Returns whether a job whose files are gone still has a running rank. The caller waits and does not refuse,
     * because the files may have been removed properly while a killed rank with a large heap is still being torn down.
     */
    private boolean isOrphanedJobRunning(RunningMarker marker) {
        if (!marker.isSetByOthers()) {
            return false;
        }
        obstacle = "the running ranks of " + request.job() + " to end. Nobody can enter it, since its files in "
                + folder.path() + " were deleted" + Causes.ofDeletion(folder.path());
        folder.delete();
        return true;
    }

    private @Nullable JobFile create() {
        folder.deleteJob();
        boolean hasReaders = !request.readers().isEmpty();
        if (hasReaders ? !hasAdmittedReaders || !Readers.areAdmitted(folder) : Readers.areAdmitted(folder)) {
            folder.admitReaders(request.readers());
            hasAdmittedReaders = true;
            obstacle = "the mode of " + folder.path() + " to stay as this rank has set it";
            return null;
        }
        int flags = (request.persistent() ? JobLayout.PERSISTENT : 0)
                | (request.entry().waitsForOthers() ? 0 : JobLayout.SERVICES)
                | (hasReaders ? JobLayout.HAS_READERS : 0);
        try {
            JobFile.create(folder, request.size(), flags);
        } catch (RmaException e) {
            RmaException explained = Causes.ofFailedCreation(folder.path(), e);
            folder.delete();
            throw explained;
        }
        created = true;
        return JobFile.open(folder, Descriptor.Mode.WRITE);
    }

    /** Readies a persistent job in which no rank is up. Repeating it after a death half way is harmless. */
    private void revive(JobFile file) {
        checkAgreement(file, true);
        // First: with an empty roster and without this flag, it would pass for a join that never finished.
        Memory.getAndSetInt(
                file.field(JobLayout.FLAGS_OFFSET),
                JobLayout.PERSISTENT
                        | JobLayout.SERVICES
                        | (file.has(JobLayout.HAS_READERS) ? JobLayout.HAS_READERS : 0));
        Memory.getAndSetInt(file.field(FileFormat.VERSION_OFFSET), FileFormat.VERSION);
        folder.deleteTransientFiles();
        file.names().clear();
        Liveness liveness = Liveness.forRank(file);
        for (int rank = 0; rank < file.size(); rank++) {
            liveness.correctByLock(rank); // the dead stay dead until they come back; those who left become absent
        }
        Memory.clear(file.meeting(), MeetingLayout.length(file.size()));
        Memory.clear(file.field(JobLayout.CROWDED_OFFSET), JobLayout.SLOTS_OFFSET - JobLayout.CROWDED_OFFSET);
        Memory.getAndAddInt(file.field(JobLayout.REVIVALS_OFFSET), 1);
    }

    private boolean admitsToLiveJob(JobFile file) {
        if (file.version() != FileFormat.VERSION) {
            return refuseOlderRelease(file);
        }
        Liveness liveness = Liveness.forRank(file);
        if (request.entry() == Entry.OPEN_ANY && file.size() == request.size() && !chooseRank(file, liveness)) {
            return false;
        }
        int rank = request.rank();
        Fate fate = Fate.ABSENT;
        if (rank < file.size()) {
            liveness.correctByLock(rank);
            fate = liveness.ofLatest(rank);
        }
        boolean forming = JoinBarrier.isForming(file);
        obstacle = "an earlier " + request.job() + " to end. To take a rank in a running job, use Communicator.open";
        if (!liveness.isAnyoneStaying() || JoinBarrier.hasFailed(file) || (forming && !fate.mayCall())) {
            return false;
        }
        boolean taken = fate == Fate.ALIVE && liveness.isStaying(rank);
        // After a rank has left, only its launcher can tell its successor from the start of the next job.
        boolean replaces =
                request.entry() == Entry.LAUNCHED && (fate.isDeath() || (fate == Fate.LEFT && folder.hasEnded(rank)));
        if (!forming && !file.has(JobLayout.SERVICES) && request.entry().waitsForOthers() && !taken && !replaces) {
            return false;
        }
        if (taken || file.size() != request.size()) {
            if (mayBeDying() && !(taken && haveAnswered(file, rank, rank + 1))) {
                return false;
            }
            if (forming) {
                JoinBarrier.refuse(file, request);
            }
        }
        checkAgreement(file, file.has(JobLayout.SERVICES));
        if (taken) {
            throw JoinBarrier.rankTaken(request.job(), file, rank);
        }
        obstacle = "the last process of rank " + rank + " of " + request.job() + " to be gone";
        return !file.holdsLock(rank);
    }

    /** Takes the lowest rank of which no process is left. Returns false if one may be free soon. */
    private boolean chooseRank(JobFile file, Liveness liveness) {
        for (int rank = 0; rank < file.size(); rank++) {
            if (!file.holdsLock(rank)) {
                request = request.withRank(rank);
                return true;
            }
        }
        obstacle = "a rank of " + request.job() + " to be free";
        for (int rank = 0; rank < file.size(); rank++) {
            if (!liveness.isStaying(rank)) {
                return false;
            }
        }
        if (mayBeDying() && !haveAnswered(file, 0, file.size())) {
            return false;
        }
        throw new RmaException(ErrorClass.RANK, "All " + file.size() + " ranks of " + request.job() + " are taken");
    }

    /**
     * Returns whether these ranks have shown that they were running after this process came, so that it can be refused
     * without waiting. A process that was killed before then runs no more code.
     */
    private boolean haveAnswered(JobFile file, int firstRank, int endRank) {
        if (probe == 0) {
            probe = Lifeline.probe(file);
        }
        return IntStream.range(firstRank, endRank).allMatch(rank -> Lifeline.hasAnswered(file, rank, probe));
    }

    /** Returns whether it is too early to refuse because of another process. */
    private boolean mayBeDying() {
        if (killGrace == null) {
            killGrace = new Deadline(KILL_GRACE);
        }
        return killGrace.remainingNanos() > 0 && deadline.remainingNanos() > KILL_GRACE.toNanos();
    }

    private boolean refuseOlderRelease(JobFile file) {
        if (mayBeDying()) {
            return false;
        }
        throw new RmaException(
                ErrorClass.IO,
                "Cannot enter " + request.job() + ": its running ranks use layout version " + file.version()
                        + " of an earlier release, and this one uses " + FileFormat.VERSION
                        + ". Stop them all first; a persistent job keeps its data");
    }

    private void checkAgreement(JobFile file, boolean onlyByOpen) {
        if (file.size() != request.size()) {
            throw JoinBarrier.sizesDiffer(request.job(), file, request.rank(), request.size());
        }
        if (request.persistent() && !file.has(JobLayout.PERSISTENT)) {
            throw new RmaException(
                    ErrorClass.INFO,
                    "Rank " + request.rank() + " wants " + request.job()
                            + " to be persistent, but it is running and was not created so");
        }
        if (request.entry().waitsForOthers() && onlyByOpen) {
            throw new RmaException(
                    ErrorClass.COMM,
                    "Cannot join " + request.job() + " as a new job: it exists. Enter it with Communicator.open, or"
                            + " remove it with oriel clean");
        }
    }

    private void takeSlot(JobFile file, RunningMarker marker) {
        int rank = request.rank();
        int incarnation = file.incarnation(rank) % Integer.MAX_VALUE + 1;

        SharedFile.delete(folder.file(JobFolder.ENDED, Integer.toString(rank)));
        file.labels().write(rank, incarnation, request.label());
        file.lock(rank);
        marker.set();
        Memory.clear(file.field(rank, JobLayout.PID_OFFSET), JobLayout.SLOT_LENGTH - JobLayout.PID_OFFSET);
        Memory.putLong(
                file.field(rank, JobLayout.PID_OFFSET), ProcessHandle.current().pid());
        Memory.putLong(file.field(rank, JobLayout.ENTERED_OFFSET), System.currentTimeMillis());

        job = new Job(request, file, marker, incarnation, created);
        if (incarnation > 1) {
            job.requestSweep(); // no lifeline may have seen how its predecessor ended
        }
        job.attach();
        noteCrowding(file, job.liveness());
        // A returning rank stays off the roster until all ranks restore the communicator.
        Memory.compareAndSetInt(file.rosterEntry(rank), 0, incarnation);
        if (!JoinBarrier.isForming(file)) {
            Bell.wake(file.field(JobLayout.JOIN_BELL_OFFSET));
        }
    }

    /** Counts the CPUs of all ranks together, since a rank that is pinned to one sees only that one. */
    private static void noteCrowding(JobFile file, Liveness liveness) {
        int cpus = 0;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment allowed = arena.allocate(JobLayout.CPUS_LENGTH, Long.BYTES);
            Linux.allowedCpus(allowed);
            for (int offset = 0; offset < JobLayout.CPUS_LENGTH; offset += Long.BYTES) {
                long word = file.field(JobLayout.CPUS_OFFSET + offset);
                Memory.putLong(word, Memory.getLong(word) | allowed.get(ValueLayout.JAVA_LONG, offset));
                cpus += Long.bitCount(Memory.getLong(word));
            }
        }
        int alive = 0;
        for (int rank = 0; rank < file.size(); rank++) {
            alive += liveness.ofLatest(rank) == Fate.ALIVE ? 1 : 0;
        }
        Memory.putIntRelease(file.field(JobLayout.CROWDED_OFFSET), alive > cpus ? 1 : 0);
    }
}
