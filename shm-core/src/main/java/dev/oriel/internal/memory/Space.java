package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.File;
import java.nio.file.Path;
import java.util.Objects;

/** Checks that there is room for a request for shared memory, and builds the error if there is not. */
final class Space {
    /** Smaller requests go straight to the kernel: looking first would cost more than they do. */
    static final long CHECKED_BYTES = 1L << 20;

    private Space() {}

    /** Refuses what cannot fit, before it fills the file system under everyone else. */
    static void check(Path file, long bytes) {
        if (bytes >= CHECKED_BYTES) {
            File directory = directoryOf(file);
            if (directory.getTotalSpace() > 0 && bytes > directory.getUsableSpace()) {
                throw exhausted(file, bytes, 0);
            }
            MemoryCgroup.OWN.check(bytes, bytes);
        }
    }

    static RmaException exhausted(Path file, long wanted, long alreadyTaken) {
        File directory = directoryOf(file);
        return new RmaException(
                ErrorClass.NO_MEM,
                "Cannot reserve " + wanted + " bytes in " + directory + ": "
                        + (directory.getUsableSpace() + alreadyTaken) + " bytes are free. Make room (oriel clean),"
                        + " enlarge the file system (docker run --shm-size), or point ORIEL_DIR at a larger one");
    }

    private static File directoryOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent()).toFile();
    }
}
