package dev.oriel.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random collective calls, with buffers of any length in any memory. Each rank works out its result by itself. */
class CollectiveModelTest {
    private static final int CALLS = Integer.getInteger("collective.calls", 120);
    private static final int MOST_BYTES = 700_000;
    private static final int GUARD_BYTES = 24;
    private static final int BUFFER_BYTES = MOST_BYTES + 2 * GUARD_BYTES;
    private static final byte UNTOUCHED = 77;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyCallGivesWhatOneProcessWould(int size) {
        int calls = CALLS;
        Suite.runRanks(size, comm -> {
            try (Window window = Window.allocate(comm, 2L * BUFFER_BYTES, 1);
                    Communicator alone = comm.split(comm.rank(), 0);
                    Window unshared = Window.allocate(alone, 2L * BUFFER_BYTES, 1)) {
                MemorySegment block = comm.allocator().allocate(2L * BUFFER_BYTES, 8);
                MemorySegment[] memories = {
                    MemorySegment.ofArray(new double[BUFFER_BYTES / 4]),
                    MemorySegment.ofArray(new byte[2 * BUFFER_BYTES]),
                    Arena.ofAuto().allocate(2L * BUFFER_BYTES),
                    unshared.local(),
                    block,
                    window.local()
                };
                for (int call = 0; call < calls; call++) {
                    new Case(comm, memories, 1000L * size + call).check();
                }
                comm.allocator().free(block);
            }
        });
    }

    @Test
    void soDoesEveryCallOnAFullFileSystem(@TempDir Path mountPoint) throws Exception {
        int size = 3;
        try (Peer peer = Suite.peerOnOwnFileSystem(mountPoint, "-t tmpfs -o size=1m")
                .environment("ORIEL_WAIT", "sleep")
                .start()) {
            peer.run(() -> Background.onThreads(Thread.ofPlatform(), size, rank -> {
                try (Communicator comm = Communicator.join("full", rank, size)) {
                    comm.barrier();
                    if (rank == 0) {
                        assertThatIOException()
                                .isThrownBy(() -> Files.write(mountPoint.resolve("ballast"), new byte[1 << 20]));
                    }
                    comm.barrier();
                    MemorySegment[] memories = {
                        MemorySegment.ofArray(new double[BUFFER_BYTES / 4]),
                        Arena.ofAuto().allocate(2L * BUFFER_BYTES)
                    };
                    for (int call = 0; call < CALLS; call++) {
                        new Case(comm, memories, call).check();
                    }
                }
            }));
        }
    }

    private static final class Case {
        private final Communicator comm;
        private final int rank;
        private final int size;
        private final long seed;
        /** Draws the same on all ranks. */
        private final SplittableRandom common;

        private final MemorySegment sendMemory;
        private final MemorySegment receiveMemory;
        private final int root;
        private final boolean counted;
        private final boolean inPlace;
        /** The length of the block from each rank to each. */
        private final long[][] lengths;

        Case(Communicator comm, MemorySegment[] memories, long seed) {
            this.comm = comm;
            this.seed = seed;
            rank = comm.rank();
            size = comm.size();
            common = new SplittableRandom(seed);
            SplittableRandom own = new SplittableRandom(seed * 31 + rank);
            int firstKind = common.nextInt(3) == 0 ? memories.length - 2 : 0; // so that often all are shareable
            sendMemory = memories[own.nextInt(firstKind, memories.length)].asSlice(0, BUFFER_BYTES);
            receiveMemory = memories[own.nextInt(memories.length)].asSlice(BUFFER_BYTES, BUFFER_BYTES);
            root = common.nextInt(size);
            counted = common.nextBoolean();
            inPlace = own.nextInt(3) == 0;
            int most = new int[] {3, 4200 / size, 4200, MOST_BYTES / size, MOST_BYTES / size}[common.nextInt(5)];
            int each = common.nextInt(most + 1);
            lengths = new long[size][size];
            for (long[] row : lengths) {
                Arrays.setAll(row, _ -> !counted ? each : common.nextInt(4) == 0 ? 0 : common.nextInt(most + 1));
            }
        }

        void check() {
            receiveMemory.fill(UNTOUCHED);
            switch (common.nextInt(9)) {
                case 0 -> broadcast();
                case 1 -> gather(false);
                case 2 -> gather(true);
                case 3 -> scatter();
                case 4 -> allToAll();
                default -> reduce(common.nextInt(4));
            }
        }

        private void broadcast() {
            byte[] data = block(root, 0, lengths[0][0] * size);
            MemorySegment buffer = rank == root ? send(data) : receive(data.length);
            comm.broadcast(root, buffer);
            assertReceived(rank == root ? new byte[0] : data, "broadcast");
        }

