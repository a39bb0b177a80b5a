package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job from start to clean-up.
 *
 * <p>One thread starts every process and makes every decision; others post events to it. It has to be one thread,
 * and last as long as the job, because the kernel kills a rank when the thread that started it ends.
 *
 * <p>The first rank to exit is often not the first to fail. A rank that throws closes its communicator on the way out,
 * its peers get a {@code RankFailedException}, and one of them may be gone sooner. Such a peer sends a {@link Notice}.
 * So does a rank that halts because another aborted. Their exits end the job only if no rank fails by itself within
 * {@link #CAUSE_PATIENCE}.
 */
public final class Supervisor {
    private static final Duration CAUSE_PATIENCE = Duration.ofSeconds(5);

    private static final Duration OUTPUT_PATIENCE = Duration.ofSeconds(5);
    private static final int OUTPUT_LOST = 1;
    private static final int TIMED_OUT = 124;
    private static final int STOPPED = 143;

    /** Where the ranks' standard streams lead. */
    public record Streams(OutputStream out, OutputStream err, boolean tagged, boolean inheritInput) {}

    private final JobPlan plan;
    private final MergedOutput out;
    private final MergedOutput err;
    private final boolean inheritInput;
    private final boolean keepGoing;
    private final Duration grace;
    private final AtomicReferenceArray<RankProcess> latest;
    private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private final CountDownLatch done = new CountDownLatch(1);
    private final Thread thread = new Thread(this::supervise, "oriel-launcher");
    private final Thread exitHook = new Thread(this::stopAtExit, "oriel-launcher-exit");

    // Confined to the supervising thread, and published by "done".
    private final Set<RankProcess> running = new HashSet<>();
    private final List<RankProcess> failures = new ArrayList<>();
    private boolean ending;
    private int exitCode;
    private OptionalInt failedRank = OptionalInt.empty();

    public Supervisor(JobPlan plan, Streams streams, boolean keepGoing, Duration grace) {
        this.plan = plan;
        this.grace = grace;
        this.keepGoing = keepGoing;
        out = new MergedOutput(streams.out(), streams.tagged());
        err = streams.err().equals(streams.out()) ? out : new MergedOutput(streams.err(), streams.tagged());
        inheritInput = streams.inheritInput();
        latest = new AtomicReferenceArray<>(plan.size());
    }

    /** Starts all ranks, or none. With a time-out, {@code onTimeout} runs before the job is ended. */
    public void start(@Nullable Duration timeout, Runnable onTimeout) {
        thread.setDaemon(true);
        thread.start();
        try {
            Runtime.getRuntime().addShutdownHook(exitHook);
            perform(() -> {
                plan.bindings().warn(err);
                for (int rank = 0; rank < plan.size(); rank++) {
                    spawn(rank);
                }
            });
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
        if (timeout != null) {
            after(timeout, () -> timeOut(timeout, onTimeout));
        }
    }

    public ProcessHandle process(int rank) {
        if (rank < 0 || rank >= plan.size()) {
            throw new RmaException(ErrorClass.RANK, "Rank " + rank + " is not from 0 to " + (plan.size() - 1));
        }
        return latest.get(rank).handle();
    }

    public void restart(int rank) {
        ProcessHandle _ = process(rank);
        if (!keepGoing) {
            throw new RmaException(ErrorClass.COMM, "Only a job that keeps going can restart a rank");
        }
        perform(() -> {
            RankProcess old = latest.get(rank);
            if (old.handle().isAlive()) {
                old.handle().destroyForcibly();
                old.handle().onExit().join();
            } else { // its exit may still be on its way here, and has to be reported before it is forgiven
                old.awaitEnd();
                onExit(old);
            }
            plan.noteRestart(rank);
            spawn(rank);
            failures.remove(old);
        });
    }

    public int await() {
        try {
            done.await();
            return exitCode;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RmaException(ErrorClass.INTERRUPTED, "Interrupted while waiting for job " + plan.name(), e);
        }
    }

    public OptionalInt failedRank() {
        return finished.isDone() ? failedRank : OptionalInt.empty();
    }

    public void stop() {
        events.add(() -> end(STOPPED));
        finished.join();
    }

    /** A reader that takes no more output must not keep this JVM from exiting; the kernel then ends the ranks. */
    private void stopAtExit() {
        events.add(() -> end(STOPPED));
        long patienceMs = TimeUnit.MILLISECONDS.convert(grace.plus(OUTPUT_PATIENCE));
        if (!finished.copy()
                .completeOnTimeout(false, patienceMs, TimeUnit.MILLISECONDS)
                .join()) {
            plan.cleanUp();
        }
    }

    /** Runs an action on the supervising thread, and waits for it. */
    private void perform(Runnable action) {
        CompletableFuture<Void> result = CompletableFuture.runAsync(
                () -> {
                    if (ending) {
                        throw hasEnded();
                    }
                    action.run();
                },
                events::add);
        try {
            CompletableFuture.anyOf(result, finished).join();
            if (!result.isDone()) {
                throw hasEnded();
            }
            result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private RmaException hasEnded() {
        return new RmaException(ErrorClass.COMM, "Job " + plan.name() + " has ended");
    }

    /** Runs an action on a thread of its own after a delay, unless the job has finished by then. */
    private void after(Duration delay, Runnable action) {
        Thread.ofPlatform().name("oriel-launcher-timer").daemon().start(() -> {
            long delayNs = TimeUnit.NANOSECONDS.convert(delay);
            if (!finished.copy()
                    .completeOnTimeout(false, delayNs, TimeUnit.NANOSECONDS)
                    .join()) {
                action.run();
            }
        });
    }

    private void timeOut(Duration timeout, Runnable onTimeout) {
        try {
            err.say("the job still runs after " + timeout.toMillis() / 1000.0 + " s");
            onTimeout.run();
        } finally {
            events.add(() -> end(TIMED_OUT));
        }
    }

    private void supervise() {
        try {
            do {
                nextEvent().run();
            } while (!running.isEmpty());
            conclude();
            reportLostOutput();
            plan.cleanUp();
        } finally {
            finished.complete(true);
            done.countDown();
            try {
                Runtime.getRuntime().removeShutdownHook(exitHook);
            } catch (IllegalStateException _) {
                // The JVM is exiting, and the hook is what waited for this thread.
            }
        }
    }

    private void reportLostOutput() {
        String failure = out.failure();
        if (failure != null) {
            err.say("some of the ranks' output could not be written: " + failure);
        }
        if (exitCode == 0 && (failure != null || err.failure() != null)) {
            exitCode = OUTPUT_LOST;
        }
    }

    private Runnable nextEvent() {
        try {
            return events.take();
        } catch (InterruptedException _) {
            return () -> end(STOPPED);
        }
    }

    private void spawn(int rank) {
        boolean readsInput = inheritInput && rank == 0;
        ProcessBuilder builder = plan.processFor(rank)
                .redirectInput(
                        readsInput
                                ? ProcessBuilder.Redirect.INHERIT
                                : ProcessBuilder.Redirect.from(new File("/dev/null")));
        RankProcess process;
        try {
            Process started = plan.bindings().start(rank, builder, err);
            process = new RankProcess(rank, started, out, err, readsInput && inputIsTerminal());
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot start rank " + rank + ": " + e.getMessage(), e);
        }
        latest.set(rank, process);
        running.add(process);
        process.watch(() -> events.add(() -> onExit(process)));
    }

    private static boolean inputIsTerminal() {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/0")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException _) {
            return false;
        }
    }

    private void onExit(RankProcess process) {
        boolean isNews = running.remove(process);
        if (isNews) {
            process.reportKill(err, grace);
        }
        boolean replaced = !process.equals(latest.get(process.rank()));
        if (!isNews || ending || replaced) {
            return;
        }
        if (process.exitCode() != 0) {
            failures.add(process);
            if (keepGoing) {
                process.report(err, running.isEmpty() ? "" : "; the others go on");
            } else if (process.failedByItself()) {
                conclude();
            } else if (failures.size() == 1) {
                after(CAUSE_PATIENCE, () -> events.add(this::conclude));
            }
        }
        if (!ending && !running.isEmpty()) {
            plan.noteEnded(process.rank());
        }
    }

    /** Ends the job with the code of the rank that failed first, if any did. */
    private void conclude() {
        if (ending || failures.isEmpty()) {
            end(0);
            return;
        }
        RankProcess first = failures.stream()
                .filter(RankProcess::failedByItself)
                .findFirst()
                .or(() -> failures.stream()
                        .filter(process -> !process.obeyedAbort())
                        .findFirst())
                .orElse(failures.getFirst());
        failedRank = OptionalInt.of(first.rank());
        end(first.exitCode());
        if (!keepGoing) {
            first.report(err, "");
        }
    }

    private void end(int code) {
        if (ending) {
            return;
        }
        ending = true;
        exitCode = code;
        List<RankProcess> left = List.copyOf(running);
        if (!left.isEmpty()) {
            left.forEach(process -> process.handle().destroy());
            after(grace, () -> left.forEach(RankProcess::kill)); // no event: a full pipe can hold up this thread
        }
    }
}
