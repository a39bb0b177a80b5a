package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Platform;
import dev.oriel.internal.wait.Deadline;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The directory of one job, {@code BASE/NAME.oriel}, and the names of the files in it:
 *
 * <pre>
 * job                     see JobLayout
 * named-NAME              a window that ranks open by name; the only kind that a persistent job keeps
 * window-ID               a window that was created collectively
 * meeting-ID              a derived communicator
 * heap-RANK-INCARNATION   a rank's allocator memory
 * ended-RANK              a launcher's note that the rank's process has ended
 * lock                    in a job that a group may read: the file that has the kernel's locks
 * draft                   a file that is being written
 * exit-ID                 a link to the folder itself, through which an exiting JVM deletes the files
 * </pre>
 */
public final class JobFolder {
    public static final String NAMED_WINDOW = "named-";
    public static final String WINDOW = "window-";
    public static final String MEETING = "meeting-";
    public static final String HEAP = "heap-";

    static final String ENDED = "ended-";

    private static final String DRAFT = "draft";
    private static final String EXIT_LINK = "exit-";

    private static final List<String> TRANSIENT = List.of(WINDOW, MEETING, HEAP, DRAFT, EXIT_LINK);
    private static final String JOB_FILE = "job";
    private static final String SUFFIX = ".oriel";

    private final Path base;
    private final String name;
    private final Path path;

    /** Once this JVM is to delete the files as it exits: the link to them, and whether named windows stay. */
    private volatile @Nullable Path exitLink;

    private boolean keepsNamedAtExit;

    private JobFolder(Path base, String name) {
        this.base = base.toAbsolutePath();
        this.name = name;
        path = this.base.resolve(Names.encode(name) + SUFFIX);
    }

    public static JobFolder of(Path base, String job) {
        Platform.check();
        return new JobFolder(base, Names.check("job", job));
    }

    /** Returns {@code ORIEL_DIR}, or this user's folder in {@code /dev/shm}. */
    public static Path defaultBase() {
        String chosen = Settings.system().text("ORIEL_DIR").orElse(null);
        return chosen != null ? Path.of(chosen) : userBase();
    }

    private static Path userBase() {
        Platform.check();
        return Path.of("/dev/shm/oriel-" + Integer.toUnsignedString(Linux.effectiveUserId()));
    }

    /** Returns the folders of all jobs under a base, by name. */
    public static List<JobFolder> list(Path base) {
        List<JobFolder> folders = new ArrayList<>();
        for (String entry : entries(base)) {
            if (entry.endsWith(SUFFIX)) {
                try {
                    folders.add(of(base, Names.decode(entry.substring(0, entry.length() - SUFFIX.length()))));
                } catch (IllegalArgumentException | RmaException _) {
                    // Not a name that Oriel writes.
                }
            }
        }
        return folders;
    }

    private static List<String> entries(Path directory) {
        String[] entries = directory.toFile().list();
        if (entries == null) {
            return List.of();
        }
        Arrays.sort(entries);
        return Arrays.asList(entries);
    }

    public Path base() {
        return base;
    }

    public String name() {
        return name;
    }

    public Path path() {
        return path;
    }

    public Path jobFile() {
        return path.resolve(JOB_FILE);
    }

    public Path file(String prefix, String name) {
        if (exitLink != null) {
            deleteAtExit(prefix + name); // a shutdown hook may be about to create it
        }
        return path.resolve(prefix + name);
    }

    public Path file(String prefix, long id) {
        return file(prefix, Long.toHexString(id));
    }

    /** Undoes {@link #file(String, long)}; 0 for any other name. */
    public static long idOf(Path file) {
        String name = String.valueOf(file.getFileName());
        try {
            return Long.parseLong(name.substring(name.indexOf('-') + 1), 16);
        } catch (NumberFormatException _) {
            return 0;
        }
    }

    public List<Path> files(String prefix) {
        List<Path> files = new ArrayList<>();
        for (String entry : entries(path)) {
            if (entry.startsWith(prefix)) {
                files.add(path.resolve(entry));
            }
        }
        return files;
    }

