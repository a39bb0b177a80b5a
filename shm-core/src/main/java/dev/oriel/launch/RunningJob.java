package dev.oriel.launch;

import dev.oriel.RmaException;
import dev.oriel.internal.launch.JobPlan;
import dev.oriel.internal.launch.Supervisor;
import java.nio.file.Path;
import java.util.OptionalInt;

/**
 * A job that a {@link Launcher} has started. It is thread-safe. No call is collective, and none blocks unless it says
 * so.
 */
public final class RunningJob implements AutoCloseable {
    private final JobPlan plan;
    private final Supervisor supervisor;

    RunningJob(JobPlan plan, Supervisor supervisor) {
        this.plan = plan;
        this.supervisor = supervisor;
    }

    /** Returns the job's name, which its ranks find in {@code ORIEL_JOB}. */
    public String name() {
        return plan.name();
    }

    /**
     * Returns the ranks' {@code ORIEL_DIR}, which may differ from this process's. Pass it to {@link
     * dev.oriel.JobOptions#withDirectory} to enter or observe the job from here.
     */
    public Path directory() {
        return plan.directory();
    }

    /**
     * Returns the rank's latest process, which may have ended.
     *
     * @throws RmaException of class {@code RANK} if the job has no such rank
     */
    public ProcessHandle process(int rank) {
        return supervisor.process(rank);
    }

    /**
     * Restarts a rank of a job that was launched with {@link Launcher#keepGoing}. The rank's earlier failure no longer
     * counts towards the job's exit code. If its old process is still running, it is killed. Blocks until the new
     * process exists.
     *
     * @throws RmaException of class {@code RANK} if the job has no such rank, {@code COMM} if the job has ended or was
     *     launched without {@code keepGoing}, or {@code IO} if the process cannot be started
     */
    public void restart(int rank) {
        supervisor.restart(rank);
    }

    /**
     * Blocks until all ranks have ended, their output is delivered and the job's files are removed.
     *
     * @return 0 if every rank exited with 0; else the code of the {@linkplain #failedRank rank that failed first},
     *     which is 128 + N after signal N; 124 after a time-out; 143 if the job was closed before any of that
     * @throws RmaException of class {@code INTERRUPTED} if the thread is interrupted; the job goes on
     */
    public int await() {
        return supervisor.await();
    }

    /**
     * Returns the rank whose failure gave the job its exit code; empty while the job runs, or if there is none. A rank
     * that failed only because of another rank's failure is not chosen, even if it exited first.
     */
    public OptionalInt failedRank() {
        return supervisor.failedRank();
    }

    /**
     * Ends the ranks that are still running, and blocks until they are gone. They get SIGTERM, and then SIGKILL after
     * the {@linkplain Launcher#grace grace period}.
     */
    @Override
    public void close() {
        supervisor.stop();
    }
}
