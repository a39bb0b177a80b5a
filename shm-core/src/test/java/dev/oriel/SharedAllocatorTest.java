package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Pin;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sys.Memory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

@Timeout(120)
@Isolated
class SharedAllocatorTest {
    static final List<String> STRATEGIES = List.of("buddy", "linear", "direct", "stack");
    private static final long MIB = 1 << 20;

    static {
        AllocationStrategy.register("Stack", Stack::new);
    }

    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Path directory = Files.createTempDirectory(Path.of("/dev/shm"), "oriel-heap-test");
    private final Path file = directory.resolve("heap");
    private final Heap heap = new Heap(file, Lifetime.root(ErrorClass.COMM, "test"));

    SharedAllocatorTest() throws IOException {}

    @BeforeEach
    void captureReports() {
        System.setErr(new PrintStream(printed, true, StandardCharsets.UTF_8));
    }

    @AfterEach
    void closingTheHeapLeavesNothing() throws IOException {
        heap.close();
        System.setErr(standardError);
        assertThat(mappings() + descriptors()).isZero();
        Files.delete(directory);
    }

    @ParameterizedTest
    @FieldSource("STRATEGIES")
    void blocksAreZeroedAlignedAndApartAndAllRoomComesBack(String strategy) {
        long size = 25 * MIB;
        SharedAllocator allocator = allocator(options(strategy).withSize(size));
        Random random = new Random(1);
        List<MemorySegment> live = new ArrayList<>();
        for (int step = 0; step < 2_000; step++) {
            if (live.size() > random.nextInt(80)) {
                MemorySegment block = live.remove(random.nextInt(live.size()));
                assertFilled(block, (byte) block.byteSize());
                allocator.free(block);
            } else {
                long alignment = 1L << random.nextInt(15);
                MemorySegment block = allocator.allocate(random.nextInt(1 << random.nextInt(15)), alignment);
                assertThat(block.address() % Math.max(alignment, 128)).isZero();
                assertThat(live)
                        .allMatch(other -> other.asOverlappingSlice(block).isEmpty());
                assertFilled(block, (byte) 0);
                live.add(block.fill((byte) block.byteSize()));
            }
            if (step % 100 == 0) {
                allocator.trim();
            }
            assertThat(allocator.allocatedBytes())
                    .isEqualTo(live.stream().mapToLong(MemorySegment::byteSize).sum());
        }
        live.forEach(allocator::free);
        assertThat(allocator.allocate(size, 1, "grid").byteSize()).isEqualTo(size);
        assertRefused(ErrorClass.NO_MEM, () -> allocator.allocate(1, 1, "halo"), "grid", "halo", "ALLOCATOR_GROW");
    }

    @ParameterizedTest
    @FieldSource("STRATEGIES")
    void misuseIsRefusedAndChangesNothing(String strategy) {
        SharedAllocator allocator = allocator(options(strategy));
        MemorySegment stale = allocator.allocate(64);
        allocator.free(stale);
        MemorySegment block = allocator.allocate(64);
        MemorySegment foreign = allocator(options(strategy)).allocate(64);
        for (MemorySegment bad : List.of(stale, foreign, block.asSlice(8), MemorySegment.ofArray(new int[1]))) {
            assertRefused(ErrorClass.BASE, () -> allocator.free(bad), "freed already");
        }
        long capacity = allocator.capacity();
        assertRefused(ErrorClass.SIZE, () -> allocator.allocate(-1), "-1");
        assertRefused(ErrorClass.ARG, () -> allocator.allocate(8, 24), "24");
        assertRefused(ErrorClass.NO_MEM, () -> allocator.allocate(Long.MAX_VALUE), "limit");
        assertRefused(ErrorClass.NO_MEM, () -> allocator.allocate(1L << 42), "--shm-size", directory.toString());
        assertThat(allocator.capacity()).isEqualTo(capacity);
        assertThat(allocator.allocatedBytes()).isEqualTo(64);
        allocator.close();
        assertRefused(ErrorClass.ARG, () -> allocator.allocate(8), "closed");
        assertThatIllegalStateException().isThrownBy(() -> block.get(JAVA_LONG, 0));
    }

