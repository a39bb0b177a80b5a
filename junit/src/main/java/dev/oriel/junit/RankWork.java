package dev.oriel.junit;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.WaitPolicy;
import dev.oriel.internal.config.Settings;
import java.io.Serializable;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What a borrowed JVM does as one rank: it joins the job, runs the test's task, and leaves. */
record RankWork<T extends @Nullable Object>(Path directory, String job, int rank, int size, Sandbox.RankTask<T> task)
        implements Peer.Task<RankWork.Outcome<T>> {
    private static final long NOT_FAILED = Long.MAX_VALUE;

    /** A JVM is one rank at a time. */
    private static volatile long firstFailureNanos;

    /** A result or a failure. {@link System#nanoTime} is one clock for all processes of a host. */
    record Outcome<T extends @Nullable Object>(
            @Nullable T result, @Nullable Throwable failure, long failedAtNanos) implements Serializable {}

    @Override
    public Outcome<T> call() {
        firstFailureNanos = NOT_FAILED;
        System.setProperty("oriel.dir", directory.toString());
        try (Communicator world = Communicator.join(job, rank, size, options())) {
            try {
                return new Outcome<>(task.call(world), null, NOT_FAILED);
            } catch (Throwable failure) {
                noteFailure();
                throw failure;
            }
        } catch (Throwable failure) {
            noteFailure();
            return new Outcome<>(null, Wire.sendable(failure), firstFailureNanos);
        }
    }

    /** Is called before the rank leaves, so that its failure is earlier than all that its leaving causes. */
    static void noteFailure() {
        firstFailureNanos = Math.min(firstFailureNanos, System.nanoTime());
    }

    /** Ranks that outnumber the CPUs yield by default, and would lose a time slice to the other tests each time. */
    private JobOptions options() {
        boolean sleeps = size > Runtime.getRuntime().availableProcessors()
                && Settings.system().text("ORIEL_WAIT").isEmpty();
        return sleeps ? JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP) : JobOptions.defaults();
    }
}
