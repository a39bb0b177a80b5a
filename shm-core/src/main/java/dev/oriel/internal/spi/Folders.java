package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.window.ApiAccess;
import java.lang.invoke.MethodHandles;

/** Finds a job's files, from a process that does not have to be one of its ranks. */
public final class Folders {
    private Folders() {}

    public static JobFolder of(JobOptions options, String job) {
        try {
            MethodHandles.publicLookup().ensureInitialized(Communicator.class); // which provides the access
        } catch (IllegalAccessException e) {
            throw new LinkageError("Communicator is not public", e);
        }
        return ApiAccess.get().folderOf(options, job);
    }
}
