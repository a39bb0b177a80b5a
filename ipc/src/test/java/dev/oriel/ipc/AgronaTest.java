package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.junit.jupiter.api.Test;

class AgronaTest {
    private static final int BYTES = 256;
    /** These tell what memory a buffer lies in, or change that. */
    private static final Set<String> NOT_COMPARED = Set.of("wrap", "addressOffset", "byteBuffer", "compareTo");

    @Test
    void everyMethodOfAViewDoesWhatAgronasOwnBufferDoes() {
        String job = Suite.newJobName();
        try (Peer peer = Suite.peer()
                .jvmOptions("--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
                .start()) {
            peer.run(() -> {
                try (Communicator comm = Communicator.open(job, 0, 1);
                        Window window = Window.allocate(comm, 2 * BYTES, 8)) {
                    AtomicBuffer view = Agrona.buffer(window, 0, 3, BYTES);
                    AtomicBuffer model = new UnsafeBuffer(ByteBuffer.allocateDirect(BYTES));
                    for (Method method : AtomicBuffer.class.getMethods()) {
                        for (int seed = 0; seed < 20 && !NOT_COMPARED.contains(method.getName()); seed++) {
                            assertThat(outcome(method, view, seed))
                                    .as("%s with seed %d", method, seed)
                                    .isEqualTo(outcome(method, model, seed));
                        }
                    }
                }
            });
        }
    }

    /** Calls a method with made-up arguments, and returns its result and all that it may have changed. */
    private static List<String> outcome(Method method, AtomicBuffer buffer, int seed) throws IllegalAccessException {
        Random random = new Random(seed * 7919L);
        byte[] noise = new byte[BYTES];
        random.nextBytes(noise);
        buffer.putBytes(0, noise);
        if (method.getName().startsWith("parse")) {
            buffer.putBytes(16, (seed % 2 == 0 ? "123456789" : "98x765432").getBytes(StandardCharsets.US_ASCII));
        } else if (method.getName().startsWith("getString")) {
            buffer.putStringAscii(16, "some text that is long enough");
        }
        Object[] arguments = Arrays.stream(method.getParameterTypes())
                .map(type -> argument(type, random))
                .toArray();
        if (arguments.length > 0) {
            arguments[0] = method.getName().endsWith("FromEnd") ? seed : 16;
        }
        List<String> outcome = new ArrayList<>();
        try {
            outcome.add(describe(method.invoke(buffer, arguments)));
        } catch (InvocationTargetException e) {
            return List.of(
                    e.getCause() instanceof IndexOutOfBoundsException
                            ? "bounds"
                            : e.getCause().getClass().getName());
        }
        outcome.add(describe(buffer));
        Arrays.stream(arguments).map(AgronaTest::describe).forEach(outcome::add);
        return outcome;
    }

    private static Object argument(Class<?> type, Random random) {
        byte[] bytes = new byte[32];
        random.nextBytes(bytes);
        return switch (type.getSimpleName()) {
            case "int" -> 2 + random.nextInt(8);
            case "long" -> random.nextLong() >>> 1 + random.nextInt(63);
            case "short" -> (short) random.nextInt();
            case "char" -> (char) random.nextInt();
            case "byte" -> (byte) random.nextInt();
            case "float" -> random.nextFloat();
            case "double" -> random.nextDouble();
            case "byte[]" -> bytes;
            case "ByteBuffer" -> ByteBuffer.wrap(bytes).position(3);
            case "DirectBuffer", "MutableDirectBuffer" -> new UnsafeBuffer(bytes);
            case "ByteOrder" -> random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            case "String", "CharSequence" -> "gr\u00fc\u00dfe an alle";
            case "Appendable" -> new StringBuilder();
            default -> throw new AssertionError(type);
        };
    }

    private static String describe(Object value) {
        return switch (value) {
            case byte[] bytes -> Arrays.toString(bytes);
            case ByteBuffer bytes -> bytes.position() + describe(bytes.array());
            case DirectBuffer buffer -> {
                byte[] bytes = new byte[buffer.capacity()];
                buffer.getBytes(0, bytes);
                yield describe(bytes);
            }
            case null, default -> String.valueOf(value);
        };
    }

    @Test
    void aViewChecksItsBoundsAndThrowsAfterAClose() {
        try (Communicator comm = Communicator.open(Suite.newJobName(), 0, 1)) {
            Window window = Window.allocate(comm, BYTES, 8);
            Messages.assertRefused(ErrorClass.RMA_RANGE, "256 bytes", () -> Agrona.buffer(window, 0, 31, 9));
            Messages.assertRefused(ErrorClass.RMA_RANGE, "outside", () -> Agrona.buffer(window, 0, 1L << 61, 8));
            AtomicBuffer view = Agrona.buffer(window, 0, 1, 24);
            assertThat(view.parseLongAscii(0, view.putLongAscii(0, Long.MIN_VALUE)))
                    .isEqualTo(Long.MIN_VALUE);
            assertThat(window.local().getString(8)).isEqualTo(Long.toString(Long.MIN_VALUE));
            assertThat(view.compareTo(Agrona.buffer(window, 0, 1, 8))).isPositive();
            assertThatIndexOutOfBoundsException().isThrownBy(() -> view.getLong(17));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> view.setMemory(8, Integer.MAX_VALUE, (byte) 0));
            window.close();
            assertThatIllegalStateException().isThrownBy(() -> view.getAndAddLong(0, 1));
            assertThatIllegalStateException().isThrownBy(view::addressOffset);
        }
    }

    @RankTest(ranks = 2)
    void agronasOwnRingRunsOnAViewWithNoJvmFlag(Communicator comm) {
        int bytes = 1024 + RingBufferDescriptor.TRAILER_LENGTH;
        try (Window window = Window.allocate(comm, bytes, 1)) {
            RingBuffer ring = new OneToOneRingBuffer(Agrona.buffer(window, 1, 0, bytes));
            if (comm.rank() == 0) {
                int index = ring.tryClaim(7, Long.BYTES);
                ring.buffer().putLong(index, 42);
                ring.commit(index);
            }
            comm.barrier();
            if (comm.rank() == 1) {
                assertThat(ring.read((_, buffer, index, _) ->
                                assertThat(buffer.getLong(index)).isEqualTo(42)))
                        .isOne();
            }
        }
    }

    @Test
    void anIdleStrategyIsResetForEachWaitAndIdlesInIt() {
        StringBuilder calls = new StringBuilder();
        IdleStrategy recorder = new IdleStrategy() {
            @Override
            public void idle(int workCount) {
                throw new AssertionError();
            }

            @Override
            public void idle() {
                calls.append('i');
            }

            @Override
            public void reset() {
                calls.append('r');
            }
        };
        JobOptions options = JobOptions.defaults().withWaitPolicy(Agrona.waitPolicy(() -> recorder));
        try (Communicator comm = Communicator.open(Suite.newJobName(), 1, 2, options);
                Receiver receiver = Channel.oneToOne("quiet", 0, 1).openReceiver(comm)) {
            receiver.poll((_, _, _, _) -> {}, 1, Duration.ofNanos(50_000_000));
            receiver.poll((_, _, _, _) -> {}, 1, Duration.ofNanos(50_000_000));
        }
        assertThat(calls.toString().replaceAll("i+", "i")).isEqualTo("riri");
    }
}
