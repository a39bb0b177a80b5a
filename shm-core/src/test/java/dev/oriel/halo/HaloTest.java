package dev.oriel.halo;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.testing.Peer;
import dev.oriel.testing.Ranks;
import dev.oriel.testing.Sandbox;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class HaloTest {
    private static ShapedArray newField(Halo halo) {
        return ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, halo.fieldShape());
    }

    private static void assertRefused(ErrorClass errorClass, String words, ThrowingCallable call) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(call)
                .withMessageContaining(words)
                .extracting(RmaException::errorClass)
                .isEqualTo(errorClass);
    }

    @Test
    void anImpossibleGridIsRefusedAtOnce() {
        assertRefused(ErrorClass.ARG, "1 to 3 dimensions, not 4", () -> Grid.of(1, 2, 3, 4));
        assertRefused(ErrorClass.SIZE, "at least 1, not [4, 0]", () -> Grid.of(4, 0));
        assertRefused(ErrorClass.SIZE, "2^56", () -> Grid.of(Long.MAX_VALUE, 2));
        assertRefused(ErrorClass.SIZE, "width is 0", () -> Grid.of(4).withWidth(0));
        assertRefused(
                ErrorClass.SIZE, "only 4 cells", () -> Grid.of(4).withWidth(5).withPeriodic(true));
        assertRefused(ErrorClass.ARG, "takes 2 values", () -> Grid.of(4, 4).withPeriodic(true));
        assertRefused(ErrorClass.SIZE, "1 to 4 tiles, not 5", () -> Grid.of(4).withRanks(5));
    }

    @Test
    void cutsCrossTheFewestCellsAndKeepRowsWhole() {
        assertThat(new Tiling(Grid.of(8, 8), 2).tile(0)).isEqualTo(Shape.of(4, 8));
        assertThat(new Tiling(Grid.of(8, 16), 2).tile(0)).isEqualTo(Shape.of(8, 8));
        assertThat(new Tiling(Grid.of(8, 8), 4).tile(0)).isEqualTo(Shape.of(4, 4));
        assertThat(new Tiling(Grid.of(8, 8, 8), 8).tile(0)).isEqualTo(Shape.of(4, 4, 4));
    }

    @Test
    void aFailedCreationFailsOnEveryRankAndLeavesTheCommunicatorUsable() {
        Ranks.run(3, comm -> {
            Grid grid = Grid.of(6, 6);
            boolean odd = comm.rank() == 2;
            assertRefused(ErrorClass.NOT_SAME, "corners", () -> Halo.create(comm, grid.withCorners(odd), JAVA_LONG));
            assertRefused(ErrorClass.NOT_SAME, "long", () -> Halo.create(comm, grid, odd ? JAVA_LONG : JAVA_DOUBLE));
            assertRefused(ErrorClass.SIZE, "into 3 tiles", () -> Halo.create(comm, Grid.of(2, 2), JAVA_LONG));
            assertRefused(ErrorClass.SIZE, "into 3 tiles", () -> Halo.create(comm, grid.withRanks(2, 2), JAVA_LONG));
            assertRefused(ErrorClass.TYPE, "primitive", () -> Halo.create(comm, grid, ADDRESS));
            Halo.create(comm, grid, JAVA_LONG).close();
        });
    }

    @Test
    void misuseIsRefusedAndSendsNothing() {
        Ranks.run(2, comm -> {
            Halo halo = Halo.create(comm, Grid.of(2), JAVA_DOUBLE);
            ShapedArray field = newField(halo);
            Shape shape = field.shape();
            if (comm.rank() == 0) {
                assertRefused(ErrorClass.RMA_SYNC, "none to finish", halo::finish);
                assertRefused(ErrorClass.RANK, "0 to 1", () -> halo.tile(2));
                assertRefused(
                        ErrorClass.ARG,
                        "[-1..1]",
                        () -> halo.begin(ShapedArray.of(field.memory(), JAVA_DOUBLE, Shape.of(3))));
                assertRefused(
                        ErrorClass.TYPE, "double", () -> halo.begin(ShapedArray.of(field.memory(), JAVA_LONG, shape)));
                assertRefused(
                        ErrorClass.BUFFER,
                        "read-only",
                        () -> halo.begin(ShapedArray.of(field.memory().asReadOnly(), JAVA_DOUBLE, shape)));
            }
            field.setDouble(comm.rank(), 10 + comm.rank());
            halo.begin(field);
            assertRefused(ErrorClass.RMA_SYNC, "finish()", () -> halo.begin(field));
            halo.finish();
            assertThat(field.getDouble(1 - comm.rank())).isEqualTo(11 - comm.rank());
            halo.close();
            assertRefused(ErrorClass.WIN, "closed", () -> halo.exchange(field));
        });
    }

    @Test
    void anExchangeWaitsOnlyForNeighboursAndSurvivesAnInterrupt() {
        Ranks.run(3, comm -> {
            try (Halo halo = Halo.create(comm, Grid.of(3), JAVA_DOUBLE)) {
                ShapedArray field = newField(halo);
                field.setDouble(comm.rank(), 10 + comm.rank());
                if (comm.rank() == 0) {
                    halo.exchange(field);
                } else if (comm.rank() == 1) {
                    halo.begin(field);
                    Thread.currentThread().interrupt();
                    assertRefused(ErrorClass.INTERRUPTED, "Interrupted", halo::finish);
                    assertThat(Thread.interrupted()).isTrue();
                }
                comm.barrier(); // rank 2 has not begun yet
                if (comm.rank() == 1) {
                    halo.finish();
                    assertThat(field.memory().toArray(JAVA_DOUBLE)).containsExactly(10, 11, 12);
                } else if (comm.rank() == 2) {
                    halo.exchange(field);
                }
            }
        });
    }

    @Test
    void aDeathReachesNeighboursAndTheirNeighbours() {
        String job = Sandbox.newJobName();
        try (Peer far = Peer.start();
                Peer near = Peer.start();
                Peer victim = Peer.start()) {
            Future<int[]> ofFar = far.submit(() -> exchangeUntilFailure(job, 0));
            Future<int[]> ofNear = near.submit(() -> exchangeUntilFailure(job, 1));
            victim.run(() -> {
                Halo halo = Peer.keep("halo", joinChain(job, 2));
                halo.exchange(newField(halo));
            });
            victim.kill();
            assertThat(near.await(ofNear)).containsExactly(2);
            assertThat(far.await(ofFar)).containsExactly(1);
        }
    }

    private static Halo joinChain(String job, int rank) {
        return Halo.create(Communicator.join(job, rank, 3), Grid.of(9), JAVA_DOUBLE);
    }

    private static int[] exchangeUntilFailure(String job, int rank) {
        Halo halo = Peer.keep("halo", joinChain(job, rank));
        ShapedArray field = newField(halo);
        try {
            while (true) {
                halo.exchange(field);
            }
        } catch (RankFailedException e) {
            return e.ranks().toArray();
        }
    }

    @Test
    void aWarmExchangeAllocatesNothing() {
        Ranks.run(2, comm -> {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            Grid grid = Grid.of(6, 6, 6).withPeriodic(true, true, true).withCorners(true);
            try (Halo halo = Halo.create(comm, grid, JAVA_DOUBLE)) {
                ShapedArray field = newField(halo);
                long least = Long.MAX_VALUE;
                for (int batch = 0; batch < 10; batch++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    for (int step = 0; step < 500; step++) {
                        halo.exchange(field);
                    }
                    least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                }
                assertThat(least).isZero();
            }
        });
    }
}
