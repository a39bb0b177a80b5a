package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobRequest.Entry;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.trace.Events;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.trace.Tracer;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.WaitScope;
import dev.oriel.internal.wait.Waiters;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** This process's membership of a job, as one incarnation of one rank. */
public final class Job implements WaitScope, Lifetime.Owner {
    private static final int ID_RANK_BITS = 8;
    private static final int ID_INCARNATION_BITS = 20;
    private static final int ID_COUNTER_BITS = 33;

    private final JobRequest request;
    private final JobFile file;
    private final RunningMarker marker;
    private final boolean created;
    private final int incarnation;
    private final Liveness liveness;
    private final Waiters waiters;
    private final Failures failures;
    private final Housekeeping housekeeping;
    private final Lifeline lifeline;
    private final Lifetime lifetime;
    private final AtomicLong ids = new AtomicLong(JobFolder.randomId());
    private volatile Tracer.@Nullable Log log;

    /** Takes over the file and the marker. The rank is not alive before {@link #attach}. */
    Job(JobRequest request, JobFile file, RunningMarker marker, int incarnation, boolean created) {
        this.request = request;
        this.file = file;
        this.marker = marker;
        this.incarnation = incarnation;
        this.created = created;
        liveness = Liveness.forRank(file);
        waiters = new Waiters(
                request.backoff(),
                file.field(request.rank(), JobLayout.WAITS_OFFSET),
                file.field(JobLayout.CROWDED_OFFSET));
        failures = new Failures(this);
        housekeeping = new Housekeeping(this, file, request.folder());
        lifeline = new Lifeline(this, file, housekeeping);

        // The main file outlasts all else, since leaving is written in it. Its lock goes once no store can reach it.
        Lifetime ofFile = Lifetime.root(ErrorClass.COMM, "communicator").closingWithLastChild();
        ofFile.adopt(file.mapping());
        ofFile.setOwner(new Lifetime.Owner() {
            @Override
            public void afterCutOff() {
                file.unlock();
            }
        });
        lifetime = ofFile.child(ErrorClass.COMM, "communicator");
        lifetime.setOwner(this);
    }

    void attach() {
        lifeline.attach();
    }

    public static Job enter(JobRequest request) {
        Lifetime.resumeCloses(); // one of them may be this rank's predecessor
        Deadline deadline = new Deadline(request.timeout());
        Job job = Admission.enter(request, deadline);
        try {
            ExitHook.add(job);
            if (job.created && request.entry() == Entry.LAUNCHED) {
                removeDeadJobs(request.folder());
            }
            if (request.entry().waitsForOthers()) {
                JoinBarrier.await(job, request, deadline);
            }
            if (Trace.ON) {
                job.log = Trace.open(new Tracer.Subject(
                        job.folder().name(), job.file.createdMillis(), job.rank(), job.size(), job.incarnation));
            }
            Events.joined(job.folder().name(), job.rank(), job.incarnation);
            return job;
        } catch (RuntimeException | Error e) {
            job.leave();
            throw e;
        }
    }

    /**
     * Removes the files of dead jobs. Each launch has a unique name, so no later job would replace what a killed one
     * has left.
     */
    private static void removeDeadJobs(JobFolder own) {
        for (JobFolder other : JobFolder.list(own.base())) {
            if (!other.name().equals(own.name()) && other.jobFile().toFile().exists()) {
                other.removeIfDead();
            }
        }
    }

    public JobFolder folder() {
        return request.folder();
    }

    public JobFile file() {
        return file;
    }

    public int rank() {
        return request.rank();
    }

    public int size() {
        return request.size();
    }

    public int incarnation() {
        return incarnation;
    }

    /** Returns whether this process created the job. */
    public boolean isCreator() {
        return created;
    }

    public Path heapFile(int rank, int rankIncarnation) {
        return folder().file(JobFolder.HEAP, rank + "-" + rankIncarnation);
    }

    public Liveness liveness() {
        return liveness;
    }

    /** Returns a number that changes soon after any rank has gone. It spares a poll from asking about each. */
    public int peerChanges() {
        return lifeline.changes();
    }

    /** Returns a number that changes soon after any rank has died. */
    public int peerDeaths() {
        return lifeline.deaths();
    }

    public Failures failures() {
        return failures;
    }

    /** Returns the parent of all that the rank has open. */
    public Lifetime lifetime() {
        return lifetime;
    }

    /** Returns a positive number that no other file or window of the job has, and that names this process. */
    public long newId() {
        long counter = (ids.incrementAndGet() & ((1L << ID_COUNTER_BITS) - 1)) | (1L << ID_COUNTER_BITS);
        return counter << (ID_INCARNATION_BITS + ID_RANK_BITS) | creatorBits(rank(), incarnation);
    }

    /** Returns whether the process that drew an id may still be writing the file of that id. */
    public boolean isCreatorAlive(long id) {
        int creator = (int) id & ((1 << ID_RANK_BITS) - 1);
        int latest = creator < size() ? liveness.latest(creator) : 0;
        return (id & ((1L << (ID_INCARNATION_BITS + ID_RANK_BITS)) - 1)) == creatorBits(creator, latest)
                && liveness.of(creator, latest).mayWrite();
    }

