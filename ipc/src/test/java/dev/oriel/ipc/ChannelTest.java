package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static dev.oriel.ipc.Messages.assertBlames;
import static dev.oriel.ipc.Messages.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.ChannelWindow;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract, step by step: all three ranks live in this JVM, so that one thread decides the order. */
@Timeout(60)
class ChannelTest {
    private static final MessageHandler IGNORE = (_, _, _, _) -> {};
    private static final Channel PAIR = Channel.oneToOne("pair", 0, 1).withCapacity(SMALL_RING);
    private static final Channel FAN_IN =
            Channel.manyToOne("in", Group.of(0, 2), 1).withCapacity(SMALL_RING);
    private static final Channel FAN_OUT = Channel.oneToMany("out", 0).withCapacity(SMALL_RING);

    private final String job = Suite.newJobName();
    private final List<Communicator> ranks = IntStream.range(0, 3)
            .mapToObj(rank -> Communicator.open(job, rank, 3))
            .toList();

    @AfterEach
    void leave() {
        ranks.forEach(Communicator::close);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL_RING, 16 * SMALL_RING})
    void behavesAsAQueueThroughAbortsShortCommitsAndReopenings(int capacity) {
        Random random = new Random(capacity);
        Channel channel = PAIR.withCapacity(capacity);
        Sender sender = channel.openSender(ranks.get(0));
        Receiver receiver = channel.openReceiver(ranks.get(1));
        Queue<byte[]> model = new ArrayDeque<>();
        for (int step = 0; step < 20_000; step++) {
            int choice = random.nextInt(1000);
            if (choice < 2) {
                sender.close();
                sender = channel.openSender(ranks.get(0));
            } else if (choice < 4) {
                receiver.close();
                receiver = channel.openReceiver(ranks.get(1));
            } else if (choice < 300) {
                int limit = 1 + random.nextInt(4);
                int due = Math.min(limit, model.size());
                assertThat(receiver.poll(
                                (_, buffer, index, length) -> {
                                    byte[] bytes = new byte[length];
                                    buffer.getBytes(index, bytes);
                                    assertThat(bytes).isEqualTo(model.remove());
                                },
                                limit))
                        .isEqualTo(due);
            } else {
                claimAtRandom(sender, random, channel.maxMessageLength(), model);
            }
        }
    }

    private static void claimAtRandom(Sender sender, Random random, int maxLength, Queue<byte[]> model) {
        MutableDirectBuffer room = sender.tryClaim(1, random.nextInt(maxLength + 1));
        if (room == null) {
            assertThat(model).isNotEmpty();
            return;
        }
        room.setMemory(0, room.capacity(), (byte) 1);
        if (random.nextInt(5) == 0) {
            sender.abort();
            return;
        }
        byte[] bytes = new byte[random.nextBoolean() ? room.capacity() : random.nextInt(room.capacity() + 1)];
        random.nextBytes(bytes);
        room.putBytes(0, bytes);
        sender.commit(bytes.length);
        model.add(bytes);
    }

    @Test
    void refusesBadMessagesAndSendsNothingOfThem() {
        Sender sender = PAIR.openSender(ranks.get(0));
        Receiver receiver = PAIR.openReceiver(ranks.get(1));
        MemorySegment closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = arena.allocate(8);
        }
        assertRefused(ErrorClass.SIZE, "0 to 128 bytes", () -> sender.send(1, MemorySegment.ofArray(new byte[129])));
        assertRefused(ErrorClass.SIZE, "-1 bytes", () -> sender.claim(1, -1));
        assertRefused(ErrorClass.ARG, "not 0", () -> sender.claim(0, 8));
        assertRefused(ErrorClass.BUFFER, "closed", () -> sender.send(1, closed));
        assertRefused(ErrorClass.RMA_SYNC, "no claim", sender::commit);
        MutableDirectBuffer room = sender.claim(1, 8);
        assertRefused(ErrorClass.RMA_SYNC, "open claim", () -> sender.claim(1, 8));
        assertRefused(ErrorClass.SIZE, "9 bytes", () -> sender.commit(9));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> room.putLong(1, 0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> room.putByte(-1, (byte) 0));
        assertThat(receiver.poll(IGNORE, 9)).isZero();
        sender.commit();
        assertThatIndexOutOfBoundsException().isThrownBy(() -> room.putByte(0, (byte) 0));
        assertRefused(ErrorClass.COUNT, "not 0", () -> receiver.poll(IGNORE, 0));
        assertThat(receiver.poll(IGNORE, 9)).isOne();
    }

    @Test
    void refusesDescriptionsThatAreWrongOrDisagree() {
        assertRefused(ErrorClass.RANK, "both ends", () -> Channel.oneToOne("a", 1, 1));
        assertRefused(ErrorClass.RANK, "-1", () -> Channel.oneToOne("a", 0, -1));
        assertRefused(ErrorClass.GROUP, "one sender", () -> Channel.manyToOne("a", Group.of(), 1));
        assertRefused(ErrorClass.SIZE, "not 3000", () -> PAIR.withCapacity(3000));
        assertRefused(
                ErrorClass.RANK, "no rank 3", () -> Channel.oneToOne("a", 0, 3).openSender(ranks.get(0)));
        assertRefused(
                ErrorClass.ARG, "72", () -> Channel.oneToMany("a".repeat(73), 0).openSender(ranks.get(0)));
        assertRefused(ErrorClass.RANK, "not a sender", () -> PAIR.openSender(ranks.get(2)));
        assertRefused(ErrorClass.RANK, "not a receiver", () -> FAN_OUT.openReceiver(ranks.get(0)));
        PAIR.openSender(ranks.get(0));
        assertRefused(ErrorClass.WIN, "already", () -> PAIR.openSender(ranks.get(0)));
        assertRefused(
                ErrorClass.INFO, "capacity 2048", () -> PAIR.withCapacity(2048).openReceiver(ranks.get(1)));
        Channel other = Channel.oneToOne("pair", 2, 1).withCapacity(SMALL_RING);
        assertRefused(ErrorClass.INFO, "other ranks", () -> other.openSender(ranks.get(2)));
    }

    @Test
    void timesOutOnAnEmptyAndOnAFullChannel() {
        Duration timeout = Duration.ofMillis(30);
        Sender sender = PAIR.openSender(ranks.get(0));
        Receiver receiver = PAIR.openReceiver(ranks.get(1));
        long start = System.nanoTime();
        assertThat(receiver.poll(IGNORE, 1, timeout)).isZero();
        assertThat(receiver.poll(IGNORE, 1, Duration.ofSeconds(-1))).isZero();
        long sent = Messages.fill(sender, 0);
        assertThat(sender.tryClaim(1, 128, timeout)).isNull();
        assertThat(sender.trySend(1, MemorySegment.ofArray(new byte[128]), timeout))
                .isFalse();
        assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(3 * timeout.toNanos());
        Messages.expect(receiver, 0, sent);
        assertThat(sender.trySend(1, MemorySegment.ofArray(new byte[128]))).isTrue();
    }

    @Test
    void takesTurnsAmongBusySenders() {
        Messages.fill(FAN_IN.openSender(ranks.get(0)), 0);
        Messages.fill(FAN_IN.openSender(ranks.get(2)), 0);
        Receiver receiver = FAN_IN.openReceiver(ranks.get(1));
        List<Integer> sources = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            receiver.poll((_, _, _, _) -> sources.add(receiver.source()), 1);
        }
        assertThat(sources).containsExactly(0, 2, 0, 2);
        assertRefused(ErrorClass.RMA_SYNC, "inside its handler", receiver::source);
    }

    @Test
    void aCloseIsNoErrorUntilNoSenderIsLeftAndThenOnlyOnce() {
        Receiver receiver = FAN_IN.openReceiver(ranks.get(1));
        FAN_IN.openSender(ranks.get(0)).close();
        assertThat(receiver.poll(IGNORE, 1, Duration.ofMillis(1))).isZero();
        ranks.get(2).close(); // without ever having opened the channel
        assertThat(receiver.poll(IGNORE, 1)).isZero();
        assertBlames(Group.of(0, 2), "every sender has left", () -> receiver.receive(IGNORE, 1));
        assertThat(receiver.poll(IGNORE, 1, Duration.ofMillis(1))).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatThrowsConsumesOnlyItsOwnMessage(boolean broadcast) {
        Channel channel = broadcast ? FAN_OUT : PAIR;
        Messages.send(channel.openSender(ranks.get(0)), 0, 3);
        Receiver receiver = channel.openReceiver(ranks.get(1));
        assertRefused(ErrorClass.RMA_SYNC, "its own", () -> receiver.poll((_, _, _, _) -> receiver.poll(IGNORE, 1), 9));
        receiver.close();
        assertThat(Messages.poll(channel.openReceiver(ranks.get(1)))).containsExactly(1L, 2L);
    }

    @Test
    void aSlowSubscriberIsToldWhatItMissedAndHoldsUpNobody() {
        Sender sender = FAN_OUT.openSender(ranks.get(0));
        Receiver quick = FAN_OUT.openReceiver(ranks.get(1));
        Receiver slow = FAN_OUT.openReceiver(ranks.get(2));
        Messages.send(sender, 0, 2);
        Messages.expect(quick, 0, 2);
        Messages.expect(slow, 0, 2);
        for (int number = 2; number < 100; number++) {
            sender.claim(1, 128).setMemory(0, 128, (byte) 1);
            sender.abort();
            Messages.send(sender, number, number + 1);
            Messages.expect(quick, number, number + 1);
        }
        assertThat(Messages.poll(slow)).containsExactly(99L);
        assertThat(slow.missed()).isEqualTo(97);
        assertThat(quick.missed()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void useAfterCloseThrows(boolean broadcast) {
        Channel channel = broadcast ? FAN_OUT : PAIR;
        Sender sender = channel.openSender(ranks.get(0));
        Receiver receiver = channel.openReceiver(ranks.get(1));
        MutableDirectBuffer room = sender.claim(1, 8);
        sender.close();
        sender.close();
        channel.openSender(ranks.get(0)); // at the same address
        assertThatThrownBy(() -> room.putLong(0, 1)).isInstanceOf(IllegalStateException.class);
        assertRefused(ErrorClass.WIN, "closed", sender::commit);
        assertRefused(ErrorClass.WIN, "closed", () -> sender.tryClaim(1, 8));
        assertThat(Messages.poll(receiver)).isEmpty();
        ranks.get(1).close();
        assertRefused(ErrorClass.WIN, "closed", () -> receiver.poll(IGNORE, 1));
    }

    /** The rings are called as by a thread that was paused just after it had found its end open. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatACloseOvertookCannotReachTheReopenedChannel(boolean broadcast) {
        ChannelLayout layout = new ChannelLayout(ChannelLayout.VERSION, SMALL_RING, 1, broadcast ? 3 : 0, 1);
        Supplier<Attachment> opener = () -> ChannelWindow.open(ranks.get(0), "ring", layout.bytes(), 0, List.of())
                .attachment();
        Attachment closed = opener.get();
        RingLayout ring = layout.ring(0);
        Ring.Writer writer = broadcast ? new BroadcastWriter(closed, ring) : new QueueWriter(closed, ring, null);
        Ring.Reader reader = broadcast
                ? new BroadcastReader(closed, ring, layout.subscriberOffset(1))
                : QueueReader.sole(closed, ring);
        reader.resume();
        writer.reserve(8);
        Lifetime.Guard call = closed.lifetime().enter();
        closed.lifetime().close();
        MemorySegment reopened = opener.get().memory();
        long[] before = reopened.toArray(ValueLayout.JAVA_LONG);
        writer.commit(1, 8);
        assertThat(reader.read(IGNORE, 1)).isZero();
        assertRefused(ErrorClass.WIN, "closed", call::close);
        assertThat(reopened.toArray(ValueLayout.JAVA_LONG)).isEqualTo(before);
    }

    @Test
    void aHandlerThatClosesItsReceiverEndsThePollWhateverOtherSendersHaveSent() {
        Messages.send(FAN_IN.openSender(ranks.get(0)), 0, 2);
        Messages.send(FAN_IN.openSender(ranks.get(2)), 2, 4);
        Receiver receiver = FAN_IN.openReceiver(ranks.get(1));
        assertThat(receiver.poll((_, _, _, _) -> receiver.close(), 9)).isOne();
        assertThat(Messages.poll(FAN_IN.openReceiver(ranks.get(1)))).containsExactly(0L, 1L, 2L, 3L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sendingPollingAndWaitingAllocateNothing(boolean broadcast) throws Throwable {
        Channel channel = broadcast ? FAN_OUT : PAIR;
        Sender sender = channel.openSender(ranks.get(0));
        Receiver receiver = channel.openReceiver(ranks.get(1));
        MemorySegment message = Arena.ofAuto().allocate(40);
        Duration brief = Duration.ofNanos(1_000);
        MessageHandler check = (_, buffer, index, _) -> Objects.checkIndex(buffer.getLong(index), 1);
        Allocation.assertNone(() -> {
            sender.send(1, message);
            sender.claim(1, 24).putLong(0, 0);
            sender.commit();
            receiver.receive(check, 1);
            for (int sent = 0; sent < 40 && sender.trySend(1, message, brief); ) {
                sent++; // until the ring is full, or has lapped the subscriber
            }
            receiver.poll(check, Integer.MAX_VALUE);
            receiver.poll(check, 1, brief);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseOrAnInterruptEndsAWait(boolean interrupt) {
        Sender sender = PAIR.openSender(ranks.get(0));
        Receiver receiver = FAN_IN.openReceiver(ranks.get(1));
        Messages.fill(sender, 0);
        List<FutureTask<?>> waits = List.of(
                new FutureTask<>(() -> sender.claim(1, 128)), new FutureTask<>(() -> receiver.receive(IGNORE, 1)));
        List<Thread> threads = waits.stream().map(Thread::startVirtualThread).toList();
        while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING)) {
            Thread.yield();
        }
        if (interrupt) {
            threads.forEach(Thread::interrupt);
        } else {
            sender.close();
            receiver.close();
        }
        for (FutureTask<?> wait : waits) {
            assertThatThrownBy(wait::get).hasMessageContaining(interrupt ? "Interrupted" : "is closed");
        }
    }

    @Test
    void eachErrorMeetsTheCommunicatorsHandlerOnce() {
        List<ErrorClass> seen = new ArrayList<>();
        ranks.forEach(comm -> comm.setErrorHandler((_, _, error) -> seen.add(error.errorClass())));
        assertRefused(ErrorClass.RANK, "not a sender", () -> FAN_IN.openSender(ranks.get(1)));
        Sender sender = FAN_IN.openSender(ranks.get(0));
        Receiver receiver = FAN_IN.openReceiver(ranks.get(1));
        assertRefused(ErrorClass.WIN, "already", () -> FAN_IN.openSender(ranks.get(0)));
        assertRefused(ErrorClass.COUNT, "limit", () -> receiver.poll(IGNORE, 0));
        Messages.send(sender, 0, 1);
        assertRefused(ErrorClass.ARG, "type", () -> receiver.receive((_, _, _, _) -> sender.claim(0, 8), 1));
        assertThat(seen).containsExactly(ErrorClass.RANK, ErrorClass.WIN, ErrorClass.COUNT, ErrorClass.ARG);
    }
}
