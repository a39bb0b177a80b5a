package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.AllocatorOptions;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.SharedAllocator;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnmappingTest extends Scene {
    /** What the JVM's own threads, code and heap may add meanwhile. */
    private static final int NOISE = 200;

    @Test
    void closingUnderRunningThreadsGivesThemExceptions() {
        local(0, 2).lock(0, EXCLUSIVE);
        Peer peer = remote(Suite.peer().jvmOptions("-XX:TieredStopAtLevel=4"), 1, 2);
        peer.run(() -> {
            Communicator comm = data().communicator();
            data().close();
            for (int round = 0; round < 12; round++) {
                closeUnderThreads(openData(comm), round == 11);
                System.gc();
            }
        });
    }

    private static void closeUnderThreads(Window window, boolean byLeaving) throws InterruptedException {
        MemorySegment view = window.local();
        MemorySegment buffer = MemorySegment.ofArray(new long[(int) PART_BYTES / 8]);
        window.lock(1, SHARED);
        List<Runnable> loops = List.of(
                () -> window.put(1, 0, buffer),
                () -> window.get(1, 0, buffer),
                () -> window.fetchAndOpLong(1, 0, 1, Op.SUM),
                () -> window.accumulate(1, 0, buffer, Datatype.LONG, Op.SUM),
                () -> view.fill((byte) 1));
        CountDownLatch running = new CountDownLatch(loops.size());
        List<Future<?>> threads = new ArrayList<>();
        threads.add(begin(() -> window.lock(0, SHARED)));
        for (Runnable loop : loops) {
            threads.add(begin(() -> {
                for (long i = 0; ; i++) {
                    loop.run();
                    if (i == 100) {
                        running.countDown();
                    }
                }
            }));
        }
        running.await();
        if (byLeaving) {
            window.communicator().close();
        }
        window.close();
        window.close();
        assertThatThrownBy(threads.removeLast()::get).hasCauseInstanceOf(IllegalStateException.class);
        threads.forEach(thread -> assertRefused(thread::get, ErrorClass.WIN, "closed"));
        assertThatThrownBy(() -> view.get(JAVA_LONG, 0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aWaiterDoesNotTakeALockForAWindowThatWasClosedAndOpenedAgain() {
        Semaphore paused = new Semaphore(0);
        Semaphore resume = new Semaphore(0);
        WaitPolicy held = WaitPolicy.polling(_ -> {
            paused.release();
            resume.acquireUninterruptibly();
        });
        Communicator comm =
                own(Communicator.open(job, 0, 2, JobOptions.defaults().withWaitPolicy(held)));
        Window old = openData(comm);
        Window holder = local(1, 2);
        holder.lock(0, EXCLUSIVE);
        Future<?> waiter = begin(() -> old.lock(0, EXCLUSIVE));
        paused.acquireUninterruptibly();
        old.close();
        assertThat(openData(comm).hasSameAddress()).isTrue();
        holder.unlock(0);
        resume.release();

        assertRefused(waiter::get, ErrorClass.WIN, "closed");
        assertThat(holder.tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
    }

    @Test
    void aThreadThatLetsGoAfterTheCloseLeavesTheNewHolderAlone() {
        Window closing = local(0, 3);
        Window heir = local(1, 3);
        Window third = local(2, 3);
        WindowScope scope = scopeOf(closing);
        AtomicGate gate = new AtomicGate(scope);
        long ticket = gate.close(AtomicGate.key(0, 0));
        closing.lock(0, EXCLUSIVE);
        scope.end(scope.openers(), Opening.CLOSED); // as a close does that is refused a second mapping

        heir.recover(0);
        long heirsTicket = new AtomicGate(scopeOf(heir)).close(AtomicGate.key(0, 0));
        closing.unlock(0);
        gate.open(ticket);
        assertThat(third.tryLock(0, SHARED, Duration.ZERO)).isFalse();
        assertThat(Memory.getLong(heirsTicket)).isNotZero();
    }

    /** The thread stands for one that was about to end a claim, or to open a gate, with a plain store. */
    @Test
    void noStoreReachesTheControlWordsOnceAPeerSeesTheClose() throws Exception {
        WindowOpeners peer = scopeOf(local(1, 2)).openers();
        Communicator comm = own(Communicator.open(job, 0, 2));
        for (int round = 0; round < 300; round++) {
            Window closing = openData(comm);
            Guard call = scopeOf(closing).lifetime().enter();
            long gate = scopeOf(closing).openers().field(ControlLayout.GATES_OFFSET);
            CountDownLatch running = new CountDownLatch(1);
            Future<?> late = begin(() -> {
                running.countDown();
                while (peer.ofOpening(0) == Fate.ALIVE) {
                    Thread.onSpinWait();
                }
                Memory.putLongRelease(gate, 1);
            });
            running.await();
            closing.close();
            late.get();
            assertThat(Memory.getLong(peer.field(ControlLayout.GATES_OFFSET))).isZero();
            call.release();
        }
    }

    /** The limit stands for strict overcommit, under which private pages are charged in the same way. */
    @Test
    void aRangeLargerThanTheProcessMayCommitIsBlankedAllTheSame() {
        String path = Suite.directory().resolve(job).toString();
        Peer peer = own(Suite.peer()
                .prefix("sh", "-c", "ulimit -d 2000000 && exec \"$@\"", "sh")
                .jvmOptions("-Xmx128m")
                .start());
        peer.run(() -> {
            try (SharedFile file = SharedFile.create(Path.of(path));
                    Mapping witness = file.map(0, 1, 1)) {
                file.delete();
                file.resize(8L << 30);
                file.reserve(0, Long.BYTES);
                Lifetime lifetime = Lifetime.root(ErrorClass.WIN, "test");
                Mapping large = lifetime.adopt(file.map(0, 8L << 30, 1));
                Guard call = lifetime.enter();
                lifetime.close();
                Memory.putLong(large.address(), 1);
                assertThat(Memory.getLong(witness.address())).isZero();
                assertThat(supply(() -> new byte[32 << 20].length).get()).isPositive();
                call.release();
            }
        });
    }

    @Test
    void aRangeThatWasMappedAgainStaysWhileACallOfItsFirstLifetimeRuns() throws InterruptedException {
        Communicator comm = own(Communicator.open(job, 0, 1));
        Window first = openData(comm);
        long address = first.local().address();
        Guard call = scopeOf(first).lifetime().enter();
        first.close();
        try (Window second = openData(comm)) {
            assertThat(second.local().address()).isEqualTo(address);
        }
        System.gc();
        Thread.sleep(200); // the cleaner's chance to do harm
        assertThat(Pages.takeAt(address, Memory.PAGE_BYTES)).isFalse();
        call.release();
    }

    /** The store stands for a thread that had passed its checks when the window was closed. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLateStoreNeverLandsInAReopenedWindow(boolean allocated) {
        Communicator comm = own(Communicator.open(job, 0, 2));
        Communicator peer = own(Communicator.open(job, 1, 2));
        WindowOptions named = WindowOptions.defaults().withName("data");
        begin(() -> {
            if (allocated) {
                Window.allocate(peer, PART_BYTES, Long.BYTES, named);
            }
        });
        Window old = allocated ? Window.allocate(comm, PART_BYTES, Long.BYTES, named) : openData(comm);
        Guard call = scopeOf(old).lifetime().enter();
        long target = ApiAccess.get().engineOf(old).address(0);
        old.close();

        Window reopened = openData(comm);
        Memory.putLong(target, 7);
        assertThat(reopened.local().get(JAVA_LONG, 0)).isZero();
        assertRefused(call::close, ErrorClass.WIN, "closed");
    }

    @Test
    void aPutMayOverlapItsOriginInAWindowThatIsMappedTwice() {
        Window window = local(0, 1);
        int count = (int) PART_BYTES / Long.BYTES - 1;
        MemorySegment part = window.local()
                .copyFrom(MemorySegment.ofArray(LongStream.range(0, count).toArray()));
        window.lock(0, EXCLUSIVE);
        window.put(0, 1, part, 0, 8L * count);
        assertThat(part.asSlice(8).toArray(JAVA_LONG))
                .isEqualTo(LongStream.range(0, count).toArray());
        window.get(0, 1, count, Datatype.LONG, part, 0, count, Datatype.LONG);
        window.put(0, 1, count, Datatype.LONG, part, 0, count, Datatype.LONG);
        assertThat(part.asSlice(8).toArray(JAVA_LONG))
                .isEqualTo(LongStream.range(0, count).toArray());
    }

    private static long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).size();
    }

    private static int descriptors() {
        return new File("/proc/self/fd").list().length;
    }

    /** Under a collector that never collects. {@code -Dchurn.rounds} makes it longer. */
    @Test
    void mappingsDescriptorsAndFilesStayFlatWithoutACollection() {
        int rounds = Integer.getInteger("churn.rounds", 1000);
        String heap = "-Xmx" + Math.max(512, rounds / 2) + "m";
        String name = job;
        Peer peer = remote(
                Suite.peer()
                        .jvmOptions(
                                "-XX:-UseSerialGC",
                                "-XX:+UnlockExperimentalVMOptions",
                                "-XX:+UseEpsilonGC",
                                "-Xlog:disable",
                                heap),
                0,
                1);
        for (String kind : List.of("allocate", "create", "open", "split", "join", "block")) {
            peer.run(() -> {
                Communicator comm = data().communicator();
                SharedAllocator direct =
                        comm.newAllocator(AllocatorOptions.defaults().withStrategy("direct"));
                Runnable round = switch (kind) {
                    case "allocate" ->
                        () -> Window.allocateShared(comm, 80_000, 1).free();
                    case "create" -> () -> Window.createDynamic(comm).free();
                    case "open" -> () -> Window.open(comm, "churn", 8, 8).free();
                    case "split" -> () -> comm.duplicate().close();
                    case "join" ->
                        () -> Communicator.join(name + "-churn", 0, 1).close();
                    default -> () -> direct.free(direct.allocate(5000));
                };
                round.run();
                JobFolder files = JobFolder.of(JobFolder.defaultBase(), name);
                List<Path> filesBefore = files.files("");
                long mappings = mappings();
                int descriptors = descriptors();
                for (int i = 0; i < rounds; i++) {
                    round.run();
                }
                assertThat(mappings()).as(kind).isLessThan(mappings + NOISE);
                assertThat(descriptors()).as(kind).isLessThan(descriptors + 10);
                assertThat(files.files("")).isEqualTo(filesBefore);
            });
        }
    }
}
