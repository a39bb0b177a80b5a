package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.AllocatorOptions;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.SharedAllocator;
import dev.oriel.Window;
import dev.oriel.testing.Suite;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class DynamicWindowTest {
    private static final int NEXT = 0;
    private static final int VALUE = 8;
    private static final int NODE_BYTES = 16;

    /** What each rank does, under lockAll, with a dynamic window and a block that is not yet attached. */
    @FunctionalInterface
    private interface Body extends Serializable {
        void run(Communicator comm, Window window, MemorySegment block);
    }

    private static void withBlock(int ranks, long bytes, Body body) {
        Suite.runRanks(ranks, comm -> {
            Window window = Window.createDynamic(comm);
            MemorySegment block = comm.allocator().allocate(bytes);
            window.lockAll();
            body.run(comm, window, block);
            window.unlockAll();
            window.free();
            comm.allocator().free(block);
        });
    }

    @Test
    void memoryIsReachableFromAttachToDetachAndAgainAfterwards() {
        withBlock(2, 8, (comm, window, block) -> {
            for (int round = 0; round < 3; round++) {
                block.copyFrom(longs(10L * round + comm.rank()));
                long disp = comm.allGatherLong(window.attach(block))[next(comm)];
                assertThat(window.getLong(next(comm), disp)).isEqualTo(10L * round + next(comm));
                refused(ErrorClass.BASE, () -> comm.allocator().free(block));
                comm.barrier();
                window.detach(block);
                comm.barrier();
                refused(ErrorClass.RMA_RANGE, () -> window.putLong(next(comm), disp, -1), "" + disp);
                refused(ErrorClass.RMA_RANGE, () -> window.fetchAndOpLong(comm.rank(), disp, -1, Op.SUM));
                comm.barrier();
                assertThat(longsOf(block)).containsExactly(10L * round + comm.rank());
            }
        });
    }

    @Test
    void anOperationCrossesAdjacentRegionsButNoGap() {
        withBlock(2, 32, (comm, window, block) -> {
            window.attach(block.asSlice(24, 8));
            window.attach(block.asSlice(8, 8));
            long disp = comm.allGatherLong(window.attach(block.asSlice(0, 8)))[next(comm)];
            window.put(next(comm), disp, longs(1, 2));
            window.putLong(next(comm), disp + 24, 4);
            refused(ErrorClass.RMA_RANGE, () -> window.put(next(comm), disp, filled(4, -1)), "32 bytes");
            refused(ErrorClass.RMA_RANGE, () -> window.putLong(next(comm), disp + 20, -1));
            comm.barrier();
            assertThat(longsOf(block)).containsExactly(1, 2, 0, 4);
        });
    }

    @Test
    @SuppressWarnings("restricted")
    void misuseIsRefusedAndChangesNothing() {
        withBlock(1, 256, (comm, window, block) -> {
            long disp = window.attach(block.asSlice(64, 64));
            for (long start : new long[] {1, 64, 100, 127}) {
                refused(ErrorClass.RMA_ATTACH, () -> window.attach(block.asSlice(start, 64)), "overlaps");
            }
            refused(ErrorClass.RMA_ATTACH, () -> window.attach(block), "overlaps");
            refused(
                    ErrorClass.RMA_ATTACH,
                    () -> window.attach(block.asSlice(128).reinterpret(129)));
            refused(ErrorClass.RMA_ATTACH, () -> window.attach(longs(1)), "allocator");
            refused(ErrorClass.RMA_ATTACH, () -> window.attach(Arena.ofAuto().allocate(8)), "allocator");
            refused(ErrorClass.BASE, () -> window.detach(block.asSlice(72)));
            refused(ErrorClass.BASE, () -> window.detach(longs(1)));
            refused(ErrorClass.RMA_FLAVOR, () -> window.sharedQuery(0));
            for (long wrong : new long[] {0, -8, Long.MIN_VALUE, disp - 1, disp + 57}) {
                refused(ErrorClass.RMA_RANGE, () -> window.getLong(0, wrong), "" + wrong);
            }
            window.putLong(0, disp + 56, 5);
            assertThat(block.get(JAVA_LONG, 120)).isEqualTo(5);
        });
    }

    @Test
    void thousandsOfRegionsAreToldApart() {
        int regions = 5000;
        withBlock(2, 16L * regions, (comm, window, block) -> {
            long own = window.attach(block.asSlice(0, 8));
            for (int i = 1; i < regions; i++) {
                window.attach(block.asSlice(16L * (i * 37 % regions), 8));
            }
            for (int i = 0; i < regions; i += 50) {
                window.detach(block.asSlice(16L * i));
            }
            long base = comm.allGatherLong(own)[next(comm)];
            long[] expected = new long[2 * regions];
            for (int i = 0; i < regions; i++) {
                long disp = base + 16L * i;
                if (i % 50 == 0) {
                    refused(ErrorClass.RMA_RANGE, () -> window.putLong(next(comm), disp, -1));
                } else {
                    window.putLong(next(comm), disp, i);
                    expected[2 * i] = i;
                }
            }
            comm.barrier();
            assertThat(longsOf(block)).isEqualTo(expected);
        });
    }

    @Test
    void theRegionPastTheLimitIsRefused() {
        int limit = 65_536;
        withBlock(1, limit + 1, (comm, window, block) -> {
            for (int i = 0; i < limit - 1; i++) {
                window.attach(block.asSlice(i, 1));
            }
            window.putByte(0, window.attach(block.asSlice(limit - 1, 1)), (byte) 1);
            refused(ErrorClass.RMA_ATTACH, () -> window.attach(block.asSlice(limit, 1)), "65536");
            assertThat(block.get(JAVA_BYTE, limit - 1)).isEqualTo((byte) 1);
        });
    }

    @Test
    void aRegionStaysReachableWhileItsNeighboursComeAndGo() {
        withBlock(2, 1024, (comm, window, block) -> {
            long counter = comm.broadcastLong(0, window.attach(block.asSlice(512, 8)));
            int rounds = 200_000;
            if (comm.rank() == 1) {
                for (int i = 0; i < rounds; i++) {
                    window.fetchAndOpLong(0, counter, 1, Op.SUM);
                }
            }
            for (int i = 0; comm.rank() == 0 && window.getLongAcquire(0, counter) < rounds; i++) {
                MemorySegment neighbour = block.asSlice(i % 64 * 8L, 8);
                window.attach(neighbour);
                window.detach(neighbour);
            }
            assertThat(window.getLongAcquire(0, counter)).isEqualTo(rounds);
        });
    }

    @Test
    void memoryFromAPoolAddedLaterIsReachable() {
        withBlock(2, 8, (comm, window, block) -> {
            window.putLong(next(comm), comm.allGatherLong(window.attach(block))[next(comm)], 1);
            SharedAllocator later = comm.newAllocator(AllocatorOptions.defaults());
            comm.newAllocator(AllocatorOptions.defaults()).reserve(8L << 30);
            MemorySegment far = later.allocate(8);
            window.putLong(next(comm), comm.allGatherLong(window.attach(far))[next(comm)], 2);
            comm.barrier();
            assertThat(longsOf(block)).containsExactly(1);
            assertThat(longsOf(far)).containsExactly(2);
            window.detach(far);
            later.free(far);
        });
    }

    @Test
    void allRanksAppendToOneLinkedList() {
        int nodes = 200;
        withBlock(4, (nodes + 1L) * NODE_BYTES, (comm, window, block) -> {
            long head = comm.broadcastLong(0, link(comm.rank(), window.attach(block.asSlice(0, NODE_BYTES))));
            long tail = head;
            for (int i = 1; i <= nodes; i++) {
                MemorySegment node = block.asSlice((long) i * NODE_BYTES, NODE_BYTES);
                node.set(JAVA_LONG, VALUE, i);
                long own = link(comm.rank(), window.attach(node));
                while (tail != 0) {
                    tail = window.compareAndSwapLong(rankOf(tail), dispOf(tail) + NEXT, 0, own);
                }
                tail = own;
            }
            comm.barrier();
            long[] seen = new long[comm.size()];
            for (long at = window.getLong(0, dispOf(head)); at != 0; at = window.getLong(rankOf(at), dispOf(at))) {
                assertThat(window.getLong(rankOf(at), dispOf(at) + VALUE)).isEqualTo(++seen[rankOf(at)]);
            }
            assertThat(seen).containsOnly(nodes);
        });
    }

    private static long link(int rank, long disp) {
        return disp << 8 | rank;
    }

    private static int rankOf(long link) {
        return (int) link & 0xff;
    }

    private static long dispOf(long link) {
        return link >>> 8;
    }
}
