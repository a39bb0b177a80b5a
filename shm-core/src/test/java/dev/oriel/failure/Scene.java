package dev.oriel.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.LockAbandonedException;
import dev.oriel.LockType;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.wait.WaitRecord;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** One job for a test. Ranks that are to be killed or stopped get a JVM each; the others share the test's. */
@Timeout(90)
abstract class Scene {
    static final long PART_BYTES = 8192;

    final String job = Suite.newJobName();
    final JobFolder folder = JobFolder.of(Suite.directory(), job);
    private final Deque<AutoCloseable> props = new ConcurrentLinkedDeque<>();

    @AfterEach
    void closeEverything() throws Exception {
        for (AutoCloseable prop : props) {
            prop.close();
        }
    }

    /** Has something closed after the test. */
    <T extends AutoCloseable> T own(T prop) {
        props.addFirst(prop);
        return prop;
    }

    static JobOptions persistent() {
        return JobOptions.defaults().withPersistence(true);
    }

    static Window openData(Communicator comm) {
        return Window.open(comm, "data", PART_BYTES, Long.BYTES);
    }

    /** Enters the job in this JVM, and opens its window. */
    Window local(int rank, int size) {
        return openData(own(Communicator.open(job, rank, size)));
    }

    /** Enters the job in a new JVM, whose tasks find the window in {@link #data}. */
    Peer remote(int rank, int size) {
        return remote(Suite.peer(), rank, size);
    }

    Peer remote(Peer.Builder builder, int rank, int size) {
        String name = job;
        Peer peer = own(builder.start());
        peer.run(() -> Peer.keep("data", openData(Communicator.open(name, rank, size))));
        return peer;
    }

    static Window data() {
        return Peer.kept("data");
    }

    static WindowScope scopeOf(Window window) {
        return ApiAccess.get().engineOf(window).scope();
    }

    static long read(Window window, int target, long disp) {
        window.lock(target, LockType.SHARED);
        long value = window.getLong(target, disp);
        window.unlock(target);
        return value;
    }

    static void write(Window window, int target, long disp, long value) {
        window.lock(target, LockType.EXCLUSIVE);
        window.putLong(target, disp, value);
        window.unlock(target);
    }

    static <T> Future<T> supply(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        Thread.ofPlatform().daemon().start(future);
        return future;
    }

    static Future<?> begin(Peer.Action action) {
        return supply(() -> {
            action.run();
            return true;
        });
    }

    /** Polls until the condition holds. The test's time-out ends it otherwise. */
    static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** Returns once the rank shows that it is blocked in such a wait. */
    void awaitBlocked(int rank, WaitKind kind) {
        awaitBlocked(folder, rank, kind);
    }

    static void awaitBlocked(JobFolder folder, int rank, WaitKind kind) {
        await(() -> folder.jobFile().toFile().exists());
        try (JobFile file = JobFile.open(folder, Descriptor.Mode.READ)) {
            await(() -> IntStream.range(0, WaitRecord.COUNT)
                    .mapToObj(index -> WaitRecord.read(file.field(rank, JobLayout.WAITS_OFFSET), index))
                    .anyMatch(wait -> wait != null && wait.kind() == kind));
        }
    }

    private static Throwable thrownBy(ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        return thrown instanceof ExecutionException ? thrown.getCause() : thrown;
    }

    static void assertRefused(ThrowingCallable call, ErrorClass errorClass, String... words) {
        assertThat(thrownBy(call))
                .isInstanceOfSatisfying(
                        RmaException.class,
                        error -> assertThat(error.errorClass())
                                .as(error.getMessage())
                                .isEqualTo(errorClass))
                .hasMessageContainingAll(words);
    }

    static void assertBlames(ThrowingCallable call, int rank, String words) {
        assertThat(thrownBy(call))
                .isInstanceOfSatisfying(
                        RankFailedException.class,
                        failure -> assertThat(failure.ranks()).isEqualTo(Group.of(rank)))
                .hasMessageContaining(words);
    }

    static void assertAbandoned(ThrowingCallable call, int rank, String fate) {
        assertThat(thrownBy(call))
                .isInstanceOfSatisfying(
                        LockAbandonedException.class,
                        failure -> assertThat(failure.ranks()).isEqualTo(Group.of(rank)))
                .hasMessageContainingAll(fate, "half written", "recover");
    }
}
