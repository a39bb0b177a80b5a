package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The directory of one job, {@code BASE/NAME.oriel}, and the names of the files in it:
 *
 * <pre>
 * job                     see JobLayout
 * named-NAME              a window that ranks open by name; the only kind that a persistent job keeps
 * window-ID               a window that was created collectively
 * meeting-ID              a derived communicator, until its ranks have mapped it
 * heap-RANK-INCARNATION   a rank's allocator memory
 * ended-RANK              a launcher's note that the rank's process has ended
 * draft-ID                a file that is being written
 * </pre>
 */
public final class JobFolder {
    public static final String NAMED_WINDOW = "named-";
    public static final String WINDOW = "window-";
    public static final String MEETING = "meeting-";
    public static final String HEAP = "heap-";

    static final String ENDED = "ended-";
    static final String DRAFT = "draft-";

    private static final String JOB_FILE = "job";
    private static final String SUFFIX = ".oriel";

    private final Path base;
    private final String name;
    private final Path path;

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
        return path.resolve(prefix + name);
    }

    public Path file(String prefix, long id) {
        return file(prefix, Long.toHexString(id));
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

    /** Returns a positive number that no other file or window of the job has. */
    public static long newId() {
        return 1
                + ((ThreadLocalRandom.current().nextLong()
                                + ProcessHandle.current().pid())
                        >>> 2);
    }

    /** Returns whether the folder exists, and refuses one that is not safe to use. */
    public boolean exists() {
        return (!base.equals(userBase()) || PrivateDirectory.exists(base)) && PrivateDirectory.exists(path);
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

    /** Creates a file to be {@linkplain #publish published}. The caller holds the door, so other drafts are orphans. */
    public SharedFile createDraft() {
        deleteAll(DRAFT);
        return SharedFile.create(file(DRAFT, newId()));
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
        try (Door _ = Door.take(this, new Patience(Duration.ofSeconds(5)))) {
            if (!hasEnded(rank)) {
                SharedFile.create(file(ENDED, Integer.toString(rank))).close();
            }
        } catch (RmaException _) {
            // Only a courtesy: without the note the join times out.
        }
    }

    /** Lets the next process of a rank take the place of one that has ended, even if that left the job first. */
    public void noteRestart(int rank) {
        try (JobFile file = JobFile.open(this, Descriptor.Mode.READ)) {
            if (file != null && rank < file.size() && file.state(rank) == RankState.LEFT) {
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
        try (Door door = Door.takeToTidy(this)) {
            if (door == null) {
                return !exists();
            }
            try (JobFile file = JobFile.open(this, Descriptor.Mode.READ)) {
                if (file != null && (file.isAnyonePresent() || file.outlivesItsRanks())) {
                    return false;
                }
            }
            delete();
            return true;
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
        try (Door _ = Door.take(this, new Patience(Duration.ofSeconds(5)));
                Descriptor file = Descriptor.openIfPresent(jobFile(), Descriptor.Mode.READ)) {
            if (file != null && file.isMarked(0, JobLayout.MAX_RANKS)) {
                throw new RmaException(ErrorClass.COMM, "Job \"" + name + "\" is running; stop its ranks first");
            }
            delete();
            return true;
        }
    }

    /** Deletes what only running ranks can use. The caller holds the door. */
    void deleteTransientFiles() {
        deleteAll(WINDOW);
        deleteAll(MEETING);
        deleteAll(HEAP);
        deleteAll(DRAFT);
    }

    /** Deletes the job's contents, main file first so that a half-deleted job is no job. The caller holds the door. */
    void deleteJob() {
        SharedFile.delete(jobFile());
        deleteAll(NAMED_WINDOW);
        deleteTransientFiles();
    }

    /** Deletes the folder too, unless it holds files that are not Oriel's. The caller holds the door. */
    void delete() {
        deleteJob();
        deleteAll(ENDED);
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
