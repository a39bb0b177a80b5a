package dev.oriel.internal.job;

import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.wait.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The lock under which a job is created, entered, left and removed, and under which its names change. It is the
 * kernel's lock on the job's directory, so a holder's death releases it. A job with {@link Readers} has a
 * file for it.
 *
 * <p>A virtual thread could be unmounted while it holds the lock, and other processes would then wait for this JVM's
 * scheduler. So its work runs on a platform thread.
 */
final class JobDirectoryLock {
    /** How long those wait who only tidy up, and can leave that to someone else. */
    static final Duration TIDYING = Duration.ofSeconds(5);

    private JobDirectoryLock() {}

    /** Runs work under the lock of a folder, which is created if need be. */
    static void runCreating(JobFolder folder, Deadline deadline, Runnable work) {
        folder.create();
        while (!tryRun(folder, work, true)) {
            pause(folder, deadline);
            folder.create();
        }
    }

    /** Runs work under the lock of a folder that must exist. */
    static void run(JobFolder folder, Deadline deadline, Runnable work) {
        while (folder.exists()) {
            if (tryRun(folder, work, false)) {
                return;
            }
            pause(folder, deadline);
        }
        throw SharedFile.gone(folder.path());
    }

    /** Runs work under the lock, or returns false if there is no folder or it stays locked for that long. */
    static boolean runIfPossible(JobFolder folder, Duration patience, Runnable work) {
        Deadline deadline = new Deadline(patience);
        while (folder.exists()) {
            if (tryRun(folder, work, false)) {
                return true;
            } else if (!deadline.tryPause()) {
                break;
            }
        }
        return false;
    }

    private static void pause(JobFolder folder, Deadline deadline) {
        deadline.pause("another process, perhaps a stopped one, to unlock " + folder.path());
    }

    private static boolean tryRun(JobFolder folder, Runnable work, boolean creating) {
        if (!Thread.currentThread().isVirtual()) {
            return tryRunHere(folder, work, creating);
        }
        try {
            return CompletableFuture.supplyAsync(
                            () -> tryRunHere(folder, work, creating),
                            Thread.ofPlatform().name("oriel-directory")::start)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static boolean tryRunHere(JobFolder folder, Runnable work, boolean creating) {
        boolean hasReaders = Readers.areAdmitted(folder);
        try (Descriptor directory = hasReaders
                ? Readers.openLockFile(folder, Descriptor.Mode.WRITE)
                : Descriptor.openIfPresent(folder.path(), Descriptor.Mode.READ)) {
            if (directory == null || !directory.tryLock()) {
                return false;
            }
            try {
                // The last holder may have changed the mode or removed the folder. The mode comes first: it is read by
                // name, and is this folder's only if the folder is still there afterwards.
                if (Readers.areAdmitted(folder) != hasReaders || !directory.isLinked()) {
                    return false;
                }
                try {
                    work.run();
                } finally {
                    if (hasReaders && !creating && directory.isLinked() && folder.hasOnlyLockFile()) {
                        folder.delete(); // opening the lock may have made it anew, and so kept a removal from ending
                    }
                }
                return true;
            } finally {
                directory.unlock();
            }
        }
    }
}
