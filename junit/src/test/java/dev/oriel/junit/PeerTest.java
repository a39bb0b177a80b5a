package dev.oriel.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serial;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PeerTest {
    @AutoClose
    private final Sandbox sandbox = Sandbox.open();

    @Test
    void keepsStateAndPassesOnFailures() {
        Peer peer = sandbox.peer()
                .prefix("env", "A=1")
                .environment("B", "2")
                .jvmOptions("-Dc=3")
                .start();
        assertThat(peer.call(() -> System.getenv("A") + System.getenv("B") + System.getProperty("c")))
                .isEqualTo("123");
        peer.run(() -> Peer.keep("latch", new CountDownLatch(1)));
        Future<?> blocked =
                peer.submitAction(() -> Peer.<CountDownLatch>kept("latch").await());
        peer.fork(() -> Peer.<CountDownLatch>kept("latch").countDown());
        peer.await(blocked);
        assertThatThrownBy(() -> peer.run(() -> assertThat(1).isEqualTo(2)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("expected: 2");
    }

    @Test
    void saysWhatCannotBeSentAndGoesOn() {
        Peer peer = sandbox.peer().start();
        assertThatThrownBy(() -> peer.run(() -> sandbox.directory()))
                .hasMessageContainingAll(PeerTest.class.getName(), "local variables");
        assertThatThrownBy(() -> peer.call(Object::new)).hasMessageContainingAll("java.lang.Object", "Peer.keep");
        Path directory = sandbox.directory();
        assertThat(peer.call(() -> directory.resolve("file"))).isEqualTo(directory.resolve("file"));
    }

    @Test
    void canBeStoppedResumedKilledAndRestarted() throws Exception {
        Peer peer = sandbox.peer().start();
        peer.run(() -> Peer.keep("comm", Communicator.open("shop", 1, 2)));
        peer.stop();
        assertThat(Files.readString(Path.of("/proc/" + peer.pid() + "/status"))).contains("T (stopped)");
        byte[] moreThanASocketHolds = new byte[4 << 20];
        Future<Integer> length = peer.submit(() -> moreThanASocketHolds.length);
        peer.resume();
        assertThat(peer.await(length)).isEqualTo(4 << 20);

        Future<?> forever = peer.submitAction(() -> new CountDownLatch(1).await());
        peer.kill();
        assertThat(peer.awaitExit()).isEqualTo(137);
        assertThatThrownBy(() -> peer.await(forever)).isInstanceOf(Peer.EndedException.class);
        assertThatThrownBy(() -> peer.run(() -> {})).isInstanceOf(Peer.EndedException.class);

        peer.restart();
        assertThatThrownBy(() -> peer.run(() -> Peer.kept("comm"))).hasMessageContaining("keeps nothing");
        assertThat(peer.call(() -> Communicator.open("shop", 1, 2).rank())).isOne();
    }

    @Test
    void worksWhileTheTestFillsTheCommonPool() {
        Peer tests = sandbox.peer()
                .jvmOptions("-Djava.util.concurrent.ForkJoinPool.common.parallelism=1")
                .start();
        tests.run(() -> {
            Semaphore taken = new Semaphore(0);
            ForkJoinPool.commonPool().execute(() -> {
                taken.release();
                new Semaphore(0).acquireUninterruptibly();
            });
            taken.acquire();
            try (Sandbox inner = Sandbox.open()) {
                Peer peer = inner.peer().start();
                peer.stop();
                peer.kill();
                assertThat(peer.awaitExit()).isEqualTo(137);
            }
        });
    }

    @Test
    void aCallbackMayCallAndKillItsPeer() {
        Peer peer = sandbox.peer().start();
        peer.stop(); // so that the answer comes after the callback is attached
        Future<Integer> sum = peer.submit(() -> 1).thenApply(one -> {
            int two = peer.call(() -> 2);
            peer.kill();
            return one + two;
        });
        peer.resume();
        assertThat(peer.await(sum)).isEqualTo(3);
    }

    private record Unreadable() implements Serializable {
        @Serial
        private Object readResolve() {
            throw new AssertionError("not here");
        }
    }

    @Test
    void anAnswerThatCannotBeReadFailsAlone() {
        Peer peer = sandbox.peer().start();
        assertThatThrownBy(() -> peer.call(Unreadable::new)).hasMessageContainingAll("Cannot read", "not here");
        assertThat(peer.call(() -> 1)).isOne();
    }

    @Test
    void aFloodOfOutputDoesNotFillTheHeapOfTheTest() {
        Peer tests = sandbox.peer().jvmOptions("-Xmx16m").start();
        tests.run(() -> {
            System.setOut(new PrintStream(OutputStream.nullOutputStream()));
            try (Sandbox inner = Sandbox.open()) {
                Peer peer = inner.peer().start();
                peer.run(() -> {
                    for (int i = 0; i < 20_000; i++) {
                        System.out.print(".".repeat(1000));
                    }
                    System.out.print("the end");
                });
                peer.submitAction(() -> System.exit(0));
                assertThat(peer.awaitOutput().endsWith("...the end")).isTrue();
            }
        });
    }

    @Test
    void aJvmWhoseHeapStaysFullSaysSo() {
        Peer peer = sandbox.peer().jvmOptions("-Xmx16m").start();
        assertThatThrownBy(() -> peer.run(() -> {
                    Object[] link = Peer.keep("chain", new Object[1]);
                    while (true) {
                        link[0] = new Object[1];
                        link = (Object[]) link[0];
                    }
                }))
                .isInstanceOf(Peer.EndedException.class)
                .hasMessageContaining("OutOfMemoryError");
    }

    @Test
    void whatAForkedLoopThrowsIsPrinted() {
        Peer peer = sandbox.peer().start();
        Future<?> loop = peer.fork(() -> Communicator.open("shop", 5, 2));
        assertThatThrownBy(() -> peer.await(loop)).isInstanceOf(RmaException.class);
        peer.kill();
        assertThat(peer.awaitOutput()).contains("RmaException", "Communicator.open");
    }

    @Test
    void aJvmThatCannotStartIsQuoted() {
        Peer peer = sandbox.peer().jvmOptions("-XX:+NoSuchOption").start();
        assertThatThrownBy(() -> peer.run(() -> {}))
                .isInstanceOf(Peer.EndedException.class)
                .hasMessageContainingAll("exit code 1", "NoSuchOption");
    }

    @Test
    void aCallThatHangsFailsWithWhoHoldsTheLock() {
        try (Communicator comm = Communicator.open("shop", 0, 2, sandbox.options());
                Window window = Window.open(comm, "stock", 8, 8)) {
            window.lock(0, LockType.EXCLUSIVE);
            Peer peer = sandbox.peer().deadline(Duration.ofSeconds(1)).start();
            peer.submitAction(() -> Peer.keep("stock", Window.open(Communicator.open("shop", 1, 2), "stock", 8, 8)))
                    .join();
            assertThatThrownBy(() -> peer.run(() -> Peer.<Window>kept("stock").lock(0, LockType.SHARED)))
                    .hasMessageContainingAll("No answer within 1.0 s", "held by rank 0", "Window.lock");
            window.unlock(0);
        }
    }

    @Test
    void closingTheSandboxEndsItsProcessesAndDeletesItsFiles() {
        Peer peer = sandbox.peer().jvmOptions("-XX:+UsePerfData").start();
        peer.run(() -> Communicator.open("shop", 0, 1));
        ProcessHandle process = ProcessHandle.of(peer.pid()).orElseThrow();
        peer.stop();
        sandbox.close();
        assertThat(process.isAlive()).isFalse();
        assertThat(sandbox.directory()).doesNotExist();
        assertThat(Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + process.pid()))
                .doesNotExist();
        assertThatThrownBy(peer::restart).hasMessageContaining("closed");
        assertThatThrownBy(() -> sandbox.onRanks(1, _ -> true)).hasMessageContaining("closed");
    }
}