    private static long creatorBits(int rank, int incarnation) {
        return (incarnation & ((1L << ID_INCARNATION_BITS) - 1)) << ID_RANK_BITS | rank;
    }

    /** Returns whether what was just read of the job's main file was real, and not the blank pages after leaving. */
    public boolean isMapped() {
        VarHandle.acquireFence();
        return file.incarnation(rank()) != 0;
    }

    /** Returns a deadline as far off as the user lets this rank wait for a process that is in its way. */
    public Deadline newDeadline() {
        return new Deadline(request.timeout());
    }

    /** Runs work under the directory lock. Throws if the job's files were deleted: their names are no longer ours. */
    public void underDirectoryLock(Runnable work) {
        JobDirectoryLock.run(folder(), newDeadline(), () -> {
            checkOpen();
            if (!file.isLinked()) {
                throw SharedFile.gone(folder().jobFile());
            }
            work.run();
        });
    }

    /** Runs work under the directory lock, unless the job's files were deleted and so leave nothing to tidy. */
    public void tidyOrThrow(Runnable work) {
        if (file.isLinked()) {
            underDirectoryLock(work);
        }
    }

    /** Runs work under the directory lock if that is to be had soon, and otherwise leaves it to a sweep. */
    public void tidy(Runnable work) {
        boolean locked = JobDirectoryLock.runIfPossible(folder(), JobDirectoryLock.TIDYING, () -> {
            if (file.isLinked()) {
                work.run();
            }
        });
        if (!locked) {
            requestSweep();
        }
    }

    /** Sets what removes the files that nobody holds. It runs under the directory lock, after deaths and on request. */
    public void setSweeper(Runnable sweeper) {
        housekeeping.setSweeper(sweeper);
    }

    /** Has some rank look soon for files that nobody holds. */
    public void requestSweep() {
        if (lifetime.isClosed()) {
            housekeeping.requestSweepAfterLeaving();
        } else {
            housekeeping.requestSweep();
        }
    }

    /** Returns the rank's log, which it has only if {@link Trace#ON}. */
    public Tracer.@Nullable Log log() {
        return log;
    }

    /** Records an event that touches no memory. */
    public void trace(TraceEvent event, long scope, int peer, long offset) {
        Tracer.Log current = log;
        if (current != null) {
            current.record(event, scope, peer, offset, 0, 0, 0);
        }
    }

    /**
     * Ends the given ranks and this one with the exit code. If that is all of them, the files go as at a normal end.
     */
    public void abort(int[] ranks, int code) {
        lifeline.noteOwnAbort();
        System.out.flush();
        System.err.flush();
        Guard guard = lifetime.tryEnter();
        try {
            if (guard != null) {
                abortOthers(ranks, code);
                guard.release();
            }
        } finally {
            Runtime.getRuntime().halt(code);
        }
    }

    private void abortOthers(int[] ranks, int code) {
        try {
            if (ranks.length == size() && !file.has(JobLayout.PERSISTENT) && isMapped()) {
                tidy(folder()::delete);
            }
        } finally {
            for (int peer : ranks) {
                if (peer != rank()) {
                    lifeline.orderAbort(peer, code);
                }
            }
            lifeline.wakeAll();
        }
    }

    /** Sets what this process does last when another rank's abort halts it. */
    public static void beforeObeyingAbort(Runnable lastWords) {
        Lifeline.beforeObeyingAbort(lastWords);
    }

    void haltIfAborted() {
        lifeline.haltIfAborted();
    }

    @Override
    public Waiters waiters() {
        return waiters;
    }

    @Override
    public long id() {
        return 0;
    }

    @Override
    public int jobRank(int rank) {
        return rank;
    }

    @Override
    public void checkOpen() {
        lifetime.checkOpen();
    }

    /**
     * Closes what the rank has open and leaves. One store then ends all its openings, as a death would, so no peer
     * recovers a lock in one window while this rank can still write to another.
     */
    public void leave() {
        lifetime.close();
    }

    @Override
    public void beforeCutOff() {
        waiters.alertAll();
    }

    @Override
    public void whileLingering() {
        file.set(rank(), JobLayout.LEAVING_OFFSET);
    }

    @Override
    public void afterCutOff() {
        try {
            haltIfAborted();
            Tracer.Log current = log;
            if (current != null) {
                current.close();
            }
        } finally {
            marker.close(); // first: once this rank has left, another may remove the files
            lifeline.cut();
            ExitHook.remove(this);
        }
        housekeeping.afterLeaving();
    }

    /** The rank stays alive to its peers, since other threads and the program's shutdown hooks still run. */
    void noteExiting() {
        whileOpen(() -> {
            haltIfAborted();
            file.set(rank(), JobLayout.EXITING_OFFSET);
        });
    }

    void tidyBeforeExit() {
        whileOpen(housekeeping::beforeExit);
    }

    private void whileOpen(Runnable action) {
        try (Guard _ = lifetime.enter()) {
            action.run();
        } catch (RmaException _) {
            // A shutdown hook of the program has closed the job, and so tidied up.
        }
    }
}