    @ParameterizedTest
    @FieldSource("STRATEGIES")
    void pinnedBlockCannotBeFreedAndOutlivesItsAllocator(String strategy) throws IOException {
        SharedAllocator allocator = allocator(options(strategy));
        MemorySegment block = allocator.allocate(100);
        block.set(JAVA_BYTE, 10, (byte) 42);
        assertThat(heap.pin(MemorySegment.ofArray(new byte[1]))).isNull();
        MemorySegment past = Memory.ALL.asSlice(block.address(), 101);
        assertRefused(ErrorClass.RMA_ATTACH, () -> heap.pin(past), "runs past");
        Pin whole = Objects.requireNonNull(heap.pin(block));
        Pin part = Objects.requireNonNull(heap.pin(block.asSlice(10)));
        assertThat(whole.offset()).isPositive();
        whole.release();
        whole.release();
        assertRefused(ErrorClass.BASE, () -> allocator.free(block), "exposes");
        assertRefused(ErrorClass.BASE, allocator::reset, "exposes");
        allocator.close();
        assertThat(byteInFile(part.offset())).isEqualTo(42);
        part.release();
        assertThat(byteInFile(part.offset())).isZero();
        assertThat(mappings()).isZero();
    }

    @ParameterizedTest
    @FieldSource("STRATEGIES")
    void threadsNeverShareABlock(String strategy) {
        SharedAllocator allocator = allocator(options(strategy));
        List<CompletableFuture<Void>> threads = IntStream.rangeClosed(1, 4)
                .mapToObj(id -> CompletableFuture.runAsync(
                        () -> {
                            for (int round = 0; round < 500; round++) {
                                MemorySegment block = allocator.allocate(200).fill((byte) id);
                                Thread.yield();
                                assertFilled(block, (byte) id);
                                allocator.free(block);
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        threads.forEach(CompletableFuture::join);
        assertThat(allocator.allocatedBytes()).isZero();
    }

    @ParameterizedTest
    @FieldSource("STRATEGIES")
    void tenThousandBlocksLeaveTheFileAsItWas(String strategy) throws IOException {
        SharedAllocator allocator = allocator(options(strategy));
        assertRoundsLeaveNothing(() -> allocator.free(allocator.allocate(4096)));
    }

    @Test
    void tenThousandAllocatorsLeaveTheFileAsItWas() throws IOException {
        AllocatorOptions options = options("buddy").withSize(MIB);
        assertRoundsLeaveNothing(() -> {
            try (SharedAllocator allocator = allocator(options)) {
                allocator.free(allocator.allocate(4096));
            }
        });
    }

    @Test
    void memoryIsTakenByBlocksAloneAndCanBeGivenBack() throws IOException {
        SharedAllocator allocator = allocator(options("buddy"));
        assertThat(allocator.isInitialized()).isFalse();
        assertThat(file).doesNotExist();
        allocator.reserve(2048 * MIB);
        assertThat(allocator.isInitialized()).isTrue();
        assertThat(allocator.capacity()).isEqualTo(2048 * MIB);
        assertThat(backedBytes()).isZero();
        MemorySegment block = allocator.allocate(3 * MIB);
        assertThat(backedBytes()).isBetween(3 * MIB, 4 * MIB);
        allocator.free(block);
        assertThat(allocator.trim()).isEqualTo(3 * MIB);
        assertThat(backedBytes()).isLessThanOrEqualTo(MIB);
        assertThat(block.get(JAVA_LONG, 0)).as("a use after free").isZero();
    }

    @Test
    void growsFourfoldToASteadyState() {
        SharedAllocator unsized = allocator(options("buddy"));
        unsized.allocate(0);
        assertThat(unsized.capacity()).isEqualTo(256 * MIB);
        SharedAllocator linear = allocator(options("linear").withSize(MIB).withGrowth(true));
        for (int step = 0; step < 3; step++) {
            for (int block = 0; block < 5; block++) {
                linear.allocate(MIB);
            }
            linear.reset();
            assertThat(linear.capacity()).isEqualTo(16 * MIB);
        }
    }

    @Test
    void labelsShowInTheTraceAndTheLeakReport() {
        try (SharedAllocator allocator = allocator(options("buddy").withTrace(true))) {
            allocator.free(allocator.allocate(10, 1, "send"));
            allocator.allocate(20, 1, "lost\nbuffer");
        }
        assertThat(printed.toString(StandardCharsets.UTF_8))
                .containsSubsequence(
                        "allocated 10 bytes \"send\"", "freed 10 bytes \"send\"", "without freeing", "\"lost buffer\"");
    }

    @ParameterizedTest
    @CsvSource({"-128, outside", "1048576, outside", "1032, not aligned", "128, overlaps"})
    void wrongAnswersOfAStrategyAreCaught(long answer, String fault) {
        AllocationStrategy.register("wrong" + answer, capacity -> new Stack(capacity) {
            @Override
            public long allocate(long bytes, long alignment) {
                return super.allocate(bytes, alignment) == 0 ? 0 : answer;
            }
        });
        SharedAllocator allocator = allocator(options("wrong" + answer).withSize(MIB));
        allocator.allocate(256);
        assertRefused(ErrorClass.ARG, () -> allocator.allocate(8), "wrong" + answer, fault);
    }

    @Test
    void settingsChooseTheOptionsAndBadOnesAreNamed() {
        Map<String, String> good =
                Map.of("ORIEL_ALLOCATOR", "Linear", "ORIEL_ALLOCATOR_SIZE", "1 gb", "ORIEL_ALLOCATOR_GROW", "YES");
        assertThat(AllocatorOptions.from(Settings.of(good)).policy())
                .isEqualTo(options("linear").withSize(1 << 30).withGrowth(true).policy());
        for (String name : good.keySet()) {
            assertRefused(ErrorClass.ARG, () -> AllocatorOptions.from(Settings.of(Map.of(name, "5t"))), name, "5t");
        }
        assertRefused(ErrorClass.ARG, () -> options("slab"), "slab", "buddy, direct, linear");
        assertRefused(ErrorClass.ARG, () -> AllocationStrategy.register("buddy", Stack::new), "buddy");
    }

    private void assertRoundsLeaveNothing(Runnable round) throws IOException {
        round.run();
        List<Long> before = List.of(mappings(), descriptors(), Files.size(file), backedBytes());
        for (int i = 0; i < 10_000; i++) {
            round.run();
        }
        assertThat(List.of(mappings(), descriptors(), Files.size(file), backedBytes()))
                .isEqualTo(before);
    }

    private long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(file.toString()))
                .count();
    }

    private long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.filter(this::leadsToTheHeap).count();
        }
    }