    /** Returns a positive number that no other process is likely to draw. */
    public static long randomId() {
        return 1
                + ((ThreadLocalRandom.current().nextLong()
                                + ProcessHandle.current().pid())
                        >>> 2);
    }

    /** Returns whether the folder exists, and refuses one that is not safe to use. */
    public boolean exists() {
        return (!base.equals(userBase()) || PrivateDirectory.exists(base)) && PrivateDirectory.exists(path);
    }

    /** As {@link #exists}, for one who only reads, and so may look at another user's job. */
    public boolean existsToRead() {
        return (!base.equals(userBase()) || PrivateDirectory.exists(base)) && PrivateDirectory.existsWithAnyOwner(path);
    }

    /** A directory of the user's choosing that exists is taken as it is. */
    void createBaseForReaders() {
        if (!base.equals(userBase()) && !Files.isDirectory(base)) {
            PrivateDirectory.createWithParents(base);
            Readers.showJobsIn(base);
        }
    }

    /** See {@link Readers#admit}. */
    void admitReaders(String group) {
        if (!group.isEmpty() && base.equals(userBase())) {
            Readers.showJobsIn(base);
        }
        if (group.isEmpty() && hasOnlyLockFile()) {
            delete(); // a former reader may hold the lock on this directory, but not on a new one
        } else {
            Readers.admit(this, group);
        }
    }

    boolean hasOnlyLockFile() {
        return entries(path).equals(List.of(Readers.LOCK_FILE));
    }

    public RmaException noSuchJob() {
        return new RmaException(ErrorClass.COMM, "There is no job \"" + name + "\" in " + base);
    }

    void create() {
        do {
            if (!base.equals(userBase()) || !PrivateDirectory.create(base)) {
                PrivateDirectory.createWithParents(base);
            }
        } while (!PrivateDirectory.create(path)); // the last job to end removes the user's folder
    }

    /**
     * Creates a file to be {@linkplain #publish published}. The caller holds the directory lock, so an earlier draft is
     * an orphan.
     */
    public SharedFile createDraft() {
        Path draft = path.resolve(DRAFT);
        SharedFile.delete(draft);
        return SharedFile.create(draft);
    }

    public void publish(SharedFile draft, Path name) {
        try {
            Files.move(draft.path(), name);
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot create " + name + ": " + e, e);
        }
    }

    /** Tells the ranks that wait in a join, now or later, that this one will not come. */
    public void noteEnded(int rank) {
        try {
            JobDirectoryLock.runCreating(this, new Deadline(JobDirectoryLock.TIDYING), () -> {
                if (!hasEnded(rank)) {
                    SharedFile.create(file(ENDED, Integer.toString(rank))).close();
                }
                try (JobFile file = JobFile.open(this, Descriptor.Mode.WRITE)) {
                    if (file != null && rank < file.size()) {
                        file.set(rank, JobLayout.ENDED_OFFSET);
                    }
                }
            });
        } catch (RmaException _) {
            // Only a courtesy: without the note the join times out.
        }
    }

    /** Lets the next process of a rank take the place of one that has ended, even if that left the job first. */
    public void noteRestart(int rank) {
        try (JobFile file = JobFile.open(this, Descriptor.Mode.READ)) {
            if (file != null && rank < file.size() && Liveness.forObserver(file).ofLatest(rank) == Fate.LEFT) {
                noteEnded(rank);
            }
        } catch (RmaException _) {
            // The new process meets the same error, and reports it.
        }
    }

    boolean hasEnded(int rank) {
        return Files.exists(file(ENDED, Integer.toString(rank)));
    }

    /**
     * Removes the job unless it is persistent, any of its processes is left, or it cannot be read.
     *
     * @return whether the job is gone
     */
    public boolean removeIfDead() {
        try {
            AtomicBoolean removed = new AtomicBoolean();
            boolean locked = JobDirectoryLock.runIfPossible(this, JobDirectoryLock.TIDYING, () -> {
                try (JobFile file = JobFile.open(this, Descriptor.Mode.READ)) {
                    removed.set(file == null || !(file.hasProcesses() || file.outlivesItsRanks()));
                }
                if (removed.get()) {
                    delete();
                }
            });
            return locked ? removed.get() : !exists();
        } catch (RmaException unreadable) {
            return false;
        }
    }

