package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobRequest.Entry;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Lets a process into a job. Each try runs under the {@link Door} and finds no job, a dead one, or a live one. A try
 * that meets something that is about to end, such as a dying predecessor, gives the door back and is repeated. A death
 * at any step leaves a state that the next try understands.
 */
final class Admission {
    /** A process that was killed a moment ago still looks alive. */
    private static final Duration KILL_GRACE = Duration.ofMillis(250);

    private final JobRequest request;
    private final JobFolder folder;
    private final Patience patience;
    private @Nullable Patience killGrace;
    private String obstacle = "";
    private boolean created;

    private Admission(JobRequest request, Patience patience) {
        this.request = request;
        this.patience = patience;
        folder = request.folder();
    }

    static Job enter(JobRequest request, Patience patience) {
        return new Admission(request, patience).enter();
    }

    private Job enter() {
        while (true) {
            try (Door _ = Door.take(folder, patience)) {
                Job job = tryEnter();
                if (job != null) {
                    return job;
                }
            }
            patience.pause(obstacle);
        }
    }

    private @Nullable Job tryEnter() {
        Beacon beacon = Beacon.of(folder);
        JobFile file = null;
        Job job = null;
        try {
            file = JobFile.open(folder, Descriptor.Mode.WRITE);
            if (file == null) {
                file = isOrphanedJobRunning(beacon) ? null : create();
            } else if (file.isAnyonePresent()) { // asked once: the last process may be gone a moment later
                if (!admitsToLiveJob(file)) {
                    return null;
                }
            } else if (file.outlivesItsRanks()) {
                revive(file);
            } else {
                file.close();
                file = create();
            }
            if (file != null) {
                job = takeSlot(file, beacon);
            }
            return job;
        } finally {
            if (job == null) {
                beacon.close();
                if (file != null) {
                    file.close();
                }
            }
        }
    }

    /** It is waited for, not refused: its files may be rightly gone, and a killed rank with a large heap not yet. */
    private boolean isOrphanedJobRunning(Beacon beacon) {
        if (!beacon.isLit()) {
            return false;
        }
        obstacle = "the running ranks of " + request.job() + " to end. Nobody can enter it, since its files in "
                + folder.path() + " were deleted: " + SharedFile.DELETION_ADVICE;
        folder.delete();
        return true;
    }

    private @Nullable JobFile create() {
        folder.deleteJob();
        int flags = (request.persistent() ? JobLayout.PERSISTENT : 0)
                | (request.entry() == Entry.OPEN ? JobLayout.SERVICES : 0);
        try {
            JobFile.create(folder, request.size(), flags);
        } catch (RmaException e) {
            folder.delete();
            throw e;
        }
        created = true;
        return JobFile.open(folder, Descriptor.Mode.WRITE);
    }

    /** Readies a persistent job in which no rank is up. Repeating it after a death half way is harmless. */
    private void revive(JobFile file) {
        checkAgreement(file, true);
        // First: with an empty roster and without this flag, it would pass for a join that never finished.
        Memory.getAndSetInt(file.field(JobLayout.FLAGS_OFFSET), JobLayout.PERSISTENT | JobLayout.SERVICES);
        folder.deleteTransientFiles();
        for (int rank = 0; rank < file.size(); rank++) {
            file.setStatus(rank, file.incarnation(rank), 0);
        }
        Memory.clear(file.meeting(), MeetingLayout.length(file.size()));
        Memory.clear(file.field(JobLayout.CROWDED_OFFSET), JobLayout.SLOTS_OFFSET - JobLayout.CROWDED_OFFSET);
        Memory.getAndAddInt(file.field(JobLayout.REVIVALS_OFFSET), 1);
    }

    private boolean admitsToLiveJob(JobFile file) {
        int rank = request.rank();
        RankState state = rank < file.size() ? file.state(rank) : RankState.ABSENT;
        boolean forming = Assembly.isForming(file);
        obstacle = "an earlier " + request.job() + " to end. To take a rank in a running job, use Communicator.open";
        if (!file.isAnyoneStaying() || Assembly.hasFailed(file) || (forming && hasGone(state))) {
            return false;
        }
        boolean taken = state == RankState.ALIVE && !file.isExiting(rank);
        // After a rank has left, only its launcher can tell its successor from the start of the next job.
        boolean replaces = request.entry() == Entry.LAUNCHED
                && (state == RankState.DEAD || (state == RankState.LEFT && folder.hasEnded(rank)));
        if (!forming && !file.has(JobLayout.SERVICES) && request.entry() != Entry.OPEN && !taken && !replaces) {
            return false;
        }
        if (taken || file.size() != request.size()) {
            if (killGrace == null) {
                killGrace = new Patience(KILL_GRACE);
            }
            if (killGrace.remainingNanos() > 0 && patience.remainingNanos() > KILL_GRACE.toNanos()) {
                return false;
            }
            if (forming) {
                Assembly.refuse(file, request);
            }
        }
        checkAgreement(file, file.has(JobLayout.SERVICES));
        if (taken) {
            throw Assembly.rankTaken(request.job(), file, rank);
        }
        obstacle = "the last process of rank " + rank + " of " + request.job() + " to be gone";
        return !file.isPresent(rank);
    }

    private static boolean hasGone(RankState state) {
        return state == RankState.DEAD || state == RankState.LEFT;
    }

    private void checkAgreement(JobFile file, boolean onlyByOpen) {
        if (file.size() != request.size()) {
            throw Assembly.sizesDiffer(request.job(), file, request.rank(), request.size());
        }
        if (request.persistent() && !file.has(JobLayout.PERSISTENT)) {
            throw new RmaException(
                    ErrorClass.INFO,
                    "Rank " + request.rank() + " wants " + request.job()
                            + " to be persistent, but it is running and was not created so");
        }
        if (request.entry() != Entry.OPEN && onlyByOpen) {
            throw new RmaException(
                    ErrorClass.COMM,
                    "Cannot join " + request.job() + " as a new job: it exists. Enter it with Communicator.open, or"
                            + " remove it with oriel clean");
        }
    }

    private Job takeSlot(JobFile file, Beacon beacon) {
        int rank = request.rank();
        int incarnation = file.incarnation(rank) % Integer.MAX_VALUE + 1;
        folder.deleteAll(JobFolder.HEAP + rank + "-");
        SharedFile.delete(folder.file(JobFolder.ENDED, Integer.toString(rank)));
        file.markPresent(rank);
        beacon.light();
        Memory.clear(file.field(rank, JobLayout.PID_OFFSET), JobLayout.SLOT_LENGTH - JobLayout.PID_OFFSET);
        Memory.putLong(
                file.field(rank, JobLayout.PID_OFFSET), ProcessHandle.current().pid());
        Memory.putLong(file.field(rank, JobLayout.ENTERED_OFFSET), System.currentTimeMillis());
        Lifeline lifeline = Lifeline.attach(file, rank, incarnation);
        noteCrowding(file);
        // A returning rank stays off the roster until all ranks restore the communicator.
        Memory.compareAndSetInt(file.rosterEntry(rank), 0, incarnation);
        Bell.ring(file.field(JobLayout.JOIN_BELL_OFFSET));
        return new Job(request, file, lifeline, beacon, created);
    }

    /** Counts the CPUs of all ranks together, since a rank that is pinned to one sees only that one. */
    private static void noteCrowding(JobFile file) {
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
            alive += file.state(rank) == RankState.ALIVE ? 1 : 0;
        }
        Memory.putIntRelease(file.field(JobLayout.CROWDED_OFFSET), alive > cpus ? 1 : 0);
    }
}
