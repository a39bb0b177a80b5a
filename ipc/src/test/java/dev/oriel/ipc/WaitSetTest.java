package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.assertRefused;
import static dev.oriel.testing.Sleepers.assertWakes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.sys.Futex;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Sleepers;
import dev.oriel.testing.Suite;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class WaitSetTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Channel TICKS = Channel.oneToOne("ticks", 1, 0);

    private final String job = Suite.newJobName();

    private static Communicator enter(String job, int rank) {
        return Communicator.open(job, rank, 3, JobOptions.defaults().withWaitPolicy(WaitPolicy.SLEEP));
    }

    /** A slice of sleep lasts an hour here, so that a lost wake-up shows. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyKindOfInputWakesIt(boolean hasWaitv) {
        String name = job;
        Peer.Builder jvm = hasWaitv
                ? Suite.peer()
                : Suite.peer()
                        .prefix("strace", "-D", "-f", "--seccomp-bpf", "-o", "/dev/null")
                        .prefix("-e", "trace=futex_waitv", "-e", "inject=futex_waitv:error=ENOSYS");
        try (Peer waiter = jvm.start();
                Peer victim = Suite.startPeer()) {
            victim.run(() -> Client.connect(enter(name, 2), "orders"));
            long victimPid = victim.pid();
            waiter.run(() -> {
                assertThat(hasWaitv || !Futex.canAwaitAny()).isTrue();
                Sleepers.lengthenSlice();
                wakeInEveryWay(enter(name, 0), enter(name, 1), victimPid);
            });
        }
    }

    private static void wakeInEveryWay(Communicator zero, Communicator one, long victimPid) {
        Events events = new Events();
        Server server = Server.listen(zero, "orders", events);
        Receiver receiver = TICKS.openReceiver(zero);
        Sender sender = TICKS.openSender(one);
        Window words = Window.open(zero, "words", 64, 8);
        Window theirWords = Window.open(one, "words", 64, 8);
        WaitSet inputs = WaitSet.of(server, receiver, Waitable.signal(words, 0, 1));
        Runnable sleep = () -> assertThat(inputs.await(HOUR)).isTrue();
        assertThat(events.drain(server)).containsExactly("a opens");

        assertWakes("message", sleep, () -> Messages.send(sender, 0, 1));
        Messages.expect(receiver, 0, 1);
        assertWakes("signal", sleep, () -> theirWords.signal(0, 1, 1, Op.SUM));
        assertWakes("another thread", sleep, inputs::wake);
        Client[] client = new Client[1];
        assertWakes("connection", sleep, () -> client[0] = Client.connect(one, "orders"));
        assertThat(events.drain(server)).containsExactly("b opens");
        assertWakes("request", sleep, () -> Messages.send(client[0].sender(), 5, 6));
        assertThat(events.drain(server)).containsExactly("b 5");
        assertWakes("close", sleep, client[0]::close);
        assertThat(events.drain(server)).containsExactly("b closes");
        WaitSet serverAlone = WaitSet.of(server);
        assertWakes(
                "death",
                () -> serverAlone.await(HOUR),
                () -> ProcessHandle.of(victimPid).orElseThrow().destroyForcibly());
        assertThat(events.drain(server)).containsExactly("a dies");
        assertWakes(
                "closed input",
                () -> assertRefused(ErrorClass.WIN, "closed", () -> {
                    while (inputs.await(HOUR)) {
                        // the signal word tells of the death first
                    }
                }),
                receiver::close);
    }

    @Test
    void itTimesOutAndRemembersAnEarlyWake() {
        try (Communicator zero = enter(job, 0)) {
            WaitSet inputs = WaitSet.of(TICKS.openReceiver(zero));
            long deadline = System.nanoTime() + 3_000_000;
            assertThat(inputs.awaitUntil(deadline)).isFalse();
            assertThat(System.nanoTime() - deadline).isNotNegative();
            inputs.wake();
            assertThat(inputs.awaitUntil(deadline)).isTrue();
            assertThat(inputs.await(Duration.ZERO)).isFalse();
        }
    }

    @Test
    void itTakesMoreInputsThanTheKernelDoes() {
        try (Communicator zero = enter(job, 0);
                Communicator one = enter(job, 1)) {
            WaitSet inputs = WaitSet.of(IntStream.range(0, 130)
                    .mapToObj(i -> small(i).openReceiver(zero))
                    .toArray(Waitable[]::new));
            Sender sender = small(129).openSender(one);
            assertWakes("the last", () -> assertThat(inputs.await(HOUR)).isTrue(), () -> Messages.send(sender, 0, 1));
        }
    }

    private static Channel small(int number) {
        return Channel.oneToOne("input " + number, 1, 0).withCapacity(Messages.SMALL_RING);
    }

    @Test
    void aVirtualThreadIsWokenToo() {
        try (Communicator zero = enter(job, 0);
                Communicator one = enter(job, 1)) {
            WaitSet inputs = WaitSet.of(TICKS.openReceiver(zero));
            FutureTask<Boolean> waiting = new FutureTask<>(() -> inputs.await(HOUR));
            Thread thread = Thread.startVirtualThread(waiting);
            while (thread.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            Messages.send(TICKS.openSender(one), 0, 1);
            assertThat(waiting).succeedsWithin(Duration.ofSeconds(20)).isEqualTo(true);
        }
    }

    @Test
    void refusesMisuseWithItsCause() {
        assertRefused(ErrorClass.ARG, "at least one input", WaitSet::of);
        try (Communicator zero = enter(job, 0)) {
            Window words = Window.open(zero, "words", 64, 8);
            assertRefused(ErrorClass.RMA_RANGE, "", () -> Waitable.signal(words, 0, 8));
            WaitSet inputs = WaitSet.of(Waitable.signal(words, 0, 0));
            Future<Boolean> first = Sleepers.putToSleep("first", () -> inputs.await(HOUR));
            assertRefused(ErrorClass.RMA_SYNC, "Another thread", () -> inputs.await(HOUR));
            inputs.wake();
            assertThat(first).succeedsWithin(Duration.ofSeconds(20));
            Thread.currentThread().interrupt();
            assertRefused(ErrorClass.INTERRUPTED, "Interrupted", () -> inputs.await(HOUR));
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
