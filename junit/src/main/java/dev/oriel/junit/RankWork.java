package dev.oriel.junit;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.WaitPolicy;
import dev.oriel.internal.config.Settings;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a borrowed JVM does as one rank: it joins the job, runs the test's task, and leaves. */
record RankWork<T extends @Nullable Object>(Path directory, String job, int rank, int size, Sandbox.RankTask<T> task)
        implements Peer.Task<RankWork.Outcome<T>> {
    private static final long NOT_FAILED = Long.MAX_VALUE;
    private static final String THREAD_OF_A_JOB = "oriel-lifeline";

    /** The threads of an executor that has just been closed live a moment longer. */
    private static final Duration TIME_TO_END = Duration.ofMillis(200);

    /** A JVM is one rank at a time. */
    private static volatile long firstFailureNanos;

    /** A result or a failure. {@link System#nanoTime} is one clock for all processes of a host. */
    record Outcome<T extends @Nullable Object>(
            @Nullable T result, @Nullable Throwable failure, long failedAtNanos, boolean reusable)
            implements Serializable {}

    @Override
    public Outcome<T> call() {
        firstFailureNanos = NOT_FAILED;
        System.setProperty("oriel.dir", directory.toString());
        List<Thread> oldThreads = threads();
        List<ProcessHandle> oldChildren = children();
        T result;
        try (Communicator world = Communicator.join(job, rank, size, options())) {
            try {
                result = task.call(world);
            } catch (Throwable failure) {
                noteFailure();
                throw failure;
            }
        } catch (Throwable failure) {
            noteFailure();
            boolean reusable = !(failure instanceof OutOfMemoryError) && leftNothing(oldThreads, oldChildren);
            return new Outcome<>(null, Wire.sendable(failure), firstFailureNanos, reusable);
        }
        return new Outcome<>(result, null, NOT_FAILED, leftNothing(oldThreads, oldChildren));
    }

    private static List<Thread> threads() {
        Thread[] threads = new Thread[2 * Thread.activeCount()];
        return Arrays.asList(threads).subList(0, Thread.enumerate(threads));
    }

    private static List<ProcessHandle> children() {
        return ProcessHandle.current().children().toList();
    }

    /** Looks for processes, threads and open jobs. Other daemon threads pass, since libraries keep some for good. */
    private static boolean leftNothing(List<Thread> oldThreads, List<ProcessHandle> oldChildren) {
        Thread.interrupted(); // the test may have left the flag set
        try {
            for (Thread thread : threads()) {
                boolean counts = !thread.isDaemon() || thread.getName().equals(THREAD_OF_A_JOB);
                if (counts && !oldThreads.contains(thread) && !thread.join(TIME_TO_END)) {
                    return false;
                }
            }
        } catch (InterruptedException byAThreadOfTheTest) {
            return false;
        }
        return oldChildren.containsAll(children());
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
