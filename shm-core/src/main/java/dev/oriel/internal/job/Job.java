package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobRequest.Entry;
import dev.oriel.internal.sys.Memory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** This process's stay in a job, as one incarnation of one rank. */
public final class Job implements WaitScope {
    /** Something that must be closed before the rank leaves. */
    public interface Resource {
        void close();
    }

    private final JobRequest request;
    private final JobFile file;
    private final Lifeline lifeline;
    private final Beacon beacon;
    private final boolean created;
    private final int incarnation;
    private final Set<Resource> resources = new LinkedHashSet<>();
    private volatile boolean left;

    Job(JobRequest request, JobFile file, Lifeline lifeline, Beacon beacon, boolean created) {
        this.request = request;
        this.file = file;
        this.lifeline = lifeline;
        this.beacon = beacon;
        this.created = created;
        incarnation = file.incarnation(request.rank());
    }

    public static Job enter(JobRequest request) {
        Patience patience = new Patience(request.timeout());
        Job job = Admission.enter(request, patience);
        ExitHook.add(job);
        try {
            if (job.created && request.entry() == Entry.LAUNCHED) {
                removeDeadJobs(request.folder());
            }
            if (request.entry() != Entry.OPEN) {
                Assembly.await(job, request, patience);
            }
            return job;
        } catch (RuntimeException e) {
            job.leave();
            throw e;
        }
    }

    /** A launch has a name of its own, so no later job would take over what a killed one has left. */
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

    Backoff backoff() {
        return request.backoff();
    }

    /** Returns how many busy pauses a wait begins with. */
    public long spins() {
        return isCrowded() ? backoff().crowdedSpins() : backoff().spins();
    }

    boolean isCrowded() {
        return Memory.getInt(file.field(JobLayout.CROWDED_OFFSET)) != 0;
    }

    /** Returns whether nothing is left of that incarnation that could still write to shared memory. */
    public boolean isWhollyGone(int rank, int rankIncarnation) {
        return !file.isAlive(rank, rankIncarnation)
                && (file.incarnation(rank) != rankIncarnation || !file.isPresent(rank));
    }

    /** Takes the job's door, or throws if the job's files were deleted: what has their names now is not this job's. */
    public Door takeDoor() {
        Door door = Door.takeExisting(folder(), new Patience(request.timeout()));
        try {
            checkOpen();
            if (!file.isLinked()) {
                throw SharedFile.gone(folder().jobFile());
            }
            return door;
        } catch (RmaException e) {
            door.close();
            throw e;
        }
    }

    /** Has the resource closed when the rank leaves; closes it now, and throws, if the rank has left. */
    public void adopt(Resource resource) {
        synchronized (resources) {
            if (!left) {
                resources.add(resource);
                return;
            }
        }
        resource.close();
        checkOpen();
    }

    public void disown(Resource resource) {
        synchronized (resources) {
            resources.remove(resource);
        }
    }

    /** Returns what is adopted, oldest first. */
    public List<Resource> resources() {
        synchronized (resources) {
            return new ArrayList<>(resources);
        }
    }

    /**
     * Ends the given ranks and this one with the exit code. If that is all of them, the files go as at a normal end.
     */
    public void abort(int[] ranks, int code) {
        lifeline.noteOwnAbort();
        System.out.flush();
        System.err.flush();
        try (Door door = ranks.length == size() ? Door.takeToTidy(folder()) : null) {
            if (door != null && !file.has(JobLayout.PERSISTENT) && file.isLinked()) {
                folder().delete();
            }
        } finally {
            for (int peer : ranks) {
                if (peer != rank()) {
                    Lifeline.orderAbort(file, peer, code);
                }
            }
            lifeline.ringAll();
            Runtime.getRuntime().halt(code);
        }
    }

    /** Sets what this process does last when another rank's abort halts it. */
    public static void beforeObeyingAbort(Runnable lastWords) {
        Lifeline.beforeObeyingAbort(lastWords);
    }

    /** Halts now if an abort is on its way, so that the aborting rank's death is not reported as a failure. */
    void haltIfAborted() {
        lifeline.haltIfAborted();
    }

    @Override
    public Job job() {
        return this;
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
        if (left) {
            throw new RmaException(ErrorClass.COMM, "Rank " + rank() + " has left " + request.job());
        }
    }

    /** Closes what the rank has open and leaves, without waiting for any other. The last rank out removes the files. */
    public synchronized void leave() {
        if (left) {
            return;
        }
        left = true;
        try {
            closeResources();
        } finally {
            haltIfAborted();
            beacon.close(); // first: once this rank has left, another may remove the files
            lifeline.cut();
            removeFilesIfLast();
            file.unmarkPresent(rank());
            file.close();
            ExitHook.remove(this);
        }
    }

    /** Closes all, even if one fails: peers recover this rank's locks once it has left, so nothing may still write. */
    private void closeResources() {
        RuntimeException first = null;
        for (Resource resource : resources().reversed()) {
            try {
                resource.close();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Tidies up as the JVM exits. The rank stays alive to its peers, since other threads and hooks still run. */
    synchronized void exit() {
        if (!left) {
            haltIfAborted();
            beacon.close();
            Memory.getAndSetInt(file.field(rank(), JobLayout.EXITING_OFFSET), 1);
            removeFilesIfLast();
        }
    }

    private void removeFilesIfLast() {
        try (Door door = Door.takeToTidy(folder())) {
            if (door != null && !file.isAnyoneStaying() && file.isLinked()) {
                if (file.outlivesItsRanks()) {
                    folder().deleteTransientFiles();
                } else {
                    folder().delete();
                }
            }
        } catch (RmaException _) {
            // The next start, or oriel clean, removes the files.
        }
    }
}
