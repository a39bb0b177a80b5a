package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Looks for a cause in the environment, such as systemd or the file system's type, when a job's files fail. */
public final class Causes {
    private Causes() {}

    /** Returns a sentence to append to the error for a deleted file, or nothing. */
    public static String ofDeletion(Path file) {
        return ofDeletion(file, Files.isDirectory(Path.of("/run/systemd/system")), Linux.effectiveUserId());
    }

    static String ofDeletion(Path file, boolean underSystemd, int user) {
        return underSystemd && user != 0 && file.startsWith("/dev/shm")
                ? ". systemd deletes a user's files in /dev/shm at logout, unless logind.conf has RemoveIPC=no or the"
                        + " user has loginctl enable-linger; and when a unit with RemoveIPC= or DynamicUser= stops"
                : "";
    }

    /** Returns the error to throw for one that was met while a job was created in a directory. */
    public static RmaException ofFailedCreation(Path directory, RmaException error) {
        try {
            String type = Files.getFileStore(directory).type();
            if (List.of("hugetlbfs", "ramfs").contains(type)) {
                return new RmaException(
                        ErrorClass.IO,
                        "Cannot keep a job in " + directory + ", which is on " + type + ": Oriel has to reserve and"
                                + " write small ranges. Use a tmpfs, where WindowOptions.withHugePages works too",
                        error);
            }
        } catch (IOException e) {
            error.addSuppressed(e);
        }
        return error;
    }
}
