package dev.oriel.conformance;

import static dev.oriel.LockType.SHARED;
import static dev.oriel.Window.PROC_NULL;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.jobFiles;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CreationTest {
    private static Window make(Communicator comm, Flavor flavor, long bytes, int unit) {
        return switch (flavor) {
            case SHARED -> Window.allocateShared(comm, bytes, unit);
            case ALLOCATE -> Window.allocate(comm, bytes, unit);
            default -> Window.create(comm, Arena.ofAuto().allocate(bytes, 8), unit);
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "ALLOCATE", "CREATE"})
    void aDisplacementCountsInTheTargetsUnit(Flavor flavor) {
        Suite.runRanks(3, comm -> {
            int unit = 1 + 3 * comm.rank();
            Window window = make(comm, flavor, 5L * unit, unit);
            assertThat(window.dispUnit(next(comm))).isEqualTo(1 + 3 * next(comm));
            assertThat(window.byteSize(next(comm))).isEqualTo(5 + 15L * next(comm));
            window.fence();
            window.putByte(next(comm), 4, (byte) 9);
            window.fence();
            byte[] expected = new byte[5 * unit];
            expected[4 * unit] = 9;
            assertThat(window.local().toArray(JAVA_BYTE)).isEqualTo(expected);
            window.free();
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "ALLOCATE", "CREATE"})
    void ranksWithoutMemoryStillOriginateAndSynchronise(Flavor flavor) {
        Suite.runRanks(3, comm -> {
            Window window = make(comm, flavor, comm.rank() == 1 ? 1 << 20 : 0, 8);
            Window empty = make(comm, flavor, 0, 1);
            for (EpochKind epoch : EpochKind.values()) {
                epoch.run(window, comm.rank() == 1 ? window.group() : Group.of(), Group.of(1), target -> {
                    window.accumulate(target, (1 << 17) - 1, longs(1), Datatype.LONG, Op.SUM);
                });
                epoch.run(empty, empty.group(), empty.group(), target -> {
                    empty.put(target, 0, MemorySegment.NULL);
                    refused(ErrorClass.RMA_RANGE, () -> empty.getByte(target, 0), "0 bytes");
                });
            }
            if (comm.rank() == 1) {
                assertThat(window.local().get(JAVA_LONG, (1 << 20) - 8)).isEqualTo(3L * EpochKind.values().length);
            }
            assertThat(empty.sharedQuery(PROC_NULL).byteSize()).isZero();
            empty.free();
            window.free();
        });
    }

    @RankTest(ranks = 3)
    void aCreationThatFailsOnOneRankFailsOnAllAndLeavesNothing(Communicator comm) throws Exception {
        List<Path> before = jobFiles(comm);
        boolean odd = comm.rank() == 1;
        WindowOptions options = WindowOptions.defaults();
        refused(ErrorClass.SIZE, () -> Window.allocate(comm, odd ? -5 : 8, 8), "-5", "0");
        refused(ErrorClass.DISP, () -> Window.allocateShared(comm, 8, odd ? 0 : 8), "0", "1");
        refused(ErrorClass.DISP, () -> Window.create(comm, longs(1), odd ? -2 : 8), "-2");
        refused(ErrorClass.BUFFER, () -> Window.create(comm, odd ? longs(1).asReadOnly() : longs(1), 8));
        refused(ErrorClass.NO_MEM, () -> Window.allocate(comm, odd ? Long.MAX_VALUE : 8, 8), "" + Long.MAX_VALUE);
        refused(ErrorClass.NO_MEM, () -> Window.allocateShared(comm, odd ? 1L << 43 : 8, 8));
        refused(ErrorClass.INFO, () -> Window.allocate(comm, 8, 8, options.withSchema(odd ? 41 : 7)), "41", "7");
        refused(ErrorClass.INFO, () -> Window.createDynamic(comm, options.withName(odd ? "b" : "a")), "\"b\"");
        refused(ErrorClass.NOT_SAME, () -> make(comm, odd ? Flavor.SHARED : Flavor.CREATE, 8, 8), "allocateShared");
        assertThat(jobFiles(comm)).isEqualTo(before);
        Window.allocate(comm, 8, 8).free();
    }

    @RankTest(ranks = 2)
    void aFailedCreationLetsGoOfTheBlock(Communicator comm) {
        MemorySegment block = comm.allocator().allocate(8);
        refused(ErrorClass.DISP, () -> Window.create(comm, block, comm.rank()));
        comm.allocator().free(block);
        assertThat(comm.allocator().allocatedBytes()).isZero();
    }

    @RankTest(ranks = {3, 5, 7})
    void sharedPartsLieEndToEndAndAllocatedOnesAtOneAlignedStride(Communicator comm) {
        int size = comm.size();
        long bytes = comm.rank() == 1 ? 0 : 2L * comm.rank() + 1;
        Window shared = Window.allocateShared(comm, bytes, 1);
        Window allocated = Window.allocate(comm, bytes, 1);
        long first = shared.sharedQuery(0).address();
        long stride =
                allocated.sharedQuery(1).address() - allocated.sharedQuery(0).address();
        long sum = 0;
        for (int rank = 0; rank < size; rank++) {
            assertThat(shared.sharedQuery(rank).address()).isEqualTo(first + sum);
            assertThat(allocated.sharedQuery(rank).address())
                    .isEqualTo(allocated.sharedQuery(0).address() + rank * stride);
            assertThat(allocated.sharedQuery(rank).address() % 4096).isZero();
            sum += shared.byteSize(rank);
        }
        assertThat(first % 4096).isZero();
        assertThat(shared.sharedQueryAll().toArray(JAVA_BYTE)).isEqualTo(new byte[(int) sum]);
        refused(ErrorClass.RMA_FLAVOR, allocated::sharedQueryAll);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOptionsInEffectAgreeWithTheLayout(boolean allAllowGaps) {
        Suite.runRanks(3, comm -> {
            WindowOptions wanted = WindowOptions.defaults().withNonContiguous(allAllowGaps || comm.rank() == 0);
            Window window = Window.allocateShared(comm, comm.rank() == 1 ? 0 : 4, 4, wanted);
            window.setOptions(wanted.withNonContiguous(!allAllowGaps));
            assertThat(window.options().nonContiguous()).isEqualTo(allAllowGaps);
            assertThat(window.sharedQuery(2).address() % 4096).isEqualTo(allAllowGaps ? 0 : 4);
        });
    }

    @ParameterizedTest
    @ValueSource(longs = {128, 4096, 65536, 1 << 22})
    void theAlignmentHoldsInEveryRanksMapping(long alignment) {
        Suite.runRanks(3, comm -> {
            Window window = Window.allocate(comm, 3, 1, WindowOptions.defaults().withAlignment(alignment));
            for (int rank = 0; rank < 3; rank++) {
                assertThat(window.sharedQuery(rank).address() % alignment).isZero();
            }
            assertThat(window.options().alignment()).isGreaterThanOrEqualTo(alignment);
            refused(ErrorClass.INFO, () -> window.options().withAlignment(24), "24");
        });
    }

    @RankTest(ranks = 2)
    void hintsThatAreIgnoredDoNoHarmAndAreNotReadBack(Communicator comm) {
        WindowOptions wanted = WindowOptions.defaults()
                .withName("grid")
                .withNoLocks(true)
                .withSameSize(true)
                .withSameDispUnit(true)
                .withRelaxedAccumulates(true);
        Window window = Window.allocate(comm, 8, 8, wanted);
        WindowOptions got = window.options();
        assertThat(window.name()).isEqualTo("grid");
        assertThat(got.noLocks()).isTrue();
        assertThat(got.sameSize() || got.sameDispUnit() || got.relaxedAccumulates())
                .isFalse();
        refused(ErrorClass.RMA_SYNC, () -> window.lock(0, SHARED), "no-locks");
        refused(ErrorClass.RMA_SYNC, window::lockAll, "no-locks");
        window.setOptions(WindowOptions.defaults());
        assertThat(got.noLocks()).isTrue();
        assertThat(window.name()).isEqualTo("grid");
        EpochKind.SHARED_LOCK.run(window, others(comm), others(comm), target -> window.putLong(target, 0, 3));
        assertThat(longsOf(window.local())).containsExactly(3);
    }

    @RankTest(ranks = {1, 3})
    void queryingNoRankGivesTheLowestPartThatIsNotEmpty(Communicator comm) {
        int size = comm.size();
        int lowest = size / 2;
        Window window = Window.allocateShared(comm, comm.rank() < lowest ? 0 : 1024, 1 + comm.rank());
        assertThat(window.sharedQuery(PROC_NULL).address())
                .isEqualTo(window.sharedQuery(lowest).address());
        assertThat(window.sharedQuery(PROC_NULL).byteSize()).isEqualTo(1024);
        assertThat(window.dispUnit(PROC_NULL)).isEqualTo(1 + lowest);
        refused(ErrorClass.RANK, () -> window.sharedQuery(size), "" + size);
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED", "ALLOCATE"})
    void aPointerStoredInAWindowLeadsToTheSameMemoryInEveryRank(Flavor flavor) {
        Suite.runRanks(4, comm -> {
            Window window = make(comm, flavor, 16, 8);
            assertThat(window.hasSameAddress()).isTrue();
            window.local().copyFrom(longs(window.local().address() + 8, 70 + comm.rank()));
            window.fence();
            MemorySegment pointee = MemorySegment.ofAddress(window.getLong(next(comm), 0));
            MemorySegment part = window.sharedQuery(next(comm));
            assertThat(part.get(JAVA_LONG, pointee.address() - part.address())).isEqualTo(70 + next(comm));
            window.free();
        });
    }

    @Test
    void aPartMayBeLargerThanFourGibibytes() throws IOException {
        long bytes = (4L << 30) + 16;
        assumeTrue(Files.getFileStore(Suite.directory()).getUsableSpace() > bytes + (1L << 30), "needs 5 GiB of tmpfs");
        Suite.runRanks(2, comm -> {
            Window window = Window.allocateShared(comm, comm.rank() == 0 ? bytes : 8, 8);
            long last = bytes / 8 - 1;
            window.lockAll();
            inTurn(comm, 1, () -> {
                window.put(0, 0, 1, Datatype.vector(2, 1, last, Datatype.LONG), longs(5, 6), 0, 2, Datatype.LONG);
                window.accumulate(0, last - 1, longs(10, 10), Datatype.LONG, Op.SUM);
                window.putLong(1, 0, window.fetchAndOpLong(0, last, 1, Op.SUM));
                refused(ErrorClass.RMA_RANGE, () -> window.getLong(0, last + 1), "" + bytes);
            });
            assertThat(longsOf(window.sharedQueryAll().asSlice(0, 16))).containsExactly(5, 0);
            assertThat(longsOf(window.sharedQueryAll().asSlice(bytes - 16))).containsExactly(10, 17, 16);
            window.unlockAll();
            window.free();
        });
    }

    @RankTest(ranks = 4)
    void groupsAndJobsThatCreateWindowsAtOnceDoNotCrossTalk(Communicator comm) {
        int pair = comm.rank() / 2;
        try (Communicator group = comm.split(pair, 0);
                Communicator job = Communicator.join(comm.jobName() + "-" + pair, comm.rank() % 2, 2)) {
            for (Communicator half : List.of(group, job)) {
                Window window =
                        Window.allocate(half, 8, 8, WindowOptions.defaults().withName("same"));
                window.fence();
                window.putLong(next(half), 0, comm.rank());
                window.fence();
                comm.barrier();
                assertThat(longsOf(window.local())).containsExactly(comm.rank() ^ 1);
                window.free();
            }
        }
    }
}
