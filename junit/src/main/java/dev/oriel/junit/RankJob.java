package dev.oriel.junit;

import dev.oriel.junit.RankWork.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One job of a test, on JVMs that are borrowed for it. It runs one task. */
final class RankJob<T extends @Nullable Object> implements AutoCloseable {
    /** How long the other ranks get to finish once one has failed. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(3);

    private static final int MAX_RANKS = 256;

    private final TestRun run;
    private final Path directory;
    private final String name;
    private final List<Jvm> jvms;
    private final List<CompletableFuture<Outcome<T>>> outcomes = new CopyOnWriteArrayList<>();
    private boolean closed;

    /** Blocks until the JVMs are up. */
    RankJob(TestRun run, Path directory, String name, int size) {
        if (size < 1 || size > MAX_RANKS) {
            throw new IllegalArgumentException("A test can have from 1 to " + MAX_RANKS + " ranks, not " + size);
        }
        this.run = run;
        this.directory = directory;
        this.name = name;
        jvms = run.borrow(size);
    }

    /** Returns the results by rank, or fails the test. An interrupt leaves the ranks as they are, to be looked at. */
    List<T> run(Sandbox.RankTask<T> task, Duration deadline) throws InterruptedException {
        BlockingQueue<Outcome<T>> finished = new LinkedBlockingQueue<>();
        start(task, finished);
        long leftNanos = deadline.toNanos();
        for (int count = 0; count < jvms.size(); count++) {
            long start = System.nanoTime();
            Outcome<T> outcome = finished.poll(leftNanos, TimeUnit.NANOSECONDS);
            if (outcome == null) {
                break;
            }
            leftNanos -= System.nanoTime() - start;
            // After an echo the rank with the cause may still be tidying up, for as long as it likes.
            if (outcome.failure() != null && !RankFailures.isEcho(outcome.failure())) {
                leftNanos = Math.min(leftNanos, AFTER_FAILURE.toNanos());
            }
        }
        if (outcomes.stream()
                .anyMatch(outcome -> !outcome.isDone() || outcome.join().failure() != null)) {
            throw failure("The ranks still run after " + deadline.toSeconds() + " s");
        }
        List<T> results = new ArrayList<>();
        outcomes.forEach(outcome -> results.add(outcome.join().result()));
        return results;
    }

    private synchronized void start(Sandbox.RankTask<T> task, BlockingQueue<Outcome<T>> finished) {
        if (closed) {
            throw new IllegalStateException("The sandbox is closed");
        }
        for (int rank = 0; rank < jvms.size(); rank++) {
            jvms.get(rank).relabel("rank " + rank);
            CompletableFuture<Outcome<T>> outcome = jvms.get(rank)
                    .submit(new RankWork<>(directory, name, rank, jvms.size(), task), true)
                    .handle((sent, lost) -> lost == null ? sent : new Outcome<T>(null, lost, System.nanoTime(), false));
            outcomes.add(outcome);
            var _ = outcome.thenAccept(finished::add);
        }
    }

    /** Returns the ranks' first real failure, or else that they hang and where. A failed assumption is thrown. */
    AssertionError failure(String timeIsUp) {
        RankFailures failures = new RankFailures(jvms.size());
        List<Jvm> busy = new ArrayList<>();
        for (int rank = 0; rank < outcomes.size(); rank++) {
            Outcome<T> outcome = outcomes.get(rank).getNow(null);
            if (outcome == null) {
                busy.add(jvms.get(rank));
            } else if (outcome.failure() != null) {
                failures.add(rank, outcome.failure(), outcome.failedAtNanos());
            }
        }
        if (failures.isEmpty()) {
            return run.hang(timeIsUp, directory, busy);
        }
        AssertionError first = failures.first();
        if (failures.areAllEchoes() && !busy.isEmpty()) {
            return new AssertionError(run.hang(timeIsUp, directory, busy).getMessage(), first);
        }
        return first;
    }

    /** Gives back the JVMs that are idle, and kills those that still work or in which the test has left something. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        for (int rank = jvms.size() - 1; rank >= 0; rank--) {
            if (rank >= outcomes.size()
                    || (outcomes.get(rank).isDone() && outcomes.get(rank).join().reusable())) {
                run.giveBack(jvms.get(rank));
            } else {
                jvms.get(rank).kill();
            }
        }
    }
}
