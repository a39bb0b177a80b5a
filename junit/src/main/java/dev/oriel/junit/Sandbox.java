package dev.oriel.junit;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A private directory for one test, and the processes that work in it. Closing it kills them and deletes the directory.
 * If the test's JVM is killed first, that happens all the same.
 *
 * {@snippet :
 * try (Sandbox sandbox = Sandbox.open()) {
 *     Peer server = sandbox.peer().start();
 *     server.run(() -> Peer.keep("comm", Communicator.open("shop", 0, 2)));
 *     server.kill();
 * }
 * }
 *
 * <p>The directory is made in {@code /dev/shm}, or in the one that the variable {@code ORIEL_DIR} names. Tests with a
 * sandbox each can use the same job names and run in parallel. All methods are thread-safe.
 */
public final class Sandbox implements AutoCloseable {
    private final TestRun run;
    private final Path directory;
    private final AtomicInteger jobs = new AtomicInteger();
    private final Set<Jvm> jvms = ConcurrentHashMap.newKeySet();
    private final Set<RankJob<?>> rankJobs = ConcurrentHashMap.newKeySet();
    private boolean closed;

    /** What each rank does. It is sent to the ranks as a {@link Peer.Task} is. */
    @FunctionalInterface
    public interface RankTask<T extends @Nullable Object> extends Serializable {
        /** Returns a serializable result, or null. */
        T call(Communicator world) throws Exception;
    }

    private Sandbox(TestRun run, Path directory) {
        this.run = run;
        this.directory = directory;
    }

    /** Makes an empty sandbox. */
    public static Sandbox open() {
        TestRun run = TestRun.enter();
        try {
            return new Sandbox(run, run.newDirectory());
        } catch (RuntimeException e) {
            run.leave();
            throw e;
        }
    }

    /** Returns the directory, which is the {@code ORIEL_DIR} of the sandbox's processes. */
    public Path directory() {
        return directory;
    }

    /** Returns the options with which the test's own JVM enters or observes a job in this sandbox. */
    public JobOptions options() {
        return JobOptions.defaults().withDirectory(directory);
    }

    /** Describes a new process, which {@link Peer.Builder#start} then starts. */
    public Peer.Builder peer() {
        return new Peer.Builder(this);
    }

    /**
     * Runs a task on every rank of a new job, and returns the results by rank. Use it where a {@link RankTest} does not
     * fit, as in a {@code @ParameterizedTest}. It fails as that does, with a deadline of 60 seconds. The JVMs are
     * reused for as long as any sandbox is open.
     *
     * @throws IllegalArgumentException unless there are from 1 to 256 ranks
     */
    public <T extends @Nullable Object> List<T> onRanks(int ranks, RankTask<T> task) {
        RankJob<T> job = newJob(ranks);
        try (job) {
            try {
                return job.run(task, Jvm.DEADLINE);
            } catch (InterruptedException e) {
                try {
                    throw job.failure("Interrupted while the ranks ran");
                } finally {
                    Thread.currentThread().interrupt();
                }
            }
        } finally {
            rankJobs.remove(job);
        }
    }

    <T extends @Nullable Object> RankJob<T> newJob(int ranks) {
        RankJob<T> job = new RankJob<>(run, directory, "ranks-" + jobs.incrementAndGet(), ranks);
        synchronized (this) {
            if (closed) {
                job.close();
            }
            rankJobs.add(job);
        }
        return job;
    }

    synchronized Jvm start(JvmCommand command) {
        if (closed) {
            throw new IllegalStateException("The sandbox is closed");
        }
        jvms.removeIf(Jvm::hasExited);
        Jvm jvm = run.start(command);
        jvms.add(jvm);
        return jvm;
    }

    /** Returns the failure for a process that does not answer, with what the jobs in the directory wait for. */
    AssertionError hang(String headline, Jvm busy) {
        return run.hang(headline, directory, List.of(busy));
    }

    /** Kills the processes that still run, and deletes the directory. Closing again does nothing. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            rankJobs.forEach(RankJob::close);
            jvms.forEach(Jvm::kill);
            TestRun.delete(directory);
        } finally {
            run.leave();
        }
    }
}
