package dev.oriel.halo;

import static dev.oriel.halo.Checks.assertAllocatesNothingOnceWarm;
import static dev.oriel.halo.Checks.assertRefused;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.junit.Peer;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GhostsTest {
    @ParameterizedTest(name = "{0} ranks")
    @ValueSource(ints = {1, 2, 3, 5})
    void randomListsAgreeBitForBitWithOneVector(int ranks) {
        Suite.runRanks(ranks, comm -> {
            SplittableRandom random = new SplittableRandom(ranks);
            for (int i = 0; i < 20; i++) {
                int[] starts = new int[ranks + 1];
                for (int rank = 0; rank < ranks; rank++) {
                    starts[rank + 1] = starts[rank] + random.nextInt(3) * random.nextInt(40);
                }
                long[][] wanted = new long[ranks][];
                Arrays.setAll(wanted, _ -> randomList(starts[ranks], random));
                checkLists(comm, starts, wanted, random);
            }
        });
    }

    private static long[] randomList(int total, SplittableRandom random) {
        return switch (total == 0 ? 0 : random.nextInt(5)) {
            case 0 -> new long[0];
            case 1 -> LongStream.range(random.nextInt(total), total).toArray();
            case 2 -> random.longs(random.nextInt(30), 0, total).sorted().toArray();
            case 3 -> random.longs(random.nextInt(5), 0, total).toArray();
            default -> random.longs(random.nextInt(3000), 0, total).toArray();
        };
    }

    private static void checkLists(Communicator comm, int[] starts, long[][] wanted, SplittableRandom random) {
        int rank = comm.rank();
        int owned = starts[rank + 1] - starts[rank];
        int count = wanted[rank].length;
        double[] global = random.doubles(starts[comm.size()]).toArray();
        double[] expected = new double[owned + count + 1];
        System.arraycopy(global, starts[rank], expected, 0, owned);
        MemorySegment values = random.nextBoolean()
                ? MemorySegment.ofArray(expected.clone())
                : Arena.ofAuto().allocateFrom(JAVA_DOUBLE, expected);
        try (Ghosts ghosts = Ghosts.create(comm, owned, wanted[rank], JAVA_DOUBLE)) {
            ghosts.exchange(values);
            for (int i = 0; i < count; i++) {
                expected[owned + i] = global[(int) wanted[rank][i]];
            }
            assertThat(values.toArray(JAVA_DOUBLE)).isEqualTo(expected);

            for (int peer = 0; peer < comm.size(); peer++) { // sums of doubles show the order
                double[] shares = random.doubles(wanted[peer].length).toArray();
                for (int i = 0; i < shares.length; i++) {
                    global[(int) wanted[peer][i]] += shares[i];
                }
                if (peer == rank) {
                    System.arraycopy(shares, 0, expected, owned, count);
                }
            }
            values.copyFrom(MemorySegment.ofArray(expected));
            ghosts.reverse(values, Op.SUM);
            System.arraycopy(global, starts[rank], expected, 0, owned);
            assertThat(values.toArray(JAVA_DOUBLE)).isEqualTo(expected);
        }
    }

    @RankTest(ranks = 1)
    void entriesOfEveryWidthAreMovedAndCombined(Communicator comm) {
        for (ValueLayout element : List.of(JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_FLOAT, JAVA_LONG)) {
            try (Ghosts ghosts = Ghosts.create(comm, 2, new long[] {1, 0, 1}, element)) {
                MemorySegment values = filled(element, 1, 2, 0, 0, 0);
                ghosts.exchange(values);
                assertThat(values.mismatch(filled(element, 1, 2, 2, 1, 2))).isEqualTo(-1);
                values = filled(element, 1, 2, 5, -3, 4);
                ghosts.reverse(values, Op.MAX);
                assertThat(values.mismatch(filled(element, 1, 5, 5, -3, 4))).isEqualTo(-1);
            }
        }
    }

    private static MemorySegment filled(ValueLayout element, int... numbers) {
        MemorySegment values = Arena.ofAuto().allocate(element, numbers.length);
        for (int i = 0; i < numbers.length; i++) {
            element.varHandle().set(values, i * element.byteSize(), (byte) numbers[i]);
        }
        return values;
    }

    @RankTest(ranks = 2)
    void aRankThatOnlySendsNeverOverwritesAMessageThatIsUnread(Communicator comm) {
        long[] wanted = comm.rank() == 0 ? new long[0] : new long[] {1, 0};
        try (Ghosts ghosts = Ghosts.create(comm, 2, wanted, JAVA_LONG)) {
            long[] values = new long[4];
            long stale = 0;
            for (long step = 1; step <= 2_000; step++) {
                Arrays.fill(values, 0, 2, step);
                ghosts.begin(MemorySegment.ofArray(values));
                values[0] = -1; // the message has left already
                ghosts.finish();
                stale += comm.rank() == 1 && (values[2] != step || values[3] != step) ? 1 : 0;
            }
            assertThat(stale).isZero();
        }
    }

    @RankTest(ranks = 2)
    void aFailedCreationFailsOnEveryRankAndLeavesTheCommunicatorUsable(Communicator comm) {
        boolean odd = comm.rank() == 1;
        long[] none = {};
        long[] beyond = {0, odd ? 4 : 3};
        long[] negative = {odd ? -1 : 0};
        ValueLayout mixed = odd ? JAVA_LONG : JAVA_DOUBLE;
        ValueLayout swapped = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);
        assertRefused(comm, ErrorClass.RMA_RANGE, "wanted[1] is 4", () -> Ghosts.create(comm, 2, beyond, JAVA_INT));
        assertRefused(comm, ErrorClass.RMA_RANGE, "is -1", () -> Ghosts.create(comm, 2, negative, JAVA_INT));
        assertRefused(comm, ErrorClass.SIZE, "not -1", () -> Ghosts.create(comm, odd ? -1 : 1, none, JAVA_INT));
        assertRefused(comm, ErrorClass.SIZE, "2147483647", () -> Ghosts.create(comm, 1L << 31, none, JAVA_INT));
        assertRefused(comm, ErrorClass.NOT_SAME, "long", () -> Ghosts.create(comm, 1, none, mixed));
        assertRefused(comm, ErrorClass.TYPE, "primitive", () -> Ghosts.create(comm, 1, none, ADDRESS));
        assertRefused(comm, ErrorClass.TYPE, "byte order", () -> Ghosts.create(comm, 1, none, swapped));
        Ghosts.create(comm, 1, none, JAVA_INT).close();
    }

    @Test
    void listsThatOneHeapCannotHoldFailOnEveryRank() {
        String job = Suite.newJobName();
        try (Peer owner = Suite.peer().jvmOptions("-Xmx16m").start();
                Peer reader = Suite.startPeer()) {
            Future<?> ofReader = reader.submitAction(() -> failToCreate(job, 1, 5_000_000));
            owner.run(() -> failToCreate(job, 0, 0));
            reader.await(ofReader);
        }
    }

    private static void failToCreate(String job, int rank, int wanted) {
        try (Communicator comm = Communicator.join(job, rank, 2)) {
            assertRefused(comm, ErrorClass.NO_MEM, "heap", () -> Ghosts.create(comm, 1, new long[wanted], JAVA_INT));
            Ghosts.create(comm, 1, new long[1], JAVA_INT).close();
        }
    }

    @RankTest(ranks = 2)
    void misuseAndDisagreementAreRefused(Communicator comm) {
        try (Ghosts ghosts = Ghosts.create(comm, 1, new long[] {0}, JAVA_DOUBLE)) {
            MemorySegment values = MemorySegment.ofArray(new double[] {10 + comm.rank(), 0});
            assertRefused(comm, ErrorClass.RMA_SYNC, "none to finish", ghosts::finish);
            assertRefused(comm, ErrorClass.BUFFER, "need 16", () -> ghosts.begin(values.asSlice(8)));
            assertRefused(comm, ErrorClass.BUFFER, "read-only", () -> ghosts.begin(values.asReadOnly()));
            assertRefused(comm, ErrorClass.OP, "LAND", () -> ghosts.reverse(values, Op.LAND));
            ghosts.begin(values);
            assertRefused(comm, ErrorClass.RMA_SYNC, "finish()", () -> ghosts.reverse(values, Op.SUM));
            ghosts.finish();
            assertRefused(comm, ErrorClass.NOT_SAME, "a reverse exchange with SUM", () -> {
                if (comm.rank() == 0) {
                    ghosts.reverse(values, Op.SUM);
                } else {
                    ghosts.exchange(values);
                }
            });
            assertThat(values.toArray(JAVA_DOUBLE)).containsExactly(10 + comm.rank(), 10);
            assertRefused(comm, ErrorClass.WIN, "closed", () -> ghosts.exchange(values));
        }
    }

    @Test
    void theDeathOfAReaderReachesTheRankThatOnlySends() {
        String job = Suite.newJobName();
        try (Peer sender = Suite.startPeer();
                Peer victim = Suite.startPeer()) {
            Future<int[]> blamed = sender.submit(() -> {
                Ghosts ghosts = Ghosts.create(Communicator.join(job, 0, 2), 1, new long[0], JAVA_INT);
                try {
                    while (true) {
                        ghosts.exchange(MemorySegment.ofArray(new int[1]));
                    }
                } catch (RankFailedException e) {
                    return e.ranks().toArray();
                }
            });
            victim.run(() -> Peer.keep("ghosts", Ghosts.create(Communicator.join(job, 1, 2), 0, new long[1], JAVA_INT))
                    .exchange(MemorySegment.ofArray(new int[1])));
            victim.kill();
            assertThat(sender.await(blamed)).containsExactly(1);
        }
    }

    @RankTest(ranks = 2)
    void aWarmExchangeAllocatesNothing(Communicator comm) {
        try (Ghosts ghosts = Ghosts.create(comm, 4, new long[] {7, 0, 5, 2, 2}, JAVA_DOUBLE)) {
            MemorySegment values = MemorySegment.ofArray(new double[9]);
            assertAllocatesNothingOnceWarm(() -> {
                ghosts.exchange(values);
                ghosts.reverse(values, Op.SUM);
            });
        }
    }
}
