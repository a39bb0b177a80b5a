package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Linux;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Objects;

/** Directories that only this user can write to. In {@code /dev/shm} anyone could have put something in their place. */
final class PrivateDirectory {
    private static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    private static final int TYPE_BITS = 0xf000;
    private static final int DIRECTORY = 0x4000;
    private static final int SYMBOLIC_LINK = 0xa000;
    private static final int PERMISSION_BITS = 0xfff;
    private static final int WRITABLE_BY_OTHERS = 0b000_010_010;

    /** Set-group-id, and everything for the group. */
    private static final int FS_GROUP = 0b010_000_111_000;

    private PrivateDirectory() {}

    /** Makes sure that the directory exists and is private; returns false if its parent is missing. */
    static boolean create(Path path) {
        try {
            while (!exists(path)) {
                try {
                    Files.createDirectory(path, OWNER_ONLY);
                } catch (FileAlreadyExistsException _) {
                    // Another rank was quicker. Look at what it made.
                }
            }
            return true;
        } catch (NoSuchFileException noParent) {
            return false;
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    /** Creates a directory of the user's choosing. If it exists, it is taken as it is. */
    static void createWithParents(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(path, OWNER_ONLY);
            }
        } catch (IOException e) {
            throw failure(path, e);
        }
    }

    static boolean exists(Path path) {
        return exists(path, false);
    }

    static boolean existsWithAnyOwner(Path path) {
        return exists(path, true);
    }

    private static boolean exists(Path path, boolean anyOwner) {
        Map<String, Object> status;
        try {
            status = Files.readAttributes(path, "unix:mode,uid", LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw failure(path, e);
        }
        int mode = (Integer) Objects.requireNonNull(status.get("mode"));
        int owner = (Integer) Objects.requireNonNull(status.get("uid"));
        if ((mode & TYPE_BITS) != DIRECTORY) {
            throw refusal(path, (mode & TYPE_BITS) == SYMBOLIC_LINK ? "it is a symbolic link" : "it is no directory");
        }
        if ((!anyOwner && owner != Linux.effectiveUserId()) || (mode & WRITABLE_BY_OTHERS) != 0) {
            throw refusal(
                    path,
                    "it has " + ownership(owner, mode) + ", but must be writable by " + (anyOwner ? "its owner" : me())
                            + " alone"
                            + ((mode & FS_GROUP) == FS_GROUP
                                    ? ". Kubernetes sets that mode when it mounts a volume with fsGroup: run "
                                            + "chmod -R g-w on the folder, and set fsGroupChangePolicy: OnRootMismatch"
                                    : ""));
        }
        return true;
    }

    private static RmaException failure(Path path, IOException cause) {
        if (cause instanceof AccessDeniedException) {
            for (Path parent = path.getParent(); parent != null; parent = parent.getParent()) {
                try {
                    int owner = (Integer) Files.getAttribute(parent, "unix:uid");
                    int mode = (Integer) Files.getAttribute(parent, "unix:mode");
                    return refusal(path, parent + " has " + ownership(owner, mode) + ", which shuts out " + me());
                } catch (IOException _) {
                    // The obstacle lies further up.
                }
            }
        }
        return new RmaException(ErrorClass.IO, "Cannot use " + path + " for a job's files: " + cause, cause);
    }

    private static String ownership(int owner, int mode) {
        return "owner uid " + Integer.toUnsignedString(owner) + " and mode 0"
                + Integer.toOctalString(mode & PERMISSION_BITS);
    }

    private static String me() {
        return "uid " + Integer.toUnsignedString(Linux.effectiveUserId());
    }

    private static RmaException refusal(Path path, String reason) {
        return new RmaException(ErrorClass.IO, "Refusing " + path + " for a job's files: " + reason);
    }
}
