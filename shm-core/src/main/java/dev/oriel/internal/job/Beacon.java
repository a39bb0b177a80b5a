package dev.oriel.internal.job;

import dev.oriel.RmaException;
import dev.oriel.internal.sys.Descriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A sign that a job is running which survives the deletion of the job's files: each rank marks one byte, chosen by the
 * job's path, of the directory above all jobs. Without it a late rank would quietly found a second job of the same
 * name. Where that directory cannot be locked, there is no beacon.
 */
final class Beacon implements AutoCloseable {
    private final @Nullable Descriptor directory;
    private final long offset;

    private Beacon(@Nullable Descriptor directory, long offset) {
        this.directory = directory;
        this.offset = offset;
    }

    static Beacon of(JobFolder folder) {
        Descriptor directory = null;
        try {
            Path base = folder.base().toRealPath();
            long hash = (long) Files.getAttribute(base, "unix:dev");
            for (char c : (base + "/" + folder.name()).toCharArray()) {
                hash = (hash ^ c) * 0x100_0000_01b3L;
            }
            directory = Descriptor.openIfPresent(base.resolve(".."), Descriptor.Mode.READ);
            Beacon beacon = new Beacon(directory, hash >>> 2);
            beacon.isLit(); // fails here, if at all
            return beacon;
        } catch (IOException | RmaException unavailable) {
            if (directory != null) {
                directory.close();
            }
            return new Beacon(null, 0);
        }
    }

    /** Returns whether another rank has lit it. */
    boolean isLit() {
        return directory != null && directory.isMarked(offset, 1);
    }

    void light() {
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
