package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.inTurn;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.others;
import static dev.oriel.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {
    private static Thread.Builder threads(boolean virtual) {
        return virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void manyThreadsWorkInTheEpochOfTheirProcess(boolean virtual) {
        int count = 12;
        inLockAll(2, 2 + count, (comm, window) -> {
            Background.onThreads(threads(virtual), count, index -> {
                for (int i = 1; i <= 1000; i++) {
                    window.fetchAndOpLong(0, 0, 1, Op.SUM);
                    window.accumulate(0, 0, longs(1, 1), Datatype.LONG, Op.SUM);
                    window.putLong(next(comm), 2 + index, i);
                    window.flush(next(comm));
                }
            });
            comm.barrier();
            assertThat(longsOf(window.sharedQuery(0).asSlice(0, 16))).containsExactly(4000L * count, 2000L * count);
            assertThat(longsOf(window.local().asSlice(16))).containsOnly(1000);
        });
    }

    @Test
    void threadsLockDifferentTargetsAndAnyThreadMayUnlock() {
        inWindow(3, 1, (comm, window) -> {
            Background.onThreads(threads(false), 3, target -> {
                for (int i = 0; i < 1000; i++) {
                    window.lock(target, EXCLUSIVE);
                    window.putLong(target, 0, window.getLong(target, 0) + 1);
                    window.unlock(target);
                }
            });
            comm.barrier();
            Background.run(threads(true), () -> window.lock(comm.rank(), EXCLUSIVE))
                    .result();
            assertThat(window.getLong(comm.rank(), 0)).isEqualTo(3000);
            window.unlock(comm.rank());
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void differentWindowsAreFencedAtTheSameTime(boolean virtual) {
        Suite.runRanks(2, comm -> {
            List<Window> windows =
                    Stream.generate(() -> Window.allocate(comm, 8, 8)).limit(3).toList();
            Background.onThreads(threads(virtual), 3, index -> {
                Window window = windows.get(index);
                for (long round = 0; round < 100; round++) {
                    long value = 3 * round + index;
                    EpochKind.FENCE.run(window, others(comm), others(comm), target -> window.putLong(target, 0, value));
                    assertThat(longsOf(window.local())).containsExactly(value);
                }
            });
        });
    }

    @Test
    void waitingVirtualThreadsHoldNoCarrier() {
        inWindow(1, 1, (comm, window) -> {
            int count = 300; // more than the scheduler would ever start carriers
            Background.onThreads(threads(true), count, index -> {
                window.awaitSignal(0, 0, Comparison.GE, index == count - 1 ? 0 : 1, Window.ANY_SOURCE);
                window.signal(0, 0, 1, Op.SUM);
            });
            assertThat(longsOf(window.local())).containsExactly(count);
        });
    }

    private static void interrupt(boolean virtual, Runnable call) {
        Background<Boolean> waiter = Background.call(threads(virtual), () -> {
            refused(ErrorClass.INTERRUPTED, call::run);
            return Thread.interrupted();
        });
        waiter.awaitBlocked().thread().interrupt();
        assertThat(waiter.result()).as("the interrupt status stays set").isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptEndsAWaitAndLeavesTheEpochsAsTheyWere(boolean virtual) {
        inWindow(2, 1, (comm, window) -> {
            inTurn(comm, 1, () -> window.lock(1, EXCLUSIVE));
            inTurn(comm, 0, () -> {
                interrupt(virtual, () -> window.lock(1, SHARED));
                interrupt(virtual, window::lockAll);
                assertThat(window.lockHolders(0)).isEqualTo(Group.of());
                interrupt(virtual, () -> window.awaitSignal(0, 0, Comparison.NE, 0, 1));
                interrupt(virtual, () -> window.start(Group.of(1)));
                window.post(Group.of(1));
                interrupt(virtual, window::await);
            });
            inTurn(comm, 1, () -> {
                window.unlock(1);
                window.start(Group.of(0));
                window.complete();
            });
            inTurn(comm, 0, window::await);
        });
    }

    @Test
    void anInterruptedCollectiveCallIsFinishedByRepeatingIt() {
        inWindow(2, 1, (comm, window) -> {
            Communicator twin = comm.duplicate();
            List<Runnable> calls = List.of(
                    window::fence,
                    twin::barrier,
                    () -> assertThat(twin.allReduceLong(2, Op.SUM)).isEqualTo(4),
                    () -> twin.broadcast(0, filled(2000, 1)),
                    () -> twin.duplicate().close(),
                    () -> Window.create(twin, longs(1), 8).free());
            for (Runnable call : calls) {
                inTurn(comm, 0, () -> interrupt(false, call));
                call.run();
            }
        });
    }

    @RankTest(ranks = 2)
    void anInterruptedCollectiveCallCannotBeRepeatedWithOtherArguments(Communicator comm) {
        Communicator twin = comm.duplicate();
        inTurn(comm, 0, () -> {
            interrupt(false, () -> twin.allReduceLong(1, Op.SUM));
            refused(ErrorClass.NOT_SAME, twin::barrier, "allReduceLong");
            refused(ErrorClass.NOT_SAME, () -> twin.allReduceLong(100, Op.SUM), "allReduceLong");
        });
        assertThat(twin.allReduceLong(1, Op.SUM)).isEqualTo(2);
        MemorySegment sum = longs(1);
        inTurn(comm, 0, () -> {
            interrupt(false, () -> twin.allReduce(sum, sum, Datatype.LONG, Op.SUM));
            refused(ErrorClass.NOT_SAME, () -> twin.allReduce(longs(100), sum, Datatype.LONG, Op.SUM), "allReduce");
        });
        twin.allReduce(sum, sum, Datatype.LONG, Op.SUM);
        assertThat(longsOf(sum)).containsExactly(2);
    }

    @RankTest(ranks = 2)
    void anInterruptedCreationExposesTheMemoryOfTheCallThatFinishesIt(Communicator comm) {
        Communicator twin = comm.duplicate();
        inTurn(comm, 0, () -> interrupt(false, () -> Window.create(twin, longs(1), 8)));
        Window window = Window.create(twin, filled(1 << 17, 5), 8);
        assertThat(window.getLongAcquire(next(comm), (1 << 17) - 1)).isEqualTo(5);
        window.free();
    }

    @ParameterizedTest
    @EnumSource
    void closingUnderRunningAndBlockedThreadsGivesOnlyExceptions(Exposure.Kind kind) {
        Suite.runRanks(2, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 1 << 16);
            Window window = exposure.window();
            inTurn(comm, 1, () -> window.lock(0, EXCLUSIVE));
            inTurn(comm, 0, () -> closeUnderThreads(exposure));
            window.close();
            if (exposure.isBlock()) {
                comm.allocator().free(exposure.memory());
            }
        });
    }

    private static void closeUnderThreads(Exposure exposure) {
        Window window = exposure.window();
        long disp = exposure.disp(1, 0);
        MemorySegment data = filled(4096, 1);
        window.lock(1, SHARED);
        List<Background<Boolean>> workers = new ArrayList<>();
        workers.add(Background.blockedIn(() -> window.lock(0, SHARED)));
        for (Runnable operation : List.<Runnable>of(
                () -> window.put(1, disp, data),
                () -> window.accumulate(1, disp, data, Datatype.LONG, Op.SUM),
                () -> window.fetchAndOpLong(1, disp, 1, Op.SUM),
                window::sync)) {
            workers.add(Background.run(threads(false), () -> {
                while (true) {
                    operation.run();
                }
            }));
        }
        window.awaitSignal(1, disp, Comparison.NE, 0, Window.ANY_SOURCE);
        window.close();
        workers.forEach(worker -> refused(ErrorClass.WIN, worker::result));
    }

    @RankTest(ranks = 1)
    void aSavedViewThrowsOnceTheJobIsLeft(Communicator comm) {
        MemorySegment view = Window.allocate(comm, 8, 8).local();
        comm.close();
        assertThatIllegalStateException().isThrownBy(() -> view.get(JAVA_LONG, 0));
        refused(ErrorClass.COMM, comm::barrier, "closed");
        refused(ErrorClass.COMM, () -> Window.createDynamic(comm), "closed");
    }
}
