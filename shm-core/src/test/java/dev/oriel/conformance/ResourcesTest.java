package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.jobFiles;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcesTest {
    private static final int BATCH = 2000;

    private record Holdings(long sharedMappings, long descriptors, List<Path> files) {
        static Holdings of(Communicator comm) throws IOException {
            List<Path> files = jobFiles(comm);
            String folder = String.valueOf(files.getFirst().getParent());
            try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
                return new Holdings(
                        mappings().stream()
                                .filter(line -> line.contains(folder))
                                .count(),
                        descriptors.count(),
                        files);
            }
        }
    }

    private static List<String> mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps"));
    }

    @ParameterizedTest
    @CsvSource({"SHARED, 10000", "IN_PLACE, 1000", "SEPARATE, 1000", "DYNAMIC, 1000", "NAMED, 1000"})
    void roundsOfCreateAndFreeLeaveMappingsDescriptorsAndFilesAsTheyWere(Exposure.Kind kind, int rounds) {
        String job = Suite.newJobName();
        // Fresh JVMs: in pooled ones, blank ranges would fall into the gaps that other tests have left, and not merge.
        try (Peer first = Suite.startPeer();
                Peer second = Suite.startPeer()) {
            CompletableFuture.allOf(
                            first.submitAction(() -> createAndFree(job, 0, kind, rounds)),
                            second.submitAction(() -> createAndFree(job, 1, kind, rounds)))
                    .orTimeout(3, TimeUnit.MINUTES)
                    .join();
        }
    }

    private static void createAndFree(String job, int rank, Exposure.Kind kind, int rounds) throws IOException {
        try (Communicator comm = Communicator.join(job, rank, 2)) {
            createAndFree(comm, kind);
            Holdings before = Holdings.of(comm);
            int mappingsBefore = mappings().size();
            int most = 0;
            for (int round = 0; round < rounds; round++) {
                createAndFree(comm, kind);
                most = round % 250 == 249 ? Math.max(most, mappings().size()) : most;
            }
            assertThat(Holdings.of(comm)).isEqualTo(before);
            assertThat(most - mappingsBefore)
                    .as("more mappings, the JVM's own included")
                    .isLessThan(100);
        }
    }

    private static void createAndFree(Communicator comm, Exposure.Kind kind) {
        if (kind == Exposure.Kind.SHARED) {
            Window.allocateShared(comm, comm.rank() == 0 ? 800_000 : 0, 8).free();
        } else {
            Exposure exposure = Exposure.of(comm, kind, 64);
            exposure.window().fetchAndOpLong(next(comm), exposure.disp(next(comm), 0), 1, Op.SUM);
            exposure.free();
        }
    }

    @Test
    void runningOutOfDescriptorsIsAnErrorThatSparesOlderWindows() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.peer()
                .prefix("sh", "-c", "ulimit -n 128 && exec \"$@\"", "sh")
                .start()) {
            peer.run(() -> {
                try (Communicator comm = Communicator.join(job, 0, 1)) {
                    List<Window> windows = Stream.generate(() -> Window.allocate(comm, 8, 8))
                            .limit(200)
                            .toList();
                    // Classes in a folder, unlike those in a jar, cannot be loaded without a descriptor.
                    Class.forName("dev.oriel.internal.sys.Errno");
                    refused(ErrorClass.SIZE, () -> Window.allocate(comm, -1, 8));
                    List<AutoCloseable> taken = takeAllDescriptors();
                    Throwable refusal = catchThrowable(() -> Window.allocate(comm, 8, 8));
                    for (AutoCloseable descriptor : taken) {
                        descriptor.close();
                    }
                    refused(ErrorClass.NO_MEM, () -> {
                        throw refusal;
                    });
                    assertThat(windows).allMatch(window -> window.compareAndSwapLong(0, 0, 0, 1) == 0);
                    Window.allocate(comm, 8, 8).free();
                }
            });
        }
    }

    private static List<AutoCloseable> takeAllDescriptors() {
        List<AutoCloseable> taken = new ArrayList<>();
        try {
            while (true) {
                taken.add(Files.newInputStream(Path.of("/dev/null")));
            }
        } catch (IOException _) {
            return taken;
        }
    }

    @Test
    void warmOperationsAndEpochsAllocateNothing() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.peer().jvmOptions("-XX:TieredStopAtLevel=4").start()) {
            peer.run(() -> {
                try (Communicator comm = Communicator.join(job, 0, 1)) {
                    for (Exposure.Kind kind : Exposure.Kind.values()) {
                        Exposure exposure = Exposure.of(comm, kind, 512);
                        Map<String, Runnable> calls = epochs(exposure.window());
                        calls.put("operations", operations(exposure.window(), exposure.disp(0, 0)));
                        calls.forEach((name, call) -> assertThat(leastAllocation(call))
                                .as("bytes that %d rounds of %s allocate in a %s window", BATCH, name, kind)
                                .isZero());
                        exposure.free();
                    }
                }
            });
        }
    }

    /** Repeats batches until one allocates nothing, or the compiler has had ample time. */
    private static long leastAllocation(Runnable call) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        long bytes;
        do {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int round = 0; round < BATCH; round++) {
                call.run();
            }
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        } while (bytes > 0 && System.nanoTime() - deadline < 0);
        return bytes;
    }

    private static Map<String, Runnable> epochs(Window window) {
        Group self = Group.of(0);
        Set<Assertion> noStore = Set.of(Assertion.NOSTORE);
        Map<String, Runnable> calls = new LinkedHashMap<>();
        calls.put("fences and collective calls", () -> {
            window.fence();
            window.fence(noStore);
            window.communicator().barrier();
            window.communicator().allReduceDouble(1, Op.SUM);
        });
        calls.put("post to await", () -> {
            window.post(self, noStore);
            window.start(self);
            window.test();
            window.complete();
            window.await();
        });
        calls.put("locks", () -> {
            window.lock(0, EXCLUSIVE);
            window.flushLocal(0);
            window.unlock(0);
            window.tryLock(0, SHARED, Duration.ZERO);
            window.flushAll();
            window.sync();
            window.unlock(0);
        });
        return calls;
    }

    private static Runnable operations(Window window, long disp) {
        MemorySegment heap = filled(16, 1);
        MemorySegment result = Arena.ofAuto().allocate(JAVA_LONG, 16);
        Datatype type = Datatype.LONG;
        Datatype column = Datatype.vector(16, 1, 3, type);
        return () -> {
            window.lockAll();
            window.putDouble(0, disp, window.getInt(0, disp));
            window.put(0, disp, heap);
            window.get(0, disp, result, 8, 64);
            window.put(0, disp, 1, column, heap, 0, 16, type);
            window.rget(0, disp, 1, column, result, 0, 16, type).await();
            window.accumulate(0, disp, heap, type, Op.SUM);
            window.getAccumulate(0, disp, heap, result, type, Op.MAX);
            window.fetchAndOp(0, disp, heap, result, type, Op.BXOR);
            window.compareAndSwap(0, disp, heap, heap, result, type);
            window.compareAndSwapLong(0, disp, window.fetchAndOpLong(0, disp, 1, Op.SUM), 0);
            window.putLongRelease(0, disp, window.getLongAcquire(0, disp));
            window.putWithSignal(0, disp + 8, heap, disp, 1, Op.REPLACE);
            window.awaitSignal(0, disp, Comparison.EQ, 1, 0);
            window.flush(0);
            window.unlockAll();
        };
    }
}
