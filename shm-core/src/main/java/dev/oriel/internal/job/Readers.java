package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a Unix group read a job. The folder's mode says so, and each new file takes its group and mode from there.
 *
 * <p>Whoever can read a file can also lock it, and so could keep ranks out or have a dead one seem alive. In such a job
 * the kernel's locks therefore go on one more file, which only the owner can open.
 */
final class Readers {
    static final String LOCK_FILE = "lock";

    private static final int PRIVATE = 0b111_000_000;
    private static final int SET_GROUP_ID = 0b010_000_000_000;
    private static final int GROUP_READS = PRIVATE | 0b000_101_000 | SET_GROUP_ID;
    private static final int ALL_LIST = PRIVATE | 0b000_101_101;

    private Readers() {}

    /**
     * Opens a folder to a group, or with an empty name closes it. That changes which file is the directory lock, so the
     * caller holds that lock, and does nothing more under it.
     */
    static void admit(JobFolder folder, String group) {
        Path path = folder.path();
        try {
            if (!group.isEmpty()) {
                Files.setAttribute(
                        path,
                        "posix:group",
                        path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName(group));
            }
            Files.setAttribute(path, "unix:mode", group.isEmpty() ? PRIVATE : GROUP_READS);
        } catch (IOException e) {
            folder.delete();
            String cause = e instanceof UserPrincipalNotFoundException
                    ? "there is no such group"
                    : "this user has to be a member of it (" + e + ")";
            throw new RmaException(ErrorClass.ARG, "Cannot let the group \"" + group + "\" read a job: " + cause, e);
        }
    }

    /** Lets everybody see the names of the jobs in a directory. */
    static void showJobsIn(Path base) {
        try {
            Files.setAttribute(base, "unix:mode", ALL_LIST);
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot let a group into " + base + ": " + e, e);
        }
    }

    /** Opens the file for the kernel's locks. Returns null for one of the readers, or if there is nothing to lock. */
    static @Nullable Descriptor openLockFile(JobFolder folder, Descriptor.Mode mode) {
        Path path = folder.path().resolve(LOCK_FILE);
        if (mode != Descriptor.Mode.READ) {
            return Descriptor.openIfPresent(path, Descriptor.Mode.WRITE_OR_CREATE);
        }
        return Files.isReadable(path) ? Descriptor.openIfPresent(path, mode) : null;
    }

    static boolean areAdmitted(JobFolder folder) {
        return SharedFile.isReadByGroup(folder.path());
    }
}
