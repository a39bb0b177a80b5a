package dev.oriel;

import dev.oriel.internal.config.Names;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/**
 * How to enter a job. Immutable: each {@code with} method returns a copy. {@link Communicator#world()} always uses the
 * {@linkplain #defaults() defaults}.
 */
public final class JobOptions {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private enum NamedPolicy {
        ADAPTIVE,
        SPIN,
        SLEEP
    }

    private final Path directory;
    private final Duration timeout;
    private final WaitPolicy waitPolicy;
    private final boolean persistent;
    private final String label;
    private final String readers;

    private JobOptions(
            Path directory, Duration timeout, WaitPolicy waitPolicy, boolean persistent, String label, String readers) {
        this.readers = readers;
        this.directory = directory;
        this.timeout = timeout;
        this.waitPolicy = waitPolicy;
        this.persistent = persistent;
        this.label = label;
    }

    /**
     * Returns the options that {@code ORIEL_DIR}, {@code ORIEL_JOIN_TIMEOUT}, {@code ORIEL_WAIT} and {@code
     * ORIEL_READERS} set; without them, a folder of this user's in {@code /dev/shm}, 60 seconds, {@link
     * WaitPolicy#ADAPTIVE} and no readers.
     *
     * @throws RmaException of class {@code ARG} if a variable has a bad value
     */
    public static JobOptions defaults() {
        Settings settings = Settings.system();
        WaitPolicy policy =
                switch (settings.choice("ORIEL_WAIT", NamedPolicy.class).orElse(NamedPolicy.ADAPTIVE)) {
                    case ADAPTIVE -> WaitPolicy.ADAPTIVE;
                    case SPIN -> WaitPolicy.SPIN;
                    case SLEEP -> WaitPolicy.SLEEP;
                };
        Duration timeout = settings.duration("ORIEL_JOIN_TIMEOUT").orElse(DEFAULT_TIMEOUT);
        return new JobOptions(
                JobFolder.defaultBase(),
                timeout,
                policy,
                false,
                "",
                settings.text("ORIEL_READERS").orElse("").strip());
    }

    /** Sets the directory that holds the job's folder. It should be on a tmpfs, and all ranks must name the same. */
    public JobOptions withDirectory(Path path) {
        return new JobOptions(Objects.requireNonNull(path), timeout, waitPolicy, persistent, label, readers);
    }

    /**
     * Sets how long to wait for the other ranks in a join, and for an earlier process with the same rank to finish
     * exiting.
     */
    public JobOptions withTimeout(Duration limit) {
        return new JobOptions(directory, Objects.requireNonNull(limit), waitPolicy, persistent, label, readers);
    }

    /** Sets how this rank waits. Ranks may differ. */
    public JobOptions withWaitPolicy(WaitPolicy policy) {
        return new JobOptions(directory, timeout, Objects.requireNonNull(policy), persistent, label, readers);
    }

    /**
     * Sets whether a job that this rank creates keeps its {@linkplain Window#open named windows} while no rank is
     * running, until it is {@linkplain Communicator#remove removed}.
     */
    public JobOptions withPersistence(boolean keeps) {
        return new JobOptions(directory, timeout, waitPolicy, keeps, label, readers);
    }

    /**
     * Sets a label that tells others what this process is; see {@link Communicator#status}.
     *
     * @throws RmaException of class {@code ARG} if it has a control character, or more than 72 bytes of UTF-8
     */
    public JobOptions withLabel(String text) {
        return new JobOptions(directory, timeout, waitPolicy, persistent, Names.checkLabel(text), readers);
    }

    /**
     * Sets a Unix group, by name or number, whose members may observe and inspect a job that this rank creates. They
     * can neither write to it nor lock it. This user must be a member. With the empty string, only the owner may.
     */
    public JobOptions withReaders(String group) {
        return new JobOptions(directory, timeout, waitPolicy, persistent, label, Objects.requireNonNull(group));
    }

    JobFolder folder(String job) {
        return JobFolder.of(directory, job);
    }

    JobRequest request(String job, int rank, int size, JobRequest.Entry entry) {
        return new JobRequest(
                folder(job), rank, size, entry, persistent, timeout, waitPolicy.backoff(), label, readers);
    }
}