    /**
     * Removes the job even if it is persistent or damaged, but not while any of its processes is left.
     *
     * @return whether there was such a job
     */
    public boolean remove() {
        if (!exists()) {
            return false;
        }
        JobDirectoryLock.runCreating(this, new Deadline(JobDirectoryLock.TIDYING), () -> {
            if (isRunning()) {
                throw new RmaException(ErrorClass.COMM, "Job \"" + name + "\" is running; stop its ranks first");
            }
            delete();
        });
        return true;
    }

    /** Goes by the kernel's locks, even if the job's file is damaged. */
    private boolean isRunning() {
        try (JobFile file = JobFile.open(this, Descriptor.Mode.READ)) {
            return file != null && file.hasProcesses();
        } catch (RmaException damaged) {
            return isMarked(jobFile()) || isMarked(path.resolve(Readers.LOCK_FILE));
        }
    }

    private static boolean isMarked(Path locked) {
        try (Descriptor file = Descriptor.openIfPresent(locked, Descriptor.Mode.READ)) {
            return file != null && file.isMarked(0, JobLayout.MAX_RANKS);
        }
    }

    /**
     * Has the JVM delete the files after its last shutdown hook, since hooks may still use them. That order cannot be
     * withdrawn, so it goes through a link: if the job is removed earlier, the link goes too, and a new job of this
     * name is safe. The caller holds the directory lock.
     */
    synchronized void deleteAtExit(boolean keepsNamed) {
        if (exitLink != null) {
            return;
        }
        Path link = file(EXIT_LINK, randomId());
        try {
            Files.createSymbolicLink(link, Path.of("."));
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot create " + link + ": " + e, e);
        }
        if (base.equals(userBase())) { // the JVM deletes in the opposite order, and only empty folders
            deleteOnExit(base);
        }
        deleteOnExit(path);
        deleteOnExit(link);
        keepsNamedAtExit = keepsNamed;
        exitLink = link;
        if (!keepsNamed) { // it goes last: without it, a job that is still there would pass for a dead one
            deleteOnExit(link.resolve(Readers.LOCK_FILE));
        }
        for (String entry : entries(path)) {
            deleteAtExit(entry);
        }
    }

    private void deleteAtExit(String entry) {
        boolean doomed = !keepsNamedAtExit && (entry.equals(JOB_FILE) || entry.startsWith(NAMED_WINDOW));
        for (String prefix : TRANSIENT) {
            doomed |= entry.startsWith(prefix) && !prefix.equals(EXIT_LINK);
        }
        if (doomed || entry.startsWith(ENDED)) {
            deleteOnExit(Objects.requireNonNull(exitLink).resolve(entry));
        }
    }

    private static void deleteOnExit(Path file) {
        try {
            file.toFile().deleteOnExit();
        } catch (IllegalStateException _) {
            // Too late. The next start, or oriel clean, removes it.
        }
    }

    /** Deletes what only running ranks can use. The caller holds the directory lock. */
    void deleteTransientFiles() {
        for (String prefix : TRANSIENT) {
            deleteAll(prefix);
        }
    }

    /**
     * Deletes the job's contents, main file first so that a half-deleted job is no job. The caller holds the directory
     * lock.
     */
    void deleteJob() {
        SharedFile.delete(jobFile());
        deleteAll(NAMED_WINDOW);
        deleteTransientFiles();
    }

    /** Deletes the folder too, unless it holds files that are not Oriel's. The caller holds the directory lock. */
    void delete() {
        deleteJob();
        deleteAll(ENDED);
        SharedFile.delete(path.resolve(Readers.LOCK_FILE));
        File directory = path.toFile();
        if (directory.delete() && base.equals(userBase())) {
            boolean _ = base.toFile().delete(); // fails while there are other jobs
        }
    }

    void deleteAll(String prefix) {
        for (Path file : files(prefix)) {
            SharedFile.delete(file);
        }
    }
}
