package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.window.ActiveTarget;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.testing.Suite;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that overlaps a close gives its true result or throws, and a close leaves nothing behind in the JVM. */
@SuppressWarnings("serial")
class ClosingTest extends Scene {
    private static final long OWNED = 77;
    private static final int LOCK = 16;

    /** Each returns whether it saw what is really there. Blank pages would show zeros, and free locks. */
    private static Map<String, Predicate<Window>> calls() {
        MemorySegment buffer = MemorySegment.ofArray(new long[1]);
        return Map.of(
                "getLong", window -> window.getLong(1, 1) == OWNED,
                "getDouble", window -> window.getDouble(1, 1) != 0,
                "getLongAcquire", window -> window.getLongAcquire(1, 1) == OWNED,
                "get",
                        window -> {
                            window.get(1, 1, buffer);
                            return buffer.get(JAVA_LONG, 0) == OWNED;
                        },
                "fetchAndOp", window -> window.fetchAndOpLong(1, 1, 0, Op.SUM) == OWNED,
                "compareAndSwap", window -> window.compareAndSwapLong(1, 1, 0, 1) == OWNED,
                "tryLock", window -> !window.tryLock(0, EXCLUSIVE, Duration.ZERO),
                "SharedLock", window -> !window.sharedLock(0, LOCK).writeLock().tryLock(),
                "lockHolders", window -> window.lockHolders(0).contains(1));
    }

    @Test
    void callsThatOverlapACloseAreNeverAnsweredFromBlankPages() throws Exception {
        Window peer = local(1, 2);
        peer.putLongRelease(1, 1, OWNED);
        peer.lock(0, EXCLUSIVE);
        peer.sharedLock(0, LOCK).writeLock().lock();
        for (Map.Entry<String, Predicate<Window>> call : calls().entrySet()) {
            for (int round = 0; round < 12; round++) {
                Window window = local(0, 2);
                window.lock(1, SHARED);
                Future<Long> calling = callUntilClosed(_ -> call.getValue().test(window), window, round % 2 == 0);
                assertThat(calling.get()).as(call.getKey()).isPositive();
                window.communicator().close();
            }
        }
    }

    @Test
    void everyPutThatReturnsHasLanded() throws Exception {
        Window peer = local(1, 2);
        Communicator comm = own(Communicator.open(job, 0, 2));
        for (int round = 0; round < 60; round++) {
            Window window = openData(comm);
            window.lock(1, SHARED);
            long returned = callUntilClosed(
                            count -> {
                                window.putLong(1, 0, count + 1);
                                return true;
                            },
                            window,
                            false)
                    .get();
            assertThat(peer.getLongAcquire(1, 0)).isBetween(returned, returned + 1);
        }
    }

    /** Returns how many calls returned, or -1 if one gave a wrong answer. */
    private static Future<Long> callUntilClosed(LongPredicate call, Window window, boolean byLeaving)
            throws InterruptedException {
        CountDownLatch running = new CountDownLatch(1);
        Future<Long> calls = supply(() -> {
            long count = 0;
            try {
                for (; call.test(count); count++) {
                    if (count == 1000) {
                        running.countDown();
                    }
                }
                return -1L;
            } catch (RmaException e) {
                assertThat(e.errorClass()).isEqualTo(ErrorClass.WIN);
                return count;
            } finally {
                running.countDown();
            }
        });
        running.await();
        if (byLeaving) {
            window.communicator().close();
        } else {
            window.close();
        }
        return calls;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ioOnAViewSeesItsDataAndKeepsTheLockUntilItReturns(boolean byLeaving) throws Exception {
        int bytes = 1 << 20;
        Window peer = Window.open(local(1, 2).communicator(), "large", bytes, 1);
        Communicator comm = local(0, 2).communicator();
        Window window = Window.open(comm, "large", bytes, 1);
        MemorySegment view = window.local().fill((byte) 7);
        window.lock(0, EXCLUSIVE);
        Pipe pipe = Pipe.open();
        Future<Integer> writing = supply(() -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                return sink.write(view.asByteBuffer());
            }
        });
        InputStream source = own(Channels.newInputStream(pipe.source()));
        assertThat(source.read()).isEqualTo(7);

        (byLeaving ? (AutoCloseable) comm : window).close();
        assertRefused(() -> window.getLongAcquire(0, 0), ErrorClass.WIN, "closed");
        assertBlames(peer::fence, 0, "is closing");
        Future<?> recovering = begin(() -> peer.recover(0));
        awaitBlocked(1, WaitKind.RECOVER);

