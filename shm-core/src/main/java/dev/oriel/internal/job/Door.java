package dev.oriel.internal.job;

import dev.oriel.RmaException;
import dev.oriel.internal.sys.Descriptor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The lock under which a job is created, entered, left and removed. It is the kernel's lock on the job's directory, so
 * a holder's death releases it.
 */
public final class Door implements AutoCloseable {
    /** How long those wait who only tidy up, and can leave that to someone else. */
    private static final Duration TIDYING = Duration.ofSeconds(5);

    private final Descriptor directory;

    private Door(Descriptor directory) {
        this.directory = directory;
    }

    /** Takes the door of a folder, which is created if need be. */
    static Door take(JobFolder folder, Patience patience) {
        return take(folder, patience, true);
    }

    static Door takeExisting(JobFolder folder, Patience patience) {
        return take(folder, patience, false);
    }

    private static Door take(JobFolder folder, Patience patience, boolean create) {
        while (true) {
            if (create) {
                folder.create();
            } else if (!folder.exists()) {
                throw SharedFile.gone(folder.path());
            }
            Door door = tryTake(folder);
            if (door != null) {
                return door;
            }
            patience.pause("another process, perhaps a stopped one, to unlock " + folder.path());
        }
    }

    /** Takes the door of an existing folder, or returns null if there is none or the door stays locked. */
    static @Nullable Door takeToTidy(JobFolder folder) {
        Patience patience = new Patience(TIDYING);
        while (folder.exists()) {
            Door door = tryTake(folder);
            if (door != null || !patience.tryPause()) {
                return door;
            }
        }
        return null;
    }

    private static @Nullable Door tryTake(JobFolder folder) {
        Descriptor directory = Descriptor.openIfPresent(folder.path(), Descriptor.Mode.READ);
        if (directory == null) {
            return null;
        }
        try {
            if (directory.tryLock() && directory.isLinked()) { // the last holder may have removed it
                return new Door(directory);
            }
        } catch (RmaException e) {
            directory.close();
            throw e;
        }
        directory.close();
        return null;
    }

    @Override
    public void close() {
        directory.unlock();
        directory.close();
    }
}
