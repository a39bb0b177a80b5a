package dev.oriel.conformance;

import static dev.oriel.Window.PROC_NULL;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.jobFiles;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.previous;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.Group;
import dev.oriel.MemoryModel;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for every kind of window. */
class WindowKindsTest {
    @ParameterizedTest
    @EnumSource
    void dataGoesRoundARingOfAnySizeUnderEveryEpoch(Exposure.Kind kind) {
        for (int size : new int[] {1, 2, 3, 8}) {
            Suite.runRanks(size, comm -> {
                Exposure exposure = Exposure.of(comm, kind, 24);
                for (EpochKind epoch : EpochKind.values()) {
                    passRound(comm, exposure, epoch);
                }
                exposure.free();
            });
        }
    }

    private static void passRound(Communicator comm, Exposure exposure, EpochKind epoch) {
        Window window = exposure.window();
        long round = 100L * (epoch.ordinal() + 1);
        exposure.memory().copyFrom(longs(0, round + comm.rank(), round));
        MemorySegment fetched = longs(-1);
        epoch.run(window, Group.of(previous(comm)), Group.of(next(comm)), target -> {
            window.put(target, exposure.disp(target, 0), longs(round - comm.rank()));
            window.get(target, exposure.disp(target, 8), fetched);
            window.accumulate(target, exposure.disp(target, 16), longs(5), Datatype.LONG, Op.SUM);
        });
        assertThat(longsOf(fetched)).as("%s", epoch).containsExactly(round + next(comm));
        assertThat(longsOf(exposure.memory()))
                .as("%s", epoch)
                .containsExactly(round - previous(comm), round + comm.rank(), round + 5);
    }

    @ParameterizedTest
    @EnumSource
    void anAccessMayEndOnTheLastByteAndNoFurther(Exposure.Kind kind) {
        Suite.runRanks(2, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 16);
            Window window = exposure.window();
            EpochKind.FENCE.run(window, others(comm), others(comm), target -> {
                window.putLong(target, exposure.disp(target, 8), 7);
                refused(ErrorClass.RMA_RANGE, () -> window.putLong(target, exposure.disp(target, 9), -1));
                refused(ErrorClass.RMA_RANGE, () -> window.put(target, exposure.disp(target, 0), filled(3, -1)));
                refused(ErrorClass.RMA_RANGE, () -> window.putLong(target, Long.MAX_VALUE - 3, -1));
            });
            assertThat(longsOf(exposure.memory())).containsExactly(0, 7);
            exposure.free();
        });
    }

    @ParameterizedTest
    @EnumSource
    void freeingLeavesNoFileAndNoUsableWindow(Exposure.Kind kind) {
        Suite.runRanks(2, comm -> {
            comm.allocator().free(comm.allocator().allocate(8));
            List<Path> before = jobFiles(comm);
            Exposure exposure = Exposure.of(comm, kind, 8);
            exposure.free();
            Window window = exposure.window();
            List<ThrowingCallable> calls = List.of(
                    window::fence,
                    window::free,
                    window::local,
                    window::lockAll,
                    window::sync,
                    () -> window.post(Group.of()),
                    () -> window.getLong(0, 0),
                    () -> window.putLong(PROC_NULL, 0, 0),
                    () -> window.fetchAndOpLong(0, 0, 1, Op.SUM),
                    () -> window.signal(0, 0, 1, Op.SUM));
            calls.forEach(call -> refused(ErrorClass.WIN, call, "closed"));
            window.close();
            assertThat(jobFiles(comm)).isEqualTo(before);
        });
    }

    @ParameterizedTest
    @CsvSource({"SHARED, SHARED", "ALLOCATED, ALLOCATE", "NAMED, NAMED", "IN_PLACE, CREATE", "DYNAMIC, DYNAMIC"})
    void attributesDescribeTheWindow(Exposure.Kind kind, Flavor flavor) {
        Suite.runRanks(3, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 40);
            Window window = exposure.window();
            assertThat(window.flavor()).isEqualTo(flavor);
            assertThat(window.model()).isEqualTo(MemoryModel.UNIFIED);
            assertThat(window.group()).isEqualTo(Group.of(0, 1, 2));
            assertThat(window.dispUnit(comm.rank())).isEqualTo(1);
            assertThat(window.byteSize(next(comm)))
                    .isEqualTo(window.local().byteSize())
                    .isEqualTo(flavor == Flavor.DYNAMIC ? 0 : 40);
            if (flavor != Flavor.DYNAMIC) {
                refused(ErrorClass.RMA_FLAVOR, () -> window.attach(exposure.memory()));
                refused(ErrorClass.RMA_FLAVOR, () -> window.detach(exposure.memory()));
            }
            exposure.free();
        });
    }

    @ParameterizedTest
    @EnumSource
    void closingReleasesThoseWhoWaitForTheRank(Exposure.Kind kind) {
        Suite.runRanks(2, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 8);
            Window window = exposure.window();
            if (comm.rank() == 0) {
                window.close();
            } else {
                refused(ErrorClass.PROC_FAILED, () -> window.start(Group.of(0)), "0", "closed");
                refused(ErrorClass.PROC_FAILED, window::fence, "0", "closed");
                refused(ErrorClass.PROC_FAILED, window::free, "0", "closed");
            }
            comm.barrier();
            refused(ErrorClass.WIN, window::fence);
            if (exposure.isBlock()) {
                comm.allocator().free(exposure.memory());
            }
        });
    }
}
