package dev.oriel;

import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobRequest;
import dev.oriel.internal.window.Sweeper;
import org.jspecify.annotations.Nullable;

/**
 * What all of a rank's communicators in one job share: the job, the rank's heap, and the handles that keep it there.
 */
final class JobContext {
    private final Job job;
    private final Heap heap;
    private final ErrorHandler initialHandler;
    private @Nullable SharedAllocator allocator;
    private int handles = 1;

    private JobContext(Job job, ErrorHandler initialHandler) {
        this.job = job;
        this.initialHandler = initialHandler;
        heap = new Heap(job.heapFile(job.rank(), job.incarnation()), job.lifetime());
        job.setSweeper(new Sweeper(job));
    }

    static JobContext begin(JobRequest request) {
        ErrorHandler handler = StandardHandler.configured();
        return new JobContext(Job.enter(request), handler);
    }

    Job job() {
        return job;
    }

    Heap heap() {
        return heap;
    }

    ErrorHandler initialHandler() {
        return initialHandler;
    }

    RankStatus status(int jobRank) {
        while (true) {
            int incarnation = job.liveness().latest(jobRank);
            String label = incarnation == 0 ? "" : job.file().label(jobRank, incarnation);
            Fate fate = job.liveness().of(jobRank, incarnation);
            if (fate != Fate.RESTARTED) {
                return new RankStatus(stateOf(fate), incarnation, label);
            }
            job.checkOpen(); // a closed job reads as zeros, so this loop would never end
        }
    }

    private static RankStatus.State stateOf(Fate fate) {
        return switch (fate) {
            case ABSENT -> RankStatus.State.ABSENT;
            case ALIVE -> RankStatus.State.ALIVE;
            default -> fate.isDeath() ? RankStatus.State.DEAD : RankStatus.State.LEFT;
        };
    }

    /** The allocator's errors go to the handler of the first communicator that asks for it. */
    synchronized SharedAllocator allocator(Communicator asker) {
        if (allocator == null) {
            allocator = new SharedAllocator(heap, AllocatorOptions.defaults(), asker::reported);
        }
        return allocator;
    }

    /** Counts one more handle, unless the last has been closed. */
    synchronized boolean extend() {
        if (handles == 0) {
            return false;
        }
        handles++;
        return true;
    }

    /** Leaves the job when the last handle is closed. */
    synchronized void end() {
        if (--handles == 0) {
            try {
                // Before the heap closes, or a collective call would report a lost buffer instead of this rank's exit.
                for (Meeting meeting : job.lifetime().ownersBelow(Meeting.class)) {
                    meeting.lifetime().refuseCalls();
                }
                heap.close();
            } finally {
                job.leave();
            }
        }
    }
}
