package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.Window.PROC_NULL;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.MemoryModel;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CreatedWindowTest {
    @RankTest(ranks = 4)
    void anyBufferKeepsItsContentsAndEndsUpWithTheFinalOnes(Communicator comm) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment block = comm.allocator().allocate(24);
            MemorySegment buffer = List.of(
                            block.asSlice(8),
                            MemorySegment.ofArray(new double[2]),
                            MemorySegment.ofBuffer(ByteBuffer.allocateDirect(16)),
                            arena.allocate(16))
                    .get(comm.rank());
            buffer.copyFrom(longs(100 + comm.rank(), 0));
            Window window = Window.create(comm, buffer, 8);
            assertThat(window.model()).isEqualTo(comm.rank() == 0 ? MemoryModel.UNIFIED : MemoryModel.SEPARATE);
            assertThat(window.local()).isSameAs(buffer);
            window.lock(next(comm), EXCLUSIVE);
            window.putLong(next(comm), 1, -window.getLong(next(comm), 0));
            window.unlock(next(comm));
            window.free();
            assertThat(longsOf(buffer)).containsExactly(100 + comm.rank(), -100 - comm.rank());
            comm.allocator().free(block);
        }
    }

    @RankTest(ranks = 4)
    void aQueryGivesThePeersOwnMemoryOrNothing(Communicator comm) {
        Exposure mixed = Exposure.of(comm, Exposure.Kind.MIXED, 8);
        mixed.memory().copyFrom(longs(100 + comm.rank()));
        mixed.window().fence();
        int peer = (comm.rank() + 2) % 4;
        assertThat(longsOf(mixed.window().sharedQuery(peer)))
                .isEqualTo(peer % 2 == 0 ? new long[0] : new long[] {100 + peer});
        assertThat(longsOf(mixed.window().sharedQuery(PROC_NULL))).containsExactly(comm.rank() == 0 ? 100 : 101);
        mixed.free();
    }

    @ParameterizedTest
    @EnumSource
    void localStoresAndRemoteUpdatesOfNeighbouringBytesAreAllKept(EpochKind epoch) {
        Suite.runRanks(2, comm -> {
            byte[] buffer = new byte[1003];
            byte[] expected = new byte[buffer.length];
            Window window = Window.create(comm, MemorySegment.ofArray(buffer), 1);
            for (int round = 1; round <= 20; round++) {
                byte value = (byte) round;
                epoch.run(window, others(comm), others(comm), target -> {
                    for (int at = 0; at + 1 < buffer.length; at += 2) {
                        buffer[at] = value;
                        window.putByte(target, at + 1, (byte) -value);
                        expected[at] = value;
                        expected[at + 1] = (byte) -value;
                        if (at % 100 == 0) {
                            window.sync();
                        }
                    }
                });
                assertThat(buffer).isEqualTo(expected);
            }
            window.free();
        });
    }

    @RankTest(ranks = 2)
    void lockingOnesOwnPartReconcilesIt(Communicator comm) {
        long[] buffer = new long[2];
        Window window = Window.create(comm, longs(buffer), 8);
        inTurn(comm, 1, () -> window.fetchAndOpLong(0, 0, 5, Op.SUM));
        inTurn(comm, 0, () -> {
            window.lock(0, EXCLUSIVE);
            buffer[1] = buffer[0] + 1;
            window.unlock(0);
        });
        assertThat(window.getLongAcquire(0, 1)).isEqualTo(6);
        window.free();
    }

    @Test
    void partOfAnotherWindowIsExposedInPlaceWithLocksAndEpochsOfItsOwn() {
        inWindow(2, 1024, (comm, outer) -> {
            Window inner = Window.create(comm, outer.local().asSlice(4104, 16), 8);
            assertThat(inner.model()).isEqualTo(MemoryModel.UNIFIED);
            outer.lock(next(comm), EXCLUSIVE);
            refused(ErrorClass.RMA_SYNC, () -> inner.putLong(next(comm), 1, 42));
            inner.lock(next(comm), EXCLUSIVE);
            inner.putLong(next(comm), 1, 42);
            inner.unlock(next(comm));
            refused(ErrorClass.RMA_RANGE, () -> inner.getLongAcquire(next(comm), 2), "16 bytes");
            inner.free();
            assertThat(outer.getLong(next(comm), 514)).isEqualTo(42);
            outer.unlock(next(comm));
        });
    }

    @RankTest(ranks = 2)
    void aWindowOutlivesTheOneWhoseMemoryItExposes(Communicator comm) {
        Window outer = Window.allocateShared(comm, 8, 8);
        outer.local().copyFrom(longs(3));
        Window inner = Window.create(comm, outer.local(), 8);
        outer.free();
        assertThat(inner.fetchAndOpLong(next(comm), 0, 1, Op.SUM)).isEqualTo(3);
        inner.free();
    }

    @RankTest(ranks = 2)
    void aBlockCannotBeFreedUntilEveryWindowOverItIs(Communicator comm) {
        MemorySegment block = comm.allocator().allocate(8);
        for (Window window : List.of(Window.create(comm, block, 8), Window.create(comm, block, 8))) {
            refused(ErrorClass.BASE, () -> comm.allocator().free(block));
            window.fetchAndOpLong(next(comm), 0, 1, Op.SUM);
            window.free();
        }
        assertThat(longsOf(block)).containsExactly(2);
        comm.allocator().free(block);
    }

    @RankTest(ranks = 2)
    void memoryThatItsOwnerHasTakenBackIsOutOfReach(Communicator comm) {
        MemorySegment block = comm.allocator().allocate(8);
        Window window = Window.create(comm, block, 8);
        inTurn(comm, 0, window::close);
        inTurn(comm, 1, () -> refused(ErrorClass.PROC_FAILED, () -> window.putLongRelease(0, 0, 1), "closed"));
        assertThat(longsOf(block)).containsExactly(0);
        window.close();
        comm.allocator().free(block);
    }

    @RankTest(ranks = 1)
    void closingWhileAnotherThreadReconcilesLeavesTheBufferAlone(Communicator comm) {
        for (int round = 0; round < 50; round++) {
            MemorySegment buffer = filled(4096, 1);
            Window window = Window.create(comm, buffer, 8);
            AtomicLong stored = new AtomicLong();
            Background<Boolean> owner = Background.run(Thread.ofPlatform(), () -> {
                while (true) {
                    buffer.copyFrom(filled(4096, stored.incrementAndGet()));
                    window.sync();
                    assertThat(buffer.mismatch(filled(4096, stored.get()))).isEqualTo(-1);
                }
            });
            window.awaitSignal(0, 0, Comparison.GT, 1, Window.ANY_SOURCE);
            window.close();
            refused(ErrorClass.WIN, owner::result);
        }
    }

    @RankTest(ranks = 2)
    void everyKindOfUpdateReachesTheBufferAtTheNextSync(Communicator comm) {
        long[] buffer = new long[600_001];
        long[] expected = new long[buffer.length];
        Window window = Window.create(comm, longs(buffer), 8);
        int to = next(comm);
        Datatype far = Datatype.vector(2, 1, 300_000, Datatype.LONG);
        Datatype one = Datatype.LONG;
        List<LongConsumer> updates = List.of(
                at -> window.putLong(to, at, 1),
                at -> window.putInt(to, at, 1),
                at -> window.putShort(to, at, (short) 1),
                at -> window.putByte(to, at, (byte) 1),
                at -> window.put(to, at, longs(1)),
                at -> window.put(to, at, new long[] {1}, 0, 1),
                at -> window.put(to, at - 300_000, 1, far, longs(0, 1), 0, 2, one),
                at -> window.accumulate(to, at, longs(1), one, Op.SUM),
                at -> window.accumulate(to, at, new long[] {1}, 0, 1, Op.SUM),
                at -> window.accumulate(to, at - 300_000, 1, far, longs(0, 1), 0, 2, one, Op.SUM),
                at -> window.getAccumulate(to, at, longs(1), longs(0), one, Op.SUM),
                at -> window.fetchAndOp(to, at, longs(1), longs(0), one, Op.SUM),
                at -> window.compareAndSwap(to, at, longs(0), longs(1), longs(0), one),
                at -> window.fetchAndOpLong(to, at, 1, Op.SUM),
                at -> window.fetchAndOpInt(to, at, 1, Op.SUM),
                at -> window.fetchAndOpShort(to, at, (short) 1, Op.SUM),
                at -> window.fetchAndOpByte(to, at, (byte) 1, Op.SUM),
                at -> window.fetchAndOpFloat(to, at, Float.MIN_VALUE, Op.REPLACE),
                at -> window.fetchAndOpDouble(to, at, Double.MIN_VALUE, Op.REPLACE),
                at -> window.compareAndSwapLong(to, at, 0, 1),
                at -> window.compareAndSwapInt(to, at, 0, 1),
                at -> window.compareAndSwapShort(to, at, (short) 0, (short) 1),
                at -> window.compareAndSwapByte(to, at, (byte) 0, (byte) 1),
                at -> window.putLongRelease(to, at, 1),
                at -> window.signal(to, at, 1, Op.SUM),
                at -> window.putWithSignal(to, at, longs(1), 0, 0, Op.SUM));
        window.fence();
        int at = buffer.length - 1;
        for (LongConsumer update : updates) {
            update.accept(at);
            expected[at] = 1;
            window.fence();
            assertThat(Arrays.mismatch(buffer, expected)).isEqualTo(-1);
            comm.barrier(); // or the peer's next update could be taken in too
            at -= 10_007;
        }
        window.free();
    }

    @RankTest(ranks = 2)
    void anOwnerThatPollsMissesNoUpdate(Communicator comm) {
        long[] buffer = new long[8192];
        Window window = Window.create(comm, longs(buffer), 8);
        window.lockAll();
        for (int trip = 1; trip <= 2000; trip++) {
            int at = trip * 67 % buffer.length;
            if (trip % 2 == comm.rank()) {
                window.putLong(next(comm), at, trip);
                window.flush(next(comm));
            }
            while (trip % 2 != comm.rank() && buffer[at] != trip) {
                window.sync();
                Thread.yield();
            }
        }
        window.unlockAll();
        window.free();
    }

    /** Each rank counts up and then looks at the other's count. They cannot both miss the other's step. */
    @RankTest(ranks = 2)
    void anAtomicThatHasReturnedIsTakenInByTheNextSync(Communicator comm) {
        long[] buffer = new long[1];
        long[] seen = new long[1_000_000];
        Window window = Window.create(comm, longs(buffer), 8);
        Window syncs = Window.allocate(comm, 8, 8);
        for (int step = 0; step < seen.length; step++) {
            if (comm.rank() == 0) {
                syncs.fetchAndOpLong(0, 0, 1, Op.SUM);
                window.sync();
                seen[step] = buffer[0];
            } else {
                window.fetchAndOpLong(0, 0, 1, Op.SUM);
                seen[step] = syncs.getLongAcquire(0, 0);
            }
        }
        long[] seenByOrigin = seen.clone();
        comm.broadcast(1, longs(seenByOrigin));
        for (int step = 0; comm.rank() == 0 && step < seen.length && seen[step] < seen.length; step++) {
            assertThat(seenByOrigin[(int) seen[step]]).isGreaterThan(step);
        }
        syncs.free();
        window.free();
    }

    @RankTest(ranks = 1)
    void aWindowThatComparesFarMoreThanItMovesSaysSoOnce(Communicator comm) {
        assertThat(complaintsOfFences(comm, 1, Set.of())).singleElement(STRING).contains("256 MiB", "comm.allocator()");
        assertThat(complaintsOfFences(comm, 1, Set.of(Assertion.NOSTORE))).isEmpty();
        assertThat(complaintsOfFences(comm, 100_000, Set.of())).isEmpty();
    }

    private static List<String> complaintsOfFences(Communicator comm, int longsRead, Set<Assertion> assertions) {
        PrintStream original = System.err;
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        System.setErr(new PrintStream(written, true, UTF_8));
        try (Window window = Window.create(comm, longs(new long[1 << 20]), 8)) {
            for (int epoch = 0; epoch < 70; epoch++) {
                window.fence(assertions);
                window.get(0, 0, new long[longsRead], 0, longsRead);
            }
        } finally {
            System.setErr(original);
        }
        return written.toString(UTF_8).lines().toList();
    }

    @RankTest(ranks = 1)
    void noStoreSkipsTheSearchButForTheFirstTime(Communicator comm) {
        long[] buffer = new long[1];
        Window window = Window.create(comm, longs(buffer), 8);
        buffer[0] = 1;
        window.fence(Set.of(Assertion.NOSTORE));
        buffer[0] = 2;
        window.fence(Set.of(Assertion.NOSTORE));
        window.post(Group.of(), Set.of(Assertion.NOSTORE));
        window.await();
        assertThat(window.getLongAcquire(0, 0)).isEqualTo(1);
        window.fence();
        assertThat(window.getLongAcquire(0, 0)).isEqualTo(2);
        window.free();
    }

    @RankTest(ranks = 2)
    void oneRankCanRefuseTheSeparateModelForAll(Communicator comm) {
        WindowOptions options = WindowOptions.defaults().withUnifiedOnly(comm.rank() == 0);
        MemorySegment block = comm.allocator().allocate(8);
        refused(
                ErrorClass.BUFFER,
                () -> Window.create(comm, comm.rank() == 0 ? block : longs(0), 8, options),
                "rank 1",
                "allocator");
        Window window = Window.create(comm, comm.rank() == 0 ? block : longs(), 8, options);
        assertThat(window.options().unifiedOnly()).isTrue();
        window.free();
        comm.allocator().free(block);
    }

    @RankTest(ranks = 1)
    void aBufferThatIsClosedTooEarlyGivesAnError(Communicator comm) {
        Window window;
        try (Arena arena = Arena.ofShared()) {
            window = Window.create(comm, arena.allocate(64), 1);
        }
        refused(ErrorClass.BUFFER, window::fence);
        refused(ErrorClass.BUFFER, window::sync);
        refused(ErrorClass.BUFFER, window::lockAll);
        assertThat(window.lockHolders(0)).isEqualTo(Group.of());
        window.close();
    }
}
