package dev.oriel.internal.job;

import dev.oriel.RmaException;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.sys.Descriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Shows that a job is running even after its files have been deleted. Each rank holds a file lock on one byte of the
 * directory above all jobs, at an offset derived from the job's path. Without it, a late rank would silently create a
 * second job of the same name. Where that directory cannot be locked, there is no marker.
 */
final class RunningMarker implements AutoCloseable {
    private final @Nullable Descriptor directory;
    private final long offset;

    private RunningMarker(@Nullable Descriptor directory, long offset) {
        this.directory = directory;
        this.offset = offset;
    }

    static RunningMarker of(JobFolder folder) {
        Descriptor directory = null;
        try {
            Path base = folder.base().toRealPath();
            long hash = Names.hash((long) Files.getAttribute(base, "unix:dev"), base + "/" + folder.name());
            directory = Descriptor.openIfPresent(base.resolve(".."), Descriptor.Mode.READ);
            RunningMarker marker = new RunningMarker(directory, hash >>> 2);
            marker.isSetByOthers(); // fails here, if at all
            return marker;
        } catch (IOException | RmaException unavailable) {
            if (directory != null) {
                directory.close();
            }
            return new RunningMarker(null, 0);
        }
    }

    /** Returns whether another rank has set it. */
    boolean isSetByOthers() {
        return directory != null && directory.isMarked(offset, 1);
    }

    void set() {
        if (directory != null) {
            directory.mark(offset);
        }
    }

    @Override
    public void close() {
        if (directory != null) {
            directory.close();
        }
    }
}