        assertThat(source.readAllBytes()).hasSize(bytes - 1).containsOnly(7);
        assertThat(writing.get()).isEqualTo(bytes);
        recovering.get();
        assertThat(view.scope().isAlive()).isFalse();
        Communicator again = byLeaving ? own(Communicator.open(job, 0, 2)) : comm;
        assertThat(Window.open(again, "large", bytes, 1).local().get(JAVA_BYTE, 0))
                .isEqualTo((byte) 7);
    }

    @Test
    void aRankThatLeavesLetsGoOfNoLockWhileItCanStillWriteElsewhere() {
        Window peer = local(1, 2);
        Communicator comm = own(Communicator.open(job, 0, 2));
        Lifetime older = scopeOf(Window.open(comm, "older", 8, 8)).lifetime();
        openData(comm).lock(0, EXCLUSIVE);
        List<Group> holdersSeen = new ArrayList<>();
        older.child(ErrorClass.WIN, "probe").setOwner(new Lifetime.Owner() {
            @Override
            public void afterCutOff() {
                holdersSeen.add(peer.lockHolders(0));
            }
        });
        comm.close();
        assertThat(holdersSeen).containsExactly(Group.of(0));
        assertAbandoned(() -> peer.lock(0, SHARED), 0, "has left");
    }

    @Test
    void anErrorInsideACloseDoesNotLeaveTheWindowOpenToItsPeers() {
        Window peer = local(1, 2);
        Window window = local(0, 2);
        AtomicBoolean full = new AtomicBoolean(true);
        scopeOf(window).lifetime().child(ErrorClass.WIN, "probe").setOwner(new Lifetime.Owner() {
            @Override
            public void beforeCutOff() {
                if (full.getAndSet(false)) {
                    throw new OutOfMemoryError("for a moment");
                }
            }
        });
        assertThatThrownBy(window::close).isInstanceOf(OutOfMemoryError.class);
        assertBlames(peer::fence, 0, "has closed the window");
    }

    @Test
    void onceAllIsClosedOrielCanBeUnloaded() {
        String name = job;
        own(Suite.startPeer()).run(() -> {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            WeakReference<ClassLoader> loader = runInALoaderOfItsOwn(name);
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .noneMatch(thread -> thread.getName().startsWith("oriel"));
            await(() -> {
                System.gc();
                return loader.refersTo(null);
            });
        });
    }

    private static WeakReference<ClassLoader> runInALoaderOfItsOwn(String job) throws Exception {
        URL[] classes = Stream.of(Window.class, Application.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            loader.loadClass(Application.class.getName())
                    .getMethod("run", String.class)
                    .invoke(null, job);
            return new WeakReference<>(loader);
        }
    }

    /** Uses, on a thread that outlives it, all that keeps state for a thread. It holds on to what it has closed. */
    public static final class Application {
        private static final List<Object> KEPT = new ArrayList<>();

        private Application() {}

        public static void run(String job) {
            try (Communicator comm = Communicator.open(job, 0, 2);
                    Window window = Window.open(comm, "data", 4096, 8)) {
                MemorySegment block = comm.allocator().allocate(64);
                KEPT.addAll(List.of(comm, window, window.local(), block));
                window.lockAll();
                window.accumulate(1, 0, 1, Datatype.vector(4, 1, 2, Datatype.LONG), block, 0, 4, Datatype.LONG, Op.SUM);
                window.sharedLock(0, LOCK).readLock().lock();
                comm.allocator().free(block);
                window.awaitSignal(0, 0, Comparison.NE, 0, 1, Duration.ofMillis(5));
            } catch (RmaException timedOut) {
                KEPT.add(timedOut);
            }
        }
    }

    @Test
    void anAwaitThatACloseOvertakesIsNotTakenForFinished() {
        Window origin = local(1, 2);
        Communicator comm = own(Communicator.open(job, 0, 2));
        Window window = openData(comm);
        window.post(Group.of(1));
        Lifetime lifetime = scopeOf(window).lifetime();
        Guard call = lifetime.enter();
        lifetime.child(ErrorClass.WIN, "probe").setOwner(new Lifetime.Owner() {
            @Override
            public void afterCutOff() { // the window's pages are blank, and its peers not yet told
                ActiveTarget active = ApiAccess.get().engineOf(window).active();
                assertRefused(() -> active.endExposure(true), ErrorClass.WIN, "closed");
            }
        });
        window.close();
        call.release();

        Window reopened = openData(comm);
        origin.start(Group.of(0));
        origin.complete();
        reopened.post(Group.of(1));
        assertBlames(reopened::await, 1, "out of step");
    }

    @Test
    void aRankThatLeavesDuringALongCollectiveCallIsBlamedAndNotItsBuffer() throws Exception {
        for (int round = 0; round < 30; round++) {
            String name = Suite.newJobName();
            CountDownLatch running = new CountDownLatch(10);
            CompletableFuture<Communicator> leaver = new CompletableFuture<>();
            List<Future<?>> ranks = new ArrayList<>();
            for (int rank : new int[] {0, 1}) {
                ranks.add(begin(() -> {
                    try (Communicator comm = Communicator.join(name, rank, 2)) {
                        MemorySegment send = comm.allocator().allocate(1 << 16, 8);
                        MemorySegment receive = MemorySegment.ofArray(new byte[1 << 16]);
                        if (rank == 1) {
                            leaver.complete(comm);
                        }
                        for (; ; running.countDown()) {
                            comm.allToAll(send, receive);
                        }
                    }
                }));
            }
            running.await();
            leaver.get().close();
            assertBlames(ranks.getFirst()::get, 1, "");
            assertRefused(ranks.getLast()::get, ErrorClass.COMM, "closed");
        }
    }
}
