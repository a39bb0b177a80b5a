package dev.oriel.internal.window;

import dev.oriel.Flavor;
import dev.oriel.RmaException;
import dev.oriel.internal.collective.Derivation;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sys.Descriptor;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes the files that nobody holds any more, because their last holder died, or left the job without closing them.
 * One rank runs it after each such event, under the directory lock.
 */
public final class Sweeper implements Runnable {
    private final Job job;

    public Sweeper(Job job) {
        this.job = job;
    }

    @Override
    public void run() {
        JobFolder folder = job.folder();
        Set<Path> heapsInUse = new HashSet<>();
        List<Path> heaps = folder.files(JobFolder.HEAP); // first: an owner may come after its rank is looked at
        for (int rank = 0; rank < job.size(); rank++) {
            int incarnation = job.liveness().latest(rank);
            if (job.liveness().of(rank, incarnation).mayWrite()) {
                heapsInUse.add(job.heapFile(rank, incarnation));
            }
        }
        for (Path window : folder.files(JobFolder.WINDOW)) {
            removeIfDeserted(job, window, heapsInUse);
        }
        for (Path meeting : folder.files(JobFolder.MEETING)) {
            try (SharedFile file = SharedFile.openIfPresent(meeting, Descriptor.Mode.READ)) {
                if (file != null && !Derivation.isHeld(job, file, JobFolder.idOf(meeting))) {
                    file.delete();
                }
            }
        }
        for (Path heap : heaps) {
            if (!heapsInUse.contains(heap)) {
                SharedFile.delete(heap);
            }
        }
    }

    /** Removes a window that was created collectively if nobody holds it, and returns whether it did. */
    static boolean removeIfDeserted(Job job, Path path) {
        boolean removed = removeIfDeserted(job, path, new HashSet<>());
        job.checkOpen();
        return removed;
    }

    /** A dynamic window that stays keeps its ranks' heaps, which peers map when they first need them. */
    private static boolean removeIfDeserted(Job job, Path path, Set<Path> heapsInUse) {
        boolean beingCreated = job.isCreatorAlive(JobFolder.idOf(path)); // first: it may finish and then die
        try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
            if (file == null) {
                return false;
            }
            WindowHeader header = headerOf(file, job);
            if (header == null) {
                if (!beingCreated) {
                    file.delete();
                }
                return false;
            }
            try (Mapping control = file.map(0, WindowLayout.controlEnd(header.size()), 1)) {
                WindowOpeners openers = header.openers(job.liveness(), control);
                if (!(beingCreated && !openers.haveAllOpened()) && !openers.isHeld() && job.isMapped()) {
                    NamedWindows.remove(job, header, path);
                    return true;
                }
                for (int rank = 0; header.flavor() == Flavor.DYNAMIC && rank < header.size(); rank++) {
                    int incarnation = Opening.incarnation(openers.opening(rank));
                    heapsInUse.add(job.heapFile(header.parts().get(rank).jobRank(), incarnation));
                }
                return false;
            }
        }
    }

    private static @Nullable WindowHeader headerOf(SharedFile file, Job job) {
        try {
            return WindowHeader.read(file).checkRanks(file, job.size());
        } catch (RmaException unfinished) {
            return null;
        }
    }
}
