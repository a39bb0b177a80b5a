package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import dev.oriel.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RepairTest extends Scene {
    private static final Duration LONG = Duration.ofMinutes(1);

    private static void onAll(List<Window> ranks, Consumer<Window> body) throws Exception {
        for (Future<?> rank :
                ranks.stream().map(window -> begin(() -> body.accept(window))).toList()) {
            rank.get();
        }
    }

    /** Passes a value round the ranks by a collective call, a fence and PSCW. */
    private static void exchange(Window window) {
        Communicator comm = window.communicator();
        int next = (comm.rank() + 1) % comm.size();
        long token = comm.broadcastLong(0, System.nanoTime());
        window.fence();
        window.putLong(next, 0, token);
        window.fence();
        window.post(Group.of((comm.rank() + comm.size() - 1) % comm.size()));
        window.start(Group.of(next));
        window.putLong(next, 1, -token);
        window.complete();
        window.await();
        assertThat(window.local().asSlice(0, 16).toArray(JAVA_LONG)).containsExactly(token, -token);
    }

    private static void restoreAndExchange(Window window) {
        window.communicator().restore(LONG);
        exchange(window);
    }

    @Test
    void survivorsShrinkThoughTheRankThatWouldDecideDiesMeanwhile() throws Exception {
        List<Window> survivors = List.of(local(1, 4), local(3, 4));
        Peer first = remote(2, 4);
        Peer second = remote(0, 4);
        first.kill();
        second.submit(() -> data().communicator().shrink().size());
        awaitBlocked(0, WaitKind.SHRINK);
        second.stop();
        Future<?> shrinking = begin(() -> onAll(survivors, window -> {
            assertBlames(window::fence, 2, "has died");
            Communicator rest = window.communicator().shrink();
            assertThat(rest.allGatherLong(window.communicator().rank())).containsExactly(1, 3);
            exchange(Window.allocate(rest, 16, 8));
            write(window, 2, rest.rank(), 7);
        }));
        awaitBlocked(1, WaitKind.SHRINK);
        awaitBlocked(3, WaitKind.SHRINK);
        second.kill();
        shrinking.get();
        assertThat(read(survivors.getFirst(), 2, 1)).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShrinkThatOneRankCannotEnterFailsOnAllAndCanBeRepeated(boolean thenDies) throws Exception {
        Communicator comm = local(0, 2).communicator();
        Peer peer = remote(Suite.peer().prefix("sh", "-c", "ulimit -n 128 && exec \"$@\"", "sh"), 1, 2);
        // Classes in a folder cannot be loaded without a descriptor.
        Future<?> warming = peer.submitAction(() -> {
            Class.forName("dev.oriel.internal.sys.Errno");
            Class.forName("dev.oriel.ErrorClass");
            data().communicator().shrink().close();
        });
        awaitBlocked(1, WaitKind.SHRINK);
        comm.shrink().close();
        warming.get();

        Future<?> shrinking = supply(comm::shrink);
        peer.run(() -> {
            Throwable refusal = thrownWithoutDescriptors(data().communicator()::shrink);
            assertThat(refusal).hasMessageContaining("Cannot open");
        });
        if (thenDies) {
            peer.kill();
        }
        assertRefused(shrinking::get, ErrorClass.IO, "rank 1 has not entered", "shrink again");
        assertThat(folder.files(JobFolder.MEETING)).isEmpty();

        if (!thenDies) {
            peer.submit(() -> data().communicator().shrink().allReduceLong(1, Op.SUM));
        }
        assertThat(comm.shrink().allReduceLong(1, Op.SUM)).isEqualTo(thenDies ? 1 : 2);
    }

    private static Throwable thrownWithoutDescriptors(ThrowingCallable call) throws IOException {
        assertThat(catchThrowable(() -> {})).isNull();
        List<InputStream> taken = new ArrayList<>();
        try {
            while (true) {
                taken.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException _) {
            return catchThrowable(call);
        } finally {
            for (InputStream descriptor : taken) {
                descriptor.close();
            }
        }
    }

    @Test
    void aShrinkFailsIfAnInterruptedRankTurnsToRestore() throws Exception {
        Window window = local(0, 2);
        Communicator comm = window.communicator();
        Communicator fickle = local(1, 2).communicator();
        Thread.currentThread().interrupt();
        assertRefused(fickle::shrink, ErrorClass.INTERRUPTED, "Interrupted");
        assertThat(Thread.interrupted()).isTrue();
        Future<?> shrinking = supply(comm::shrink);
        Membership members = scopeOf(window).members();
        await(() -> members.decidedRepair() == 1);

        Future<?> restoring = begin(() -> fickle.restore(LONG));
        assertRefused(shrinking::get, ErrorClass.IO, "rank 1 has not entered");
        comm.restore(LONG);
        restoring.get();
    }

    @Test
    void aRepairCallsAwayRanksThatWaitForTheCaller() throws Exception {
        Window stuck = local(0, 3);
        Window caller = local(1, 3);
        local(2, 3).communicator().close();
        Future<?> waiting = begin(() -> stuck.start(Group.of(1)));
        awaitBlocked(0, WaitKind.START);
        Future<Communicator> shrunk = supply(caller.communicator()::shrink);
        assertBlames(waiting::get, 2, "has left");
        assertThat(stuck.communicator().shrink().size()).isEqualTo(2);
        assertThat(shrunk.get().rank()).isEqualTo(1);
    }

    @Test
    void aRestoreOutlastsTimeOutsAndTheDeathOfTheRankThatCameBack() throws Exception {
        List<Window> survivors = List.of(local(1, 3), local(2, 3));
        Window gone = local(0, 3);
        onAll(List.of(gone, survivors.get(0), survivors.get(1)), RepairTest::exchange);
        gone.post(Group.of(1));
        gone.communicator().close();
        Communicator comm = survivors.getFirst().communicator();
        assertRefused(() -> comm.restore(Duration.ofMillis(20)), ErrorClass.TIMEOUT, "{0, 2}");
        assertBlames(comm::barrier, 1, "restore");

        Peer victim = remote(0, 3);
        assertBlames(() -> victim.run(() -> data().fence()), 0, "restore");
        victim.submitAction(() -> data().communicator().restore(LONG));
        awaitBlocked(0, WaitKind.RESTORE);
        victim.kill();
        Future<?> restoring = begin(() -> onAll(survivors, RepairTest::restoreAndExchange));
        awaitBlocked(1, WaitKind.RESTORE);
        awaitBlocked(2, WaitKind.RESTORE);
        restoreAndExchange(local(0, 3));
        restoring.get();
    }

    @Test
    void aRestoreNeedsNoRankToBeStillWaiting() {
        Communicator early = local(0, 2).communicator();
        Communicator late = local(1, 2).communicator();
        assertRefused(() -> early.restore(Duration.ZERO), ErrorClass.TIMEOUT, "{1}");
        late.restore(Duration.ZERO);
        early.restore(Duration.ZERO);
        begin(early::barrier);
        late.barrier();
    }

    @Test
    void aSlowRankDoesNotEnrolASuccessorThatTookNoPartInTheRestore() throws Exception {
        Window quick = local(0, 3);
        Communicator gone = local(1, 3).communicator();
        Communicator slow = local(2, 3).communicator();
        assertRefused(() -> gone.restore(Duration.ZERO), ErrorClass.TIMEOUT, "{0, 2}");
        assertRefused(() -> slow.restore(Duration.ZERO), ErrorClass.TIMEOUT, "{0}");
        quick.communicator().restore(LONG);
        gone.close();
        Communicator successor = local(1, 3).communicator();
        assertRefused(() -> successor.restore(Duration.ZERO), ErrorClass.TIMEOUT, "{0, 2}");
        slow.restore(LONG);

        assertBlames(slow::barrier, 1, "has been restarted");
        Future<Communicator> shrunk = supply(slow::shrink);
        assertThat(quick.communicator().shrink().size()).isEqualTo(2);
        assertThat(shrunk.get().rank()).isEqualTo(1);
    }

    @Test
    void ranksThatHaveShrunkCanStillRestore() throws Exception {
        List<Window> survivors = List.of(local(0, 3), local(1, 3));
        local(2, 3).communicator().close();
        Window back = local(2, 3);
        assertBlames(back.communicator()::shrink, 2, "restore");
        Future<?> restoring = begin(() -> restoreAndExchange(back));
        awaitBlocked(2, WaitKind.RESTORE);
        onAll(survivors, window -> {
            try (Communicator rest = window.communicator().shrink()) {
                assertThat(rest.allReduceLong(1, Op.SUM)).isEqualTo(2);
                assertRefused(() -> rest.restore(LONG), ErrorClass.COMM, "own communicator");
            }
            restoreAndExchange(window);
        });
        restoring.get();
    }

    /** Rank 1 fails once, by a halt or by an exception that closes its communicator on the way out. */
    static final class Solver {
        static void main(String[] args) {
            try (Communicator world = Communicator.world()) {
                Window window;
                try {
                    window = Window.allocate(
                            world, 24, 8, WindowOptions.defaults().withName("field"));
                } catch (RankFailedException restarted) {
                    window = Window.open(world, "field", 24, 8);
                }
                if (world.rank() == 1 && window.fetchAndOpLong(1, 2, 1, Op.SUM) == 0) {
                    if (args[0].equals("halt")) {
                        Runtime.getRuntime().halt(3);
                    }
                    throw new IllegalStateException("first try");
                }
                assertBlames(window::fence, 1, "ank 1");
                System.out.println("restoring");
                restoreAndExchange(window);
                System.out.println(world.rank() + " done");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"halt", "throw"})
    void aLaunchThatKeepsGoingRestoresARestartedRank(String how) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RunningJob running = own(Launcher.of(Solver.class.getName())
                .arguments(how)
                .jvmOptions("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
                .environment("ORIEL_DIR", folder.base().toString())
                .output(out, out)
                .keepGoing(true)
                .start(2));
        await(() -> out.toString().contains("restoring"));
        running.restart(1);
        assertThat(running.await()).as(out::toString).isZero();
        assertThat(out.toString().lines()).contains("0 done", "1 done");
    }
}
