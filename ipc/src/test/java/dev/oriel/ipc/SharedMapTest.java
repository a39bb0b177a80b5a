package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.assertRefused;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SharedMapTest {
    private final String job = Suite.newJobName();
    private final Communicator comm = Communicator.open(job, 0, 2);
    private final SharedMap map = SharedMap.open(comm, "prices");

    @AfterEach
    void leave() {
        comm.close();
    }

    private static MemorySegment longs(long... words) {
        return ofArray(words);
    }

    private static MemorySegment bytes(int length) {
        return ofArray(new byte[length]);
    }

    @Test
    void aValueIsCopiedOnlyIfItFits() {
        long[] value = {-1, -1, -1};
        assertThat(map.get(longs(1), ofArray(value))).isEqualTo(SharedMap.ABSENT);
        map.put(longs(1), longs(5, 6));
        assertThat(map.get(longs(1), ofArray(value).asSlice(0, 15))).isEqualTo(16);
        assertThat(value).containsExactly(-1, -1, -1);
        assertThat(map.get(longs(1), ofArray(value))).isEqualTo(16);
        assertThat(value).containsExactly(5, 6, -1);
    }

    @Test
    void conditionalChangesCompareAllTheBytes() {
        assertThat(map.replace(longs(1), longs(), longs(2))).isFalse();
        assertThat(map.putIfAbsent(longs(1), longs(2, 3))).isTrue();
        assertThat(map.putIfAbsent(longs(1), longs(4))).isFalse();
        assertThat(map.replace(longs(1), longs(2), longs(4))).isFalse();
        assertThat(map.replace(longs(1), longs(2, 3), longs())).isTrue();
        assertThat(map.remove(longs(1), longs(0))).isFalse();
        assertThat(map.size()).isOne();
        assertThat(map.remove(longs(1), longs())).isTrue();
        assertThat(map.remove(longs(1))).isFalse();
        assertThat(map.size()).isZero();
    }

    @Test
    void keysAndValuesMayBeEmptyOrReachTheirLimits() {
        MemorySegment longest = bytes(16 << 20).fill((byte) 7);
        map.put(bytes(0), longest);
        map.put(bytes(64 << 10), bytes(0));
        MemorySegment copy = bytes(16 << 20);
        assertThat(map.get(bytes(0), copy)).isEqualTo(16 << 20);
        assertThat(copy.mismatch(longest)).isNegative();
        assertThat(map.get(bytes(64 << 10), copy)).isZero();
        assertRefused(ErrorClass.SIZE, "key may have 65536", () -> map.put(bytes((64 << 10) + 1), bytes(0)));
        assertRefused(ErrorClass.SIZE, "value may have 16777216", () -> map.put(bytes(0), bytes((16 << 20) + 1)));
        assertThat(map.size()).isEqualTo(2);
    }

    @Test
    void aKeyIsItsBytesInAnyKindOfSegment() {
        try (Arena arena = Arena.ofConfined()) {
            for (int length = 0; length <= 72; length++) {
                MemorySegment inBytes = bytes(length + 1).asSlice(1);
                for (int i = 0; i < length; i++) {
                    inBytes.set(JAVA_BYTE, i, (byte) (200 + i));
                }
                map.put(inBytes, inBytes);
                for (MemorySegment room : List.of(arena.allocate(160), longs(new long[20]), ofArray(new char[80]))) {
                    MemorySegment key = room.asSlice(3, length).copyFrom(inBytes);
                    MemorySegment value = room.asSlice(81, length);
                    assertThat(map.get(key.asReadOnly(), value)).isEqualTo(length);
                    assertThat(value.mismatch(inBytes)).isNegative();
                }
            }
        }
    }

    @Test
    void aSegmentThatCannotBeUsedChangesNothing() {
        MemorySegment closed;
        try (Arena arena = Arena.ofConfined()) {
            closed = arena.allocate(8);
        }
        map.put(longs(1), longs(2));
        assertRefused(ErrorClass.BUFFER, "closed", () -> map.put(longs(1), closed));
        assertRefused(ErrorClass.BUFFER, "closed", () -> map.remove(closed));
        assertRefused(ErrorClass.BUFFER, "read-only", () -> map.get(longs(1), longs(0).asReadOnly()));
        assertThat(map.asMap(Codec.LONG, Codec.LONG)).isEqualTo(Map.of(1L, 2L));
        assertThat(map.replace(longs(1), longs(2), longs(3))).isTrue();
    }

    @Test
    void theSpaceOfRemovedEntriesServesEntriesOfAnotherLength() {
        for (long key = 0; key < 10_000; key++) {
            map.put(longs(key), bytes(100));
        }
        long taken = map.byteSize();
        for (int length = 200; length < 100_000; length *= 3) {
            map.asMap(Codec.LONG, Codec.BYTES).clear();
            for (long key = 0; key < 1_000_000 / length; key++) {
                map.put(longs(key), bytes(length));
            }
        }
        assertThat(map.byteSize()).isEqualTo(taken);
    }

    @Test
    void memoryStaysUnderTwiceTheData() throws IOException {
        long before = Suite.backedBytes(job);
        for (long key = 1; key <= 200_000; key++) {
            map.put(longs(key, 0), bytes(64));
            if (key % 20_000 == 0) {
                assertThat(map.byteSize()).isLessThan(2 * 80 * key);
            }
        }
        assertThat(Suite.backedBytes(job) - before).isLessThanOrEqualTo(map.byteSize());
    }

    /** Checks that the put that fails changes nothing, and that a removal makes room again. */
    private static void fillUntilRefused(SharedMap map, String words) {
        ConcurrentMap<Long, byte[]> view = map.asMap(Codec.LONG, Codec.BYTES);
        RmaException refusal = catchThrowableOfType(
                RmaException.class,
                () -> LongStream.range(0, Long.MAX_VALUE).forEach(key -> map.put(longs(key), bytes(200))));
        assertThat(refusal.errorClass()).isEqualTo(ErrorClass.NO_MEM);
        assertThat(refusal).hasMessageContaining(words);
        long size = map.size();
        assertThat(size).isGreaterThan(1000);
        assertRefused(ErrorClass.NO_MEM, words, () -> map.put(longs(0), bytes(1 << 20)));
        assertThat(view.keySet().stream().sorted().toList())
                .isEqualTo(LongStream.range(0, size).boxed().toList());
        assertThat(view.values()).allMatch(value -> value.length == 200);
        assertThat(map.remove(longs(0))).isTrue();
        map.put(longs(0), bytes(200));
    }

    @Test
    void aPutAtTheCeilingChangesNothing() {
        assertRefused(ErrorClass.SIZE, "positive", () -> map.setCeiling(0));
        map.setCeiling(1 << 20);
        fillUntilRefused(map, "may take 1048576");
        assertThat(map.byteSize()).isBetween(1_000_000L, 1L << 20);
        map.setCeiling(Long.MAX_VALUE);
        map.put(longs(0), bytes(1 << 20));
    }

    @Test
    void aPutOnAFullFileSystemChangesNothing(@TempDir Path folder) throws IOException, InterruptedException {
        try (Peer peer =
                Suite.peerOnOwnFileSystem(folder, "-t tmpfs -o size=2m").start()) {
            peer.run(() -> fillUntilRefused(SharedMap.open(Communicator.open("job", 0, 1), "full"), "bytes are free"));
        }
    }

    @Test
    void iterationMeetsEachLastingKeyOnceWhileTheMapGrowsAndShrinks() {
        ConcurrentMap<Long, Long> view = map.asMap(Codec.LONG, Codec.LONG);
        LongStream.range(0, 2000).forEach(key -> view.put(key, key));
        List<Long> met = new ArrayList<>();
        map.forEach((key, _) -> {
            met.add(key.get(JAVA_LONG_UNALIGNED, 0));
            for (long i = 10L * met.size(); i < 10L * met.size() + 10 && met.size() < 3000; i++) {
                view.put(-i, i);
                view.remove(-i / 4);
                view.put(i % 2000, i);
            }
        });
        assertThat(met).doesNotHaveDuplicates();
        assertThat(met.stream().filter(key -> key >= 0)).hasSize(2000);
    }

    @Test
    void anObserverFollowsTheGrowthAndCannotWrite() {
        try (SharedMap observer = SharedMap.observe(job, "prices")) {
            LongStream.range(0, 5000).forEach(key -> map.put(longs(key), longs(-key)));
            assertThat(observer.asMap(Codec.LONG, Codec.LONG)).hasSize(5000).containsEntry(4999L, -4999L);
            assertThatThrownBy(() -> observer.remove(longs(1))).isInstanceOf(UnsupportedOperationException.class);
            assertThatThrownBy(() -> observer.setCeiling(1)).isInstanceOf(UnsupportedOperationException.class);
            Window.remove(comm, "prices");
            assertThat(observer.isRemoved()).isTrue();
        }
        assertRefused(ErrorClass.WIN, "prices", () -> SharedMap.observe(job, "prices"));
    }

    @Test
    void aRemovedMapStaysWithItsHoldersAndItsMemoryReturnsWithTheLast() throws IOException {
        long empty = Suite.backedBytes(job);
        map.put(longs(1), bytes(1 << 20));
        assertThat(Window.remove(comm, "prices")).isTrue();
        assertThat(map.isRemoved()).isTrue();
        map.put(longs(2), bytes(1 << 20));
        assertThat(map.size()).isEqualTo(2);
        map.close();
        assertThat(SharedMap.open(comm, "prices").size()).isZero();
        assertThat(Suite.backedBytes(job)).isEqualTo(empty);
    }

    @Test
    void aMapOutlivesAllRanksOfAPersistentJob() {
        String name = Suite.newJobName();
        JobOptions persistent = JobOptions.defaults().withPersistence(true);
        try (Communicator first = Communicator.open(name, 0, 2, persistent)) {
            SharedMap.open(first, "prices").asMap(Codec.STRING, Codec.DOUBLE).put("Zürich", 1.5);
        }
        try (Communicator second = Communicator.open(name, 1, 2, persistent)) {
            assertThat(SharedMap.open(second, "prices").asMap(Codec.STRING, Codec.DOUBLE))
                    .isEqualTo(Map.of("Zürich", 1.5));
        }
    }

    @Test
    void badNamesAndBadCodecsAreRefusedWithTheCause() {
        assertRefused(ErrorClass.ARG, "name", () -> SharedMap.open(comm, ""));
        assertRefused(ErrorClass.WIN, "prices", () -> SharedMap.open(comm, "prices"));
        Window.open(comm, "window", 8, 1).close();
        assertRefused(ErrorClass.INFO, "other than a map", () -> SharedMap.open(comm, "window"));
        assertRefused(ErrorClass.WIN, "other than a map", () -> SharedMap.observe(job, "window"));
        ConcurrentMap<String, Integer> counts = map.asMap(Codec.STRING, Codec.INTEGER);
        assertRefused(ErrorClass.ARG, "surrogate", () -> counts.put("\ud800", 1));
        map.asMap(Codec.STRING, Codec.LONG).put("long", 1L);
        assertRefused(ErrorClass.TYPE, "8 bytes", () -> counts.put("long", 2));
        assertThat(map.asMap(Codec.STRING, Codec.LONG)).isEqualTo(Map.of("long", 1L));
    }

    @Test
    void aFunctionMayChangeTheValueThatItIsGiven() {
        ConcurrentMap<Long, byte[]> view = map.asMap(Codec.LONG, Codec.BYTES);
        AtomicInteger calls = new AtomicInteger();
        BiFunction<Object, byte[], byte[]> increment = (_, value) -> {
            assertThat(calls.incrementAndGet()).isLessThan(5);
            value[0]++;
            return value;
        };
        view.put(1L, new byte[1]);
        view.compute(1L, increment);
        view.computeIfPresent(1L, increment);
        view.merge(1L, new byte[1], (old, given) -> increment.apply(given, old));
        view.replaceAll(increment);
        assertThat(view.get(1L)).containsExactly(4);
    }

    @Test
    void aFunctionReplacesBytesThatTheCodecWouldNotHaveWritten() {
        map.put(longs(1), longs(-1)); // a NaN, but not Java's own
        AtomicInteger calls = new AtomicInteger();
        Double merged = map.asMap(Codec.LONG, Codec.DOUBLE).merge(1L, 2.5, (_, given) -> {
            assertThat(calls.incrementAndGet()).isOne();
            return given;
        });
        assertThat(merged).isEqualTo(2.5);
    }

    @Test
    void aCloseDuringCallsEndsThemAndLeavesTheMapWhole() throws InterruptedException {
        map.close();
        for (int round = 0; round < 50; round++) {
            SharedMap opened = SharedMap.open(comm, "prices");
            ConcurrentMap<Long, String> view = opened.asMap(Codec.LONG, Codec.STRING);
            view.forEach((key, text) -> assertThat(text).matches("(" + key + ",)*"));
            CountDownLatch working = new CountDownLatch(100);
            CompletableFuture<Void> calls = CompletableFuture.runAsync(() -> {
                for (long i = 0; ; i++, working.countDown()) {
                    view.put(i % 500, (i % 500 + ",").repeat((int) (i % 13)));
                }
            });
            working.await();
            opened.close();
            assertThatThrownBy(calls::join)
                    .hasCauseInstanceOf(RmaException.class)
                    .hasMessageContaining("closed");
        }
        assertRefused(ErrorClass.WIN, "closed", map::size);
    }

    @Test
    void callsOnSegmentsAllocateNothing() {
        String name = job;
        try (Peer peer = Suite.peer().jvmOptions("-XX:TieredStopAtLevel=4").start()) {
            peer.run(() -> {
                SharedMap own = SharedMap.open(Communicator.open(name, 1, 2), "prices");
                long[] number = new long[2];
                MemorySegment key = ofArray(number);
                MemorySegment value = Arena.global().allocate(64);
                try {
                    Allocation.assertNone(() -> {
                        number[0]++;
                        own.put(key, value);
                        own.get(key, value);
                        own.replace(key, value, key);
                        own.remove(key);
                    });
                } catch (Throwable e) {
                    throw new AssertionError(e);
                }
            });
        }
    }
}
