package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.Accumulator;
import dev.oriel.internal.kernel.Transfer;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a mix of operations in a JVM of its own, since the Vector API is chosen when the JVM starts. */
class DataAllocationTest {
    private static final int ELEMENTS = 67;
    private static final int ROUNDS = 200;
    private static final TypeMap COLUMN =
            Datatype.vector(8, 1, 3, Datatype.DOUBLE).map();

    @ParameterizedTest
    @ValueSource(strings = {"jdk.incubator.vector", "java.base"})
    void warmOperationsAreRightAndAllocateNothing(String module, @TempDir Path folder)
            throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--add-modules=" + module,
                        "-cp",
                        System.getProperty("java.class.path"),
                        DataAllocationTest.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(90, TimeUnit.SECONDS))
                    .as("allocation has stopped")
                    .isTrue();
            assertThat(output).content().contains("sums are right: true");
        } finally {
            jvm.destroyForcibly();
        }
    }

    /** Repeats the mix until a whole batch allocates nothing. */
    public static void main(String[] args) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Accumulator accumulator = new Accumulator(PrivateGate.create());
        MemorySegment window = Arena.global().allocate(8192, 8);
        MemorySegment[] buffers = new MemorySegment[ModelBuffer.KINDS];
        for (int kind = 0; kind < buffers.length; kind++) {
            buffers[kind] = ModelBuffer.allocate(Arena.global(), kind, 4096);
            for (int i = 0; i < ELEMENTS; i++) {
                buffers[kind].setAtIndex(ValueLayout.JAVA_DOUBLE_UNALIGNED, i, 1);
            }
        }
        TypeMap irregular = Datatype.indexed(new long[] {1, 2, 1}, new long[] {7, 0, 4}, Datatype.DOUBLE)
                .map();
        MemorySegment result = MemorySegment.ofArray(new double[ELEMENTS]);
        long sums = 0;
        long before;
        do {
            before = threads.getCurrentThreadAllocatedBytes();
            for (int round = 0; round < ROUNDS; round++) {
                mix(accumulator, window.address(), buffers[round % buffers.length], result, irregular);
            }
            sums += ROUNDS;
        } while (threads.getCurrentThreadAllocatedBytes() > before);
        double expected = sums;
        double[] actual = window.asSlice(0, 8L * ELEMENTS).toArray(ValueLayout.JAVA_DOUBLE);
        System.out.println("sums are right: " + Arrays.stream(actual).allMatch(sum -> sum == expected));
    }

    private static void mix(Accumulator atomics, long sums, MemorySegment in, MemorySegment out, TypeMap irregular) {
        TypeMap doubles = Datatype.DOUBLE.map();
        TypeMap ints = Datatype.INT.map();
        TypeMap pairs = Datatype.SHORT_INT.map();
        long other = sums + 4096;
        atomics.accumulate(sums, 0, ELEMENTS, doubles, in, 0, ELEMENTS, doubles, Op.SUM);
        atomics.accumulate(other, 4096, ELEMENTS, ints, in, 0, ELEMENTS, ints, Op.MAX);
        atomics.accumulate(other, 4096, 2, pairs, in, 0, 2, pairs, Op.MINLOC);
        atomics.getAccumulate(other, 4096, 2, irregular, in, 0, 8, doubles, out, 0, 8, doubles, Op.PROD);
        atomics.fetchAndOpLong(other, 4096, 1, Op.SUM);
        atomics.fetchAndOpShort(other, 4096, (short) 1, Op.BXOR);
        atomics.compareAndSwapLong(other, 4096, 0, 1);
        Transfer.put(other, in, 0, 8);
        Transfer.put(other, 1, COLUMN, in, 0, 1, COLUMN);
        Transfer.put(other, 2, irregular, in, 0, 8, doubles);
        Transfer.put(other, 4, ints, in, 0, 2, Datatype.INT_INT.map());
        Transfer.get(other, 8, doubles, in, 2048, 2, irregular);
    }
}
