package dev.oriel;

import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobRequest;
import dev.oriel.internal.spi.Trace;
import org.jspecify.annotations.Nullable;

/**
 * What all of a rank's communicators in one job share: the job, the rank's heap, and the handles that keep it there.
 */
final class Stay implements Job.Resource {
    private final Job job;
    private final Heap heap;
    private final ErrorHandler initialHandler;
    private @Nullable SharedAllocator allocator;
    private int handles = 1;

    private Stay(Job job, ErrorHandler initialHandler) {
        this.job = job;
        this.initialHandler = initialHandler;
        heap = new Heap(job.heapFile(job.rank(), job.incarnation()));
    }

    static Stay begin(JobRequest request) {
        ErrorHandler handler = StandardHandler.configured();
        Stay stay = new Stay(Job.enter(request), handler);
        stay.job.adopt(stay); // first, so that it is closed after the windows that expose its memory
        if (Trace.ON) {
            Trace.begin(stay.job);
        }
        return stay;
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

    synchronized SharedAllocator allocator() {
        if (allocator == null) {
            allocator = new SharedAllocator(heap, AllocatorOptions.defaults());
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
            job.leave();
        }
    }

    @Override
    public void close() {
        heap.close();
    }
}
