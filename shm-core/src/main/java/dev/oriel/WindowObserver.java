package dev.oriel;

import dev.oriel.internal.job.Membership;
import dev.oriel.internal.window.Observation;
import dev.oriel.internal.window.WindowHeader;
import java.lang.foreign.MemorySegment;

/**
 * A read-only view of a named window, for a monitor or a dashboard. An observer is not a rank: the job does not know of
 * it, and never waits for it. It takes no locks, so it may see an update half made, unless the writer uses a seqlock.
 * The view outlives the job, and does not switch to a new job of the same name. No method is collective or blocks.
 */
public final class WindowObserver implements AutoCloseable {
    private final Observation observation;

    private WindowObserver(Observation observation) {
        this.observation = observation;
    }

    /** As {@link #open(String, String, JobOptions)}, with the default options. */
    public static WindowObserver open(String job, String window) {
        return open(job, window, JobOptions.defaults());
    }

    /**
     * Maps a window that a job has {@linkplain Window#open opened}, or has allocated on all its ranks with a
     * {@linkplain WindowOptions#withName name}.
     *
     * @param options where to look for the job, which must belong to this user or {@linkplain JobOptions#withReaders
     *     let this user read}
     * @throws RmaException of class {@code COMM} if there is no such job, {@code WIN} if it has no such window, and
     *     {@code IO} if its files cannot be used
     */
    public static WindowObserver open(String job, String window, JobOptions options) {
        return new WindowObserver(Observation.of(options.folder(job), window));
    }

    /** Returns the number of ranks. */
    public int size() {
        return observation.header().size();
    }

    /** Returns the window's {@linkplain WindowOptions#withSchema schema number}. */
    public long schema() {
        return observation.header().schema();
    }

    /**
     * Returns a rank's part, as a read-only segment that throws once the observer is closed.
     *
     * @throws RmaException of class {@code RANK} if there is no such rank
     */
    public MemorySegment sharedQuery(int rank) {
        if (rank < 0 || rank >= size()) {
            throw Membership.noSuchRank(rank, size());
        }
        WindowHeader.Extent part = observation.header().parts().get(rank);
        return observation.file().asSlice(part.offset(), part.bytes());
    }

    /**
     * Returns whether the window has been freed or removed, or its job has ended. This view then stays as it is, and a
     * new window of that name needs a new observer. It costs two system calls.
     *
     * @throws RmaException of class {@code WIN} if this observer is closed
     */
    public boolean isRemoved() {
        return observation.isRemoved();
    }

    /** Unmaps the window. A second call does nothing. */
    @Override
    public void close() {
        observation.lifetime().close();
    }
}