    private boolean leadsToTheHeap(Path link) {
        try {
            return Files.readSymbolicLink(link).startsWith(directory);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private long backedBytes() throws IOException {
        byte[] blocks = new ProcessBuilder("stat", "-c", "%b", file.toString())
                .start()
                .getInputStream()
                .readAllBytes();
        return 512 * Long.parseLong(new String(blocks, StandardCharsets.UTF_8).strip());
    }

    private int byteInFile(long offset) throws IOException {
        try (RandomAccessFile peer = new RandomAccessFile(file.toFile(), "r")) {
            peer.seek(offset);
            return peer.read();
        }
    }

    private SharedAllocator allocator(AllocatorOptions options) {
        return new SharedAllocator(heap, options, error -> error);
    }

    private static AllocatorOptions options(String strategy) {
        return AllocatorOptions.from(Settings.of(Map.of())).withStrategy(strategy);
    }

    private static void assertFilled(MemorySegment block, byte value) {
        MemorySegment expected =
                MemorySegment.ofArray(new byte[(int) block.byteSize()]).fill(value);
        assertThat(block.mismatch(expected)).isEqualTo(-1);
    }

    private static void assertRefused(ErrorClass errorClass, Runnable call, String... words) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(call::run)
                .withMessageContainingAll(words)
                .returns(errorClass, RmaException::errorClass);
    }

    /** A user's strategy, which reuses room only once everything is free. */
    private static class Stack implements AllocationStrategy {
        private final long capacity;
        private long next;
        private long inUse;

        Stack(long capacity) {
            this.capacity = capacity;
        }

        @Override
        public long allocate(long bytes, long alignment) {
            long start = inUse == 0 ? 0 : Math.ceilDiv(next, alignment) * alignment;
            if (start + bytes > capacity) {
                return NO_ROOM;
            }
            inUse += bytes;
            next = start + bytes;
            return start;
        }

        @Override
        public void free(long offset, long bytes) {
            inUse -= bytes;
        }
    }
}