        private void gather(boolean all) {
            boolean receives = all || rank == root;
            long[] bytes = counts(peer -> lengths[peer][0]);
            byte[] whole = joined(peer -> block(peer, 0, bytes[peer]));
            byte[] own = block(rank, 0, bytes[rank]);
            MemorySegment receive = receive(whole.length);
            long place = Arrays.stream(bytes).limit(rank).sum();
            MemorySegment send = inPlace && receives ? filled(receive.asSlice(place), own) : send(own);
            if (all && counted) {
                comm.allGather(send, receive, bytes);
            } else if (all) {
                comm.allGather(send, receive);
            } else if (counted) {
                comm.gather(root, send, receive, receives ? bytes : new long[0]);
            } else {
                comm.gather(root, send, receive);
            }
            assertReceived(receives ? whole : new byte[0], "gather");
        }

        private void scatter() {
            byte[] whole = joined(peer -> block(root, peer, lengths[root][peer]));
            byte[] own = block(root, rank, lengths[root][rank]);
            boolean stays = inPlace && rank == root;
            MemorySegment send =
                    stays ? filled(receive(whole.length), whole) : rank == root ? send(whole) : MemorySegment.NULL;
            long place = Arrays.stream(lengths[root]).limit(rank).sum();
            MemorySegment receive = stays ? send.asSlice(place, own.length) : receive(own.length);
            if (counted) {
                comm.scatter(root, send, rank == root ? lengths[root] : new long[0], receive);
            } else {
                comm.scatter(root, send, receive);
            }
            assertReceived(stays ? whole : own, "scatter");
        }

        private void allToAll() {
            MemorySegment send = send(joined(peer -> block(rank, peer, lengths[rank][peer])));
            byte[] expected = joined(peer -> block(peer, rank, lengths[peer][rank]));
            if (counted) {
                comm.allToAll(send, lengths[rank], receive(expected.length), counts(peer -> lengths[peer][rank]));
            } else {
                comm.allToAll(send, receive(expected.length));
            }
            assertReceived(expected, "allToAll");
        }

        /** The terms differ so much in size that any other order of adding gives other bits. */
        private void reduce(int form) {
            int count = (int) (lengths[0][0] * size / Double.BYTES);
            int contributors = new int[] {rank == root ? size : 0, size, rank + 1, rank}[form];
            double[] sums = contributors == 0 ? new double[0] : terms(0, count);
            for (int peer = 1; peer < contributors; peer++) {
                double[] terms = terms(peer, count);
                Arrays.setAll(sums, i -> sums[i] + terms[i]);
            }
            byte[] own = bytesOf(terms(rank, count));
            MemorySegment receive = receive(own.length);
            MemorySegment send = inPlace && contributors > 0 ? filled(receive, own) : send(own);
            switch (form) {
                case 0 -> comm.reduce(root, send, receive, Datatype.DOUBLE, Op.SUM);
                case 1 -> comm.allReduce(send, receive, Datatype.DOUBLE, Op.SUM);
                case 2 -> comm.scan(send, receive, Datatype.DOUBLE, Op.SUM);
                default -> comm.exclusiveScan(send, receive, Datatype.DOUBLE, Op.SUM);
            }
            assertReceived(bytesOf(sums), "reduction " + form);
        }

        private double[] terms(int peer, int count) {
            SplittableRandom random = new SplittableRandom(seed * 1009 + peer);
            double[] terms = new double[count];
            Arrays.setAll(terms, _ -> (random.nextDouble() - 0.5) * (1L << random.nextInt(40)));
            return terms;
        }

        private static byte[] bytesOf(double[] values) {
            byte[] bytes = new byte[values.length * Double.BYTES];
            MemorySegment.copy(values, 0, MemorySegment.ofArray(bytes), JAVA_DOUBLE_UNALIGNED, 0, values.length);
            return bytes;
        }

        private byte[] block(int from, int to, long length) {
            byte[] bytes = new byte[(int) length];
            new SplittableRandom(seed << 16 | from << 8 | to).nextBytes(bytes);
            return bytes;
        }

        private long[] counts(IntToLongFunction ofRank) {
            return IntStream.range(0, size).mapToLong(ofRank).toArray();
        }

        private byte[] joined(IntFunction<byte[]> ofRank) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            IntStream.range(0, size).mapToObj(ofRank).forEach(all::writeBytes);
            return all.toByteArray();
        }

        private MemorySegment send(byte[] data) {
            return filled(sendMemory.asSlice(GUARD_BYTES), data);
        }

        private static MemorySegment filled(MemorySegment memory, byte[] data) {
            return memory.asSlice(0, data.length).copyFrom(MemorySegment.ofArray(data));
        }

        private MemorySegment receive(long bytes) {
            return receiveMemory.asSlice(GUARD_BYTES, bytes);
        }

        private void assertReceived(byte[] data, String call) {
            byte[] expected = new byte[BUFFER_BYTES];
            Arrays.fill(expected, UNTOUCHED);
            System.arraycopy(data, 0, expected, GUARD_BYTES, data.length);
            assertThat(Arrays.mismatch(receiveMemory.toArray(JAVA_BYTE), expected))
                    .as("the first wrong byte after the %s of seed %d", call, seed)
                    .isEqualTo(-1);
        }
    }
}
