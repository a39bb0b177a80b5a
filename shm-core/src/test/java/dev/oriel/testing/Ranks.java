package dev.oriel.testing;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.RankFailedException;
import dev.oriel.WaitPolicy;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.opentest4j.TestAbortedException;

/**
 * Runs a lambda as every rank of a fresh job, each in a JVM of a pool that all tests share.
 *
 * {@snippet :
 * Ranks.run(3, comm -> assertThat(comm.allReduceLong(1, Op.SUM)).isEqualTo(3));
 * }
 *
 * <p>The lambda is serialized, so it may capture local values but not the test instance. It should leave its JVM as it
 * found it; for anything else there is {@link Peer}.
 */
public final class Ranks {
    /** How long the other ranks get to finish once one has failed. */
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(3);

    private static final List<Member> POOL = new ArrayList<>();

    /** What each rank does. */
    @FunctionalInterface
    public interface RankBody extends Serializable {
        void run(Communicator comm) throws Exception;
    }

    /** What each rank does, with a serializable result. */
    @FunctionalInterface
    public interface RankFunction<T> extends Serializable {
        T apply(Communicator comm) throws Exception;
    }

    private record Member(RunningJob job, Remote remote) {
        static Member start() {
            Remote remote = new Remote();
            RunningJob job = Launcher.of(Worker.class.getName())
                    .arguments(remote.address())
                    .jvmOptions(Remote.JVM_OPTIONS.toArray(String[]::new))
                    .environment("ORIEL_DIR", Sandbox.directory().toString())
                    .start(1);
            remote.expect(job.process(0));
            Sandbox.atExit(job::close);
            return new Member(job, remote);
        }
    }

    private record Failure(int rank, Throwable cause) {
        /** Whether it only follows from another rank's failure, perhaps inside an assertion's message. */
        boolean isEcho() {
            return cause instanceof RankFailedException
                    || String.valueOf(cause.getMessage()).contains(RankFailedException.class.getName() + ":");
        }
    }

    private Ranks() {}

    /** Runs the body on {@code size} ranks. Fails with the first failure that is not the echo of another. */
    public static void run(int size, RankBody body) {
        run(size, Peer.DEADLINE, body);
    }

    /** As {@link #run(int, RankBody)}; past the deadline, fails with thread dumps of the ranks that still run. */
    public static void run(int size, Duration deadline, RankBody body) {
        call(size, deadline, comm -> {
            body.run(comm);
            return true;
        });
    }

    /** As {@link #run(int, RankBody)}, and returns the results by rank. */
    public static <T> List<T> call(int size, RankFunction<T> function) {
        return call(size, Peer.DEADLINE, function);
    }

    private static synchronized <T> List<T> call(int size, Duration deadline, RankFunction<T> function) {
        List<Member> members = members(size);
        String job = Sandbox.newJobName();
        List<CompletableFuture<T>> results = new ArrayList<>();
        BlockingQueue<Integer> finished = new LinkedBlockingQueue<>();
        for (int rank = 0; rank < size; rank++) {
            int own = rank;
            CompletableFuture<T> result = members.get(rank).remote().submit(task(job, rank, size, function), false);
            result.whenComplete((_, _) -> finished.add(own));
            results.add(result);
        }
        try {
            List<Failure> failures = awaitAll(results, finished, deadline);
            if (!failures.isEmpty()) {
                throw firstOf(failures, size);
            }
            if (!results.stream().allMatch(CompletableFuture::isDone)) {
                throw new AssertionError("The ranks still run after " + deadline + "\n" + dumps(members, results));
            }
            return results.stream().map(CompletableFuture::join).toList();
        } finally {
            discardBusy(members, results);
        }
    }

    private static <T> Peer.Task<T> task(String job, int rank, int size, RankFunction<T> function) {
        return () -> {
            // Crowded ranks yield by default, and would lose a time slice to the other tests each time.
            JobOptions options = size > Runtime.getRuntime().availableProcessors()
                    ? JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP)
                    : JobOptions.defaults();
            try (Communicator comm = Communicator.join(job, rank, size, options)) {
                return function.apply(comm);
            }
        };
    }

    private static List<Member> members(int size) {
        POOL.removeIf(member -> member.remote().hasEnded());
        while (POOL.size() < size) {
            POOL.add(Member.start());
        }
        List<Member> members = List.copyOf(POOL.subList(0, size));
        members.forEach(member -> member.remote().awaitConnection());
        return members;
    }

    private static <T> List<Failure> awaitAll(
            List<CompletableFuture<T>> results, BlockingQueue<Integer> finished, Duration deadline) {
        List<Failure> failures = new ArrayList<>();
        long endNs = System.nanoTime() + deadline.toNanos();
        try {
            for (int i = 0; i < results.size(); i++) {
                Integer rank = finished.poll(endNs - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (rank == null) {
                    break;
                }
                if (results.get(rank).isCompletedExceptionally()) {
                    failures.add(new Failure(rank, results.get(rank).exceptionNow()));
                    endNs = Math.min(endNs, System.nanoTime() + AFTER_FAILURE.toNanos());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
        return failures;
    }

    private static AssertionError firstOf(List<Failure> failures, int size) {
        failures.sort(Comparator.comparing(Failure::isEcho));
        Failure first = failures.removeFirst();
        if (first.cause() instanceof TestAbortedException assumption) {
            throw assumption;
        }
        AssertionError error =
                new AssertionError("rank " + first.rank() + " of " + size + ": " + first.cause(), first.cause());
        failures.forEach(other -> error.addSuppressed(new AssertionError("rank " + other.rank(), other.cause())));
        return error;
    }

    private static <T> String dumps(List<Member> members, List<CompletableFuture<T>> results) {
        StringBuilder dumps = new StringBuilder();
        for (int rank = 0; rank < members.size(); rank++) {
            if (!results.get(rank).isDone()) {
                dumps.append("--- rank ")
                        .append(rank)
                        .append('\n')
                        .append(members.get(rank).remote().threadDump());
            }
        }
        return dumps.toString();
    }

    private static <T> void discardBusy(List<Member> members, List<CompletableFuture<T>> results) {
        for (int rank = 0; rank < members.size(); rank++) {
            if (!results.get(rank).isDone()) {
                POOL.remove(members.get(rank));
                members.get(rank).job().close();
            }
        }
    }
}
