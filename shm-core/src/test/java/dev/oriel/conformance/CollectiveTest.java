package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.doubles;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.ints;
import static dev.oriel.conformance.Fixtures.jobFiles;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CollectiveTest {
    @RankTest(ranks = {1, 2, 5, 8})
    void singleValuesReachEveryRank(Communicator comm) {
        int size = comm.size();
        for (int round = 0; round < 50; round++) {
            int root = round % size;
            long own = round + comm.rank();
            long[] all = LongStream.range(round, round + size).toArray();
            assertThat(comm.broadcastLong(root, own)).isEqualTo(all[root]);
            assertThat(comm.broadcastDouble(root, own + 0.5)).isEqualTo(all[root] + 0.5);
            assertThat(comm.allReduceLong(own, Op.SUM))
                    .isEqualTo(Arrays.stream(all).sum());
            assertThat(comm.allReduceDouble(own, Op.MAX)).isEqualTo((double) all[size - 1]);
            assertThat(comm.allGatherLong(own)).isEqualTo(all);
            assertThat(comm.allGatherDouble(own))
                    .isEqualTo(Arrays.stream(all).asDoubleStream().toArray());
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "3, 0", "3, 1", "3, 512", "4, 513", "2, 5000"})
    void segmentsOfAnyLengthReachTheRootOrEveryRank(int size, int count) {
        Suite.runRanks(size, comm -> {
            int root = size - 1;
            boolean isRoot = comm.rank() == root;
            long[] all = LongStream.range(0, (long) size * count).toArray();
            long[] own = Arrays.copyOfRange(all, comm.rank() * count, (comm.rank() + 1) * count);
            long[] sums = LongStream.range(0, count)
                    .map(i -> size * i + (long) count * size * root / 2)
                    .toArray();

            long[] received = own.clone();
            comm.broadcast(root, longs(received));
            assertThat(received).isEqualTo(Arrays.copyOfRange(all, root * count, all.length));
            received = new long[isRoot ? count : 0];
            comm.reduce(root, longs(own), longs(received), Datatype.LONG, Op.SUM);
            assertThat(received).isEqualTo(isRoot ? sums : new long[0]);
            received = own.clone();
            comm.allReduce(longs(received), longs(received), Datatype.LONG, Op.SUM);
            assertThat(received).isEqualTo(sums);
            received = new long[all.length];
            comm.gather(root, longs(own), longs(received));
            assertThat(received).isEqualTo(isRoot ? all : new long[all.length]);
            MemorySegment inPlace = Arena.ofAuto().allocate(JAVA_LONG, all.length);
            comm.allGather(inPlace.asSlice(8L * comm.rank() * count, 8L * count).copyFrom(longs(own)), inPlace);
            assertThat(longsOf(inPlace)).isEqualTo(all);
        });
    }

    @RankTest(ranks = 5)
    void floatingPointSumsAreFoldedInRankOrderOnEveryRank(Communicator comm) {
        double[] expected = terms(0);
        for (int rank = 1; rank < comm.size(); rank++) {
            double[] terms = terms(rank);
            Arrays.setAll(expected, i -> expected[i] + terms[i]);
        }
        double[] own = terms(comm.rank());
        double[] sums = new double[own.length];
        comm.allReduce(doubles(own), doubles(sums), Datatype.DOUBLE, Op.SUM);
        assertThat(sums).isEqualTo(expected);
        for (int i = 0; i < 50; i++) {
            assertThat(comm.allReduceDouble(own[i], Op.SUM)).isEqualTo(expected[i]);
        }
    }

    private static double[] terms(int rank) {
        Random random = new Random(rank);
        return random.doubles(1000, -1, 1)
                .map(term -> Math.scalb(term, random.nextInt(40)))
                .toArray();
    }

    @RankTest(ranks = 4)
    void aReductionOfPairsFindsTheFirstRankWithTheExtremeValue(Communicator comm) {
        MemorySegment pair = longs(Double.doubleToLongBits(comm.rank() % 2), comm.rank());
        comm.allReduce(pair, pair, Datatype.DOUBLE_INT, Op.MAXLOC);
        assertThat(longsOf(pair)).containsExactly(Double.doubleToLongBits(1), 1);
    }

    @RankTest(ranks = 3)
    void ranksThatDisagreeAllGetAnErrorAndNoData(Communicator comm) {
        boolean odd = comm.rank() == 2;
        MemorySegment in = filled(2, comm.rank());
        MemorySegment out = filled(6, -1);
        ThrowingCallable different = odd ? comm::barrier : () -> comm.allGather(in, out);
        refused(ErrorClass.NOT_SAME, different, "allGather", "rank 2 barrier");
        refused(ErrorClass.ROOT, () -> comm.broadcastLong(odd ? 1 : 0, 5), "0 on rank 0", "1 on rank 2");
        refused(ErrorClass.COUNT, () -> comm.broadcast(0, odd ? longs(0) : in), "16 on rank 0", "8 on rank 2");
        refused(ErrorClass.OP, () -> comm.allReduceLong(1, odd ? Op.MAX : Op.SUM), "SUM", "MAX");
        refused(ErrorClass.TYPE, () -> comm.allReduce(in, out, odd ? Datatype.DOUBLE : Datatype.LONG, Op.SUM));
        assertThat(longsOf(in)).containsOnly(comm.rank());
        assertThat(longsOf(out)).containsOnly(-1);
        assertThat(comm.allReduceLong(1, Op.SUM)).isEqualTo(3);
    }

    @RankTest(ranks = 3)
    void oneRanksBadArgumentFailsTheCallOnAll(Communicator comm) {
        boolean odd = comm.rank() == 1;
        MemorySegment out = filled(3, -1);
        Datatype derived = Datatype.contiguous(1, Datatype.LONG);
        refused(ErrorClass.ROOT, () -> comm.broadcastDouble(odd ? 3 : 0, 1), "root 3", "0 to 2");
        refused(ErrorClass.OP, () -> comm.allReduceLong(1, odd ? Op.REPLACE : Op.SUM), "REPLACE");
        refused(ErrorClass.OP, () -> comm.allReduceDouble(1, odd ? Op.BOR : Op.SUM), "BOR");
        refused(ErrorClass.TYPE, () -> comm.allReduce(longs(1), out, odd ? derived : Datatype.LONG, Op.SUM));
        refused(ErrorClass.COUNT, () -> comm.allReduce(odd ? ints(1) : longs(1), out, Datatype.LONG, Op.SUM), "4");
        refused(ErrorClass.TRUNCATE, () -> comm.gather(1, longs(1), out.asSlice(8)), "16 bytes");
        refused(ErrorClass.BUFFER, () -> comm.broadcast(0, odd ? out.asReadOnly() : out));
        refused(ErrorClass.BUFFER, () -> comm.allGather(out.asSlice(0, 8), out), "overlaps");
        assertThat(longsOf(out)).containsOnly(-1);
        assertThat(comm.allReduceLong(1, Op.SUM)).isEqualTo(3);
    }

    @RankTest(ranks = 3)
    void countsThatDoNotMatchFailTheCallOnAllAndMoveNothing(Communicator comm) {
        boolean odd = comm.rank() == 1;
        long[] even = {8, 8, 8};
        MemorySegment in = filled(3, 5);
        MemorySegment out = filled(4, -1);
        long[] more = odd ? new long[] {8, 8, 16} : even;
        refused(ErrorClass.COUNT, () -> comm.allToAll(in, even, out, more), "rank 2 sends 8", "expects 16");
        refused(ErrorClass.COUNT, () -> comm.allGather(longs(1), out, more), "rank 2 sends 8", "expects 16");
        refused(ErrorClass.COUNT, () -> comm.gather(1, longs(1), out, more), "rank 2 sends 8", "expects 16");
        refused(ErrorClass.COUNT, () -> comm.scatter(0, in, even, out.asSlice(0, odd ? 16 : 8)), "expects 16");
        refused(ErrorClass.COUNT, () -> comm.allToAll(in, more, out, even), "24 bytes, but 32");
        refused(ErrorClass.COUNT, () -> comm.scatter(1, in, out.asSlice(0, 16)), "24 bytes, but 48");
        refused(ErrorClass.COUNT, () -> comm.allToAll(odd ? longs(1) : in, out), "3 equal blocks");
        refused(ErrorClass.COUNT, () -> comm.gather(1, in, out, new long[] {8, -8, 8}), "rank 1 is -8");
        refused(ErrorClass.COUNT, () -> comm.gather(1, in, out, new long[] {8, Long.MAX_VALUE, 8}), "add up");
        refused(ErrorClass.ARG, () -> comm.allGather(longs(1), out, odd ? new long[2] : even), "2 counts");
        refused(ErrorClass.TRUNCATE, () -> comm.allToAll(in, odd ? longs(1) : out), "must hold 24");
        refused(ErrorClass.BUFFER, () -> comm.allToAll(odd ? out.asSlice(0, 24) : in, out), "overlaps");
        ThrowingCallable mixed = odd ? () -> comm.allToAll(in, out) : () -> comm.allToAll(in, even, out, even);
        refused(ErrorClass.NOT_SAME, mixed, "allToAll with counts");
        assertThat(longsOf(out)).containsOnly(-1);
        assertThat(comm.allReduceLong(1, Op.SUM)).isEqualTo(3);
    }

    @RankTest(ranks = 2)
    void anEmptyBufferOverlapsNothing(Communicator comm) {
        MemorySegment buffer = filled(2, comm.rank() + 5);
        MemorySegment empty = buffer.asSlice(8, 0);
        long[] none = {0, 0};
        if (comm.rank() == 0) {
            comm.allToAll(buffer, new long[] {0, 16}, empty, none);
        } else {
            comm.allToAll(empty, none, buffer, new long[] {16, 0});
        }
        assertThat(longsOf(buffer)).containsOnly(5);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 1024, 1025, 40_000})
    void aRangeOfAnArrayIsReducedInPlace(int count) {
        Suite.runRanks(3, comm -> {
            int[] ints = IntStream.range(0, count + 2).map(i -> i + comm.rank()).toArray();
            long[] longs = Arrays.stream(ints).asLongStream().toArray();
            double[] doubles = Arrays.stream(ints).asDoubleStream().toArray();
            float[] floats = new float[ints.length];
            IntStream.range(0, ints.length).forEach(i -> floats[i] = ints[i]);
            int[] expected = ints.clone();
            IntStream.rangeClosed(1, count).forEach(i -> expected[i] = 3 * i + 3);

            comm.allReduce(ints, 1, count, Op.SUM);
            comm.allReduce(longs, 1, count, Op.SUM);
            comm.allReduce(doubles, 1, count, Op.SUM);
            comm.allReduce(floats, 1, count, Op.SUM);
            refused(ErrorClass.BUFFER, () -> comm.allReduce(ints, comm.rank() == 1 ? 3 : 1, count, Op.SUM), "index 3");
            refused(ErrorClass.OP, () -> comm.allReduce(floats, 1, count, Op.BOR));

            assertThat(ints).isEqualTo(expected);
            assertThat(Arrays.stream(longs).mapToInt(Math::toIntExact).toArray())
                    .isEqualTo(expected);
            assertThat(Arrays.stream(doubles).mapToInt(sum -> (int) sum).toArray())
                    .isEqualTo(expected);
            assertThat(IntStream.range(0, ints.length).map(i -> (int) floats[i]).toArray())
                    .isEqualTo(expected);
        });
    }

    @RankTest(ranks = 3)
    void aLongReductionOfPairsLeavesTheirPaddingAlone(Communicator comm) {
        int pairs = 9000;
        long[] own = new long[2 * pairs];
        Arrays.setAll(own, i -> i % 2 == 0 ? (i / 2 + comm.rank()) % 3 : comm.rank());
        MemorySegment greatest = filled(own.length, -1);
        comm.allReduce(longs(own), greatest, Datatype.LONG_INT, Op.MAXLOC);
        long[] expected = new long[own.length];
        Arrays.setAll(expected, i -> i % 2 == 0 ? 2 : -1L << Integer.SIZE | 2 - i / 2 % 3);
        assertThat(longsOf(greatest)).isEqualTo(expected);
    }

    @RankTest(ranks = 2)
    void longCallsTakeMemoryOnFirstNeedAndAllocateNothingOnceWarm(Communicator comm) throws Exception {
        List<Path> before = jobFiles(comm);
        double[] few = new double[512];
        comm.allReduce(few, 0, few.length, Op.SUM);
        assertThat(jobFiles(comm)).isEqualTo(before);

        MemorySegment shareable = comm.allocator().allocate(100_000, 8);
        MemorySegment unshared = Arena.ofAuto().allocate(100_000, 8);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] counts = {50_000, 50_000};
        long allocated;
        do {
            long start = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 20; i++) {
                comm.allReduce(few, 0, 8, Op.SUM);
                comm.allToAll(shareable, counts, unshared, counts);
                comm.allReduce(unshared, shareable, Datatype.LONG, Op.LOR);
            }
            allocated = threads.getCurrentThreadAllocatedBytes() - start;
        } while (comm.allReduceLong(allocated, Op.MAX) > 0);
        comm.allocator().free(shareable);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aBufferThatIsClosedDuringACallFailsItOnAll(int form) {
        Suite.runRanks(2, comm -> {
            Arena arena = Arena.ofShared();
            MemorySegment lasting = filled(4096, 1);
            MemorySegment closing = arena.allocate(lasting.byteSize());
            Runnable call = List.<Runnable>of(
                            () -> comm.broadcast(0, closing),
                            () -> comm.broadcast(1, closing),
                            () -> comm.allReduce(closing, lasting, Datatype.LONG, Op.SUM),
                            () -> comm.allReduce(lasting, closing, Datatype.LONG, Op.SUM),
                            () -> comm.allGather(lasting.asSlice(0, lasting.byteSize() / 2), closing))
                    .get(form);
            try (Communicator side = comm.duplicate()) {
                if (comm.rank() == 0) {
                    Background<Boolean> blocked = Background.blockedIn(call);
                    arena.close();
                    side.barrier();
                    refused(ErrorClass.BUFFER, blocked::result);
                    comm.barrier();
                } else {
                    side.barrier();
                    refused(ErrorClass.BUFFER, call::run, "rank 0");
                    comm.barrier();
                    arena.close();
                }
            }
        });
    }

    @RankTest(ranks = 6)
    void splitOrdersByKeyAndThenByRank(Communicator comm) throws Exception {
        List<Path> before = jobFiles(comm);
        try (Communicator half = comm.split(comm.rank() % 2 - 1, comm.rank() < 4 ? 5 : -5);
                Communicator alone = half.split(half.rank(), 0)) {
            long parity = comm.rank() % 2;
            assertThat(half.allGatherLong(comm.rank())).containsExactly(4 + parity, parity, 2 + parity);
            assertThat(alone.allGatherLong(comm.rank())).containsExactly(comm.rank());
        }
        assertThat(jobFiles(comm)).isEqualTo(before);
    }

    @RankTest(ranks = 2)
    void aDuplicateHasCallsOfItsOwnAndItsWindowsOutliveIt(Communicator comm) {
        Communicator twin = comm.duplicate();
        Background.onThreads(Thread.ofPlatform(), 2, index -> {
            for (int i = 0; i < 500; i++) {
                assertThat((index == 0 ? comm : twin).allReduceLong(index + 1, Op.SUM))
                        .isEqualTo(2L * index + 2);
            }
        });
        Window window = Window.allocate(twin, 8, 8);
        inTurn(comm, 0, twin::close);
        refused(comm.rank() == 0 ? ErrorClass.COMM : ErrorClass.PROC_FAILED, twin::barrier, "closed");
        twin.close();
        EpochKind.FENCE.run(window, others(comm), others(comm), target -> window.putLong(target, 0, 4));
        assertThat(longsOf(window.local())).containsExactly(4);
        window.free();
    }
}
