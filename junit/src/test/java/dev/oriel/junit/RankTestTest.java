package dev.oriel.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.Window;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.AssertionFailedError;

/** Has JUnit run the nested samples, which the build does not pick up by itself, and looks at what it reports. */
@Isolated
class RankTestTest {
    private static Map<String, TestExecutionResult> execute(Class<?> sample, boolean inParallel) {
        Map<String, TestExecutionResult> results = new LinkedHashMap<>();
        TestExecutionListener listener = new TestExecutionListener() {
            @Override
            public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (test.isTest()) {
                    results.put(test.getLegacyReportingName().replaceAll("\\(.*", " ") + test.getDisplayName(), result);
                }
            }
        };
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(sample))
                                .configurationParameter("junit.jupiter.execution.parallel.enabled", "" + inParallel)
                                .configurationParameter("junit.jupiter.execution.parallel.mode.default", "concurrent")
                                .build(),
                        listener);
        return results;
    }

    private static Throwable failure(Map<String, TestExecutionResult> results, String test) {
        assertThat(results.get(test).getStatus()).as(test).isEqualTo(Status.FAILED);
        return results.get(test).getThrowable().orElseThrow();
    }

    static class Passing {
        private final List<String> calls = new ArrayList<>();

        @TempDir
        private Path temporary;

        @BeforeEach
        void before(TestInfo info) {
            calls.add(info.getTestMethod().orElseThrow().getName());
        }

        @AfterEach
        void after(Communicator world) {
            assertEquals(world.size(), world.allReduceLong(calls.getLast().equals("done") ? 1 : 0, Op.SUM));
        }

        @RankTest(ranks = {1, 2, 3})
        void hasAJobAndADirectoryToItself(Communicator world, Path directory) throws Exception {
            assertEquals(List.of("hasAJobAndADirectoryToItself"), calls);
            assertEquals(directory, temporary);
            Files.createFile(directory.resolve("rank-" + world.rank()));
            try (Communicator other = Communicator.join("same-name", world.rank(), world.size())) {
                assertThat(directory.resolve("same-name.oriel")).exists();
                other.barrier();
            }
            calls.add("done");
        }

        @Nested
        class Inner {
            @BeforeEach
            void before() {
                calls.add("inner");
            }

            @RankTest(ranks = 2)
            void seesItsEnclosingInstance() {
                assertEquals(List.of("seesItsEnclosingInstance", "inner"), calls);
                calls.add("done");
            }
        }
    }

    @Test
    void runsOnceForEachCountAndInParallelAndLeavesNothing() {
        Properties properties = (Properties) System.getProperties().clone();
        Map<String, TestExecutionResult> results = execute(Passing.class, true);
        assertThat(results)
                .containsOnlyKeys(
                        "hasAJobAndADirectoryToItself 1 rank",
                        "hasAJobAndADirectoryToItself 2 ranks",
                        "hasAJobAndADirectoryToItself 3 ranks",
                        "seesItsEnclosingInstance 2 ranks")
                .allSatisfy((_, result) -> assertThat(result.getThrowable()).isEmpty());
        assertThat(System.getProperties()).isEqualTo(properties);
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    static class Failing {
        @RankTest(ranks = 3)
        void asserts(Communicator world) {
            assertEquals(0, world.rank() / 2);
            assertDoesNotThrow(world::barrier);
        }

        @RankTest(ranks = 2)
        void failsFirst(Communicator world) {
            if (world.rank() == 1) {
                throw new IllegalStateException("the cause");
            }
            try {
                world.barrier();
            } catch (RankFailedException _) {
                throw new IllegalStateException("a consequence");
            }
        }

        @RankTest(ranks = 2)
        void exits(Communicator world) {
            if (world.rank() == 1) {
                System.out.println("last words");
                System.exit(7);
            }
            world.barrier();
        }

        @RankTest(ranks = 2)
        void assumes(Communicator world) {
            assumeTrue(world.rank() == 0, "not on this rank");
            world.barrier();
        }

        @RankTest(ranks = {0, 257})
        void hasABadCount() {}

        @RankTest(ranks = 1)
        void takesSomethingElse(TestReporter reporter) {}
    }

    @Test
    void showsTheFirstRealFailure() {
        Map<String, TestExecutionResult> results = execute(Failing.class, false);
        assertThat(failure(results, "asserts 3 ranks"))
                .hasMessage("rank 2 of 3: expected: <0> but was: <1>")
                .isInstanceOfSatisfying(AssertionFailedError.class, error -> {
                    assertThat(error.getActual().getValue()).isEqualTo(1);
                    assertThat(error.getStackTrace())
                            .anyMatch(frame -> frame.getMethodName().equals("asserts"));
                    assertThat(error.getSuppressed()).hasSize(2);
                });
        assertThat(failure(results, "failsFirst 2 ranks"))
                .hasMessage("rank 1 of 2: java.lang.IllegalStateException: the cause");
        assertThat(failure(results, "exits 2 ranks")).hasMessageContainingAll("rank 1 of 2", "code 7", "last words");
        assertThat(results.get("assumes 2 ranks").getStatus()).isEqualTo(Status.ABORTED);
        assertThat(failure(results, "hasABadCount 0 ranks")).hasMessageContaining("from 1 to 256");
        assertThat(failure(results, "hasABadCount 257 ranks")).hasMessageContaining("not 257");
        assertThat(failure(results, "takesSomethingElse 1 rank")).hasMessageContaining("TestReporter");
    }

    static class Closing {
        @AutoClose("shutdown")
        private final ExecutorService executor = Executors.newSingleThreadExecutor();

        private boolean ran;

        @AutoClose
        private final AutoCloseable resource = () -> assertFalse(ran, "closed in the rank");

        @RankTest(ranks = 1)
        void runs() {
            ran = true;
        }
    }

    @Test
    void aRankClosesItsAutoCloseFields() {
        assertThat(failure(execute(Closing.class, false), "runs 1 rank"))
                .hasMessageStartingWith("rank 0 of 1: closed in the rank")
                .cause()
                .hasNoSuppressedExceptions();
    }

    static class Hanging {
        @RankTest(ranks = 2)
        @Timeout(8)
        void deadlocks(Communicator world) {
            Window window = Window.allocate(world, 8, 8);
            window.lock(world.rank(), LockType.EXCLUSIVE);
            world.barrier();
            window.lock(1 - world.rank(), LockType.EXCLUSIVE);
        }

        @RankTest(ranks = 1)
        @Timeout(value = 8, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
        void sleeps() throws InterruptedException {
            new CountDownLatch(1).await();
        }

        @RankTest(ranks = 2)
        @Timeout(8)
        void leavesAndHangs(Communicator world) throws InterruptedException {
            if (world.rank() == 1) {
                world.close();
                new CountDownLatch(1).await();
            }
            world.barrier();
        }
    }

    @Test
    void aHangFailsWithWhoWaitsForWhom() {
        Map<String, TestExecutionResult> results = execute(Hanging.class, true);
        assertThat(failure(results, "deadlocks 2 ranks"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll(
                        "timed out after 8 seconds", "for rank 1", "0 -> 1 -> 0", "threads of rank 1", ".deadlocks(");
        assertThat(failure(results, "sleeps 1 rank")).hasMessageContainingAll("timed out", "CountDownLatch.await");
        assertThat(failure(results, "leavesAndHangs 2 ranks"))
                .hasMessageContainingAll("timed out", "threads of rank 1", "CountDownLatch.await")
                .cause()
                .hasMessageContainingAll("rank 0 of 2", "RankFailedException");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    void jvmsAreReusedAndGetOnlyTheOptionsOfThisOne() {
        try (Sandbox sandbox = Sandbox.open()) {
            List<Long> pids = sandbox.onRanks(2, _ -> ProcessHandle.current().pid());
            assertThat(pids)
                    .doesNotHaveDuplicates()
                    .isEqualTo(sandbox.onRanks(2, _ -> ProcessHandle.current().pid()));
            assertThat(sandbox.onRanks(1, _ -> options()).getFirst()).hasSameElementsAs(options());
            assertThat(sandbox.onRanks(1, _ -> System.getProperty("basedir")))
                    .containsExactly(System.getProperty("basedir"));
        }
    }

    @Test
    void aJvmIsNotReusedWithWhatATestHasLeftRunning() {
        List<Peer.Action> untidy = List.of(
                () -> new Thread(new Semaphore(0)::acquireUninterruptibly).start(),
                () -> Communicator.open("shop", 0, 1),
                () -> new ProcessBuilder("sleep", "600").start());
        try (Sandbox sandbox = Sandbox.open()) {
            for (Peer.Action action : untidy) {
                List<Long> pids = sandbox.onRanks(1, _ -> {
                    action.run();
                    return ProcessHandle.current().pid();
                });
                assertThat(ProcessHandle.of(pids.getFirst())).isEmpty();
            }
        }
    }

    /** Its janitor is a child of every JVM that loads this class. */
    private static final class Shared {
        static final Sandbox SANDBOX = Sandbox.open();

        static List<Long> pids() {
            return SANDBOX.onRanks(1, _ -> ProcessHandle.current().pid());
        }
    }

    @Test
    void aSandboxInAStaticFieldDoesNotPreventReuse() {
        try (Sandbox _ = Shared.SANDBOX) {
            assertThat(Shared.pids()).isEqualTo(Shared.pids());
        }
    }

    @Test
    void aJvmThatStoppedWhileIdleIsReplaced() {
        try (Sandbox sandbox = Sandbox.open()) {
            List<Long> pids = sandbox.onRanks(1, _ -> ProcessHandle.current().pid());
            Signals.stop(ProcessHandle.of(pids.getFirst()).orElseThrow());
            assertThat(sandbox.onRanks(1, _ -> ProcessHandle.current().pid())).isNotEqualTo(pids);
        }
    }

    @Test
    void aReusedJvmHasTheSystemPropertiesOfANewOne() {
        try (Sandbox sandbox = Sandbox.open()) {
            sandbox.onRanks(1, _ -> System.setProperty("sample.there", "left"));
            System.setProperty("sample.here", "set");
            assertThat(sandbox.onRanks(
                            1, _ -> System.getProperty("sample.there") + " " + System.getProperty("sample.here")))
                    .containsExactly("null set");
        } finally {
            System.clearProperty("sample.here");
        }
    }

    private static List<String> options() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !option.equals("-ea"))
                .toList();
    }

    @Test
    void assertStatementsAreOnIfTheyAreOnHere() {
        try (Sandbox sandbox = Sandbox.open()) {
            assertThat(sandbox.onRanks(1, _ -> RankTestTest.class.desiredAssertionStatus()))
                    .containsExactly(RankTestTest.class.desiredAssertionStatus());
        }
    }
}
