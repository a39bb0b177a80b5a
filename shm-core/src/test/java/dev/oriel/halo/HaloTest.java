package dev.oriel.halo;

import static dev.oriel.halo.Checks.assertAllocatesNothingOnceWarm;
import static dev.oriel.halo.Checks.assertRefused;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.junit.Peer;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HaloTest {
    private static ShapedArray newField(Halo halo) {
        return ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, halo.fieldShape());
    }

    @Test
    void anImpossibleGridIsRefusedAtOnce() {
        assertRefused(ErrorClass.ARG, "1 to 3 dimensions, not 4", () -> Grid.of(1, 2, 3, 4));
        assertRefused(ErrorClass.SIZE, "at least 1, not [4, 0]", () -> Grid.of(4, 0));
        assertRefused(ErrorClass.SIZE, "2^56", () -> Grid.of(Long.MAX_VALUE, 2));
        assertRefused(ErrorClass.SIZE, "width is 0", () -> Grid.of(4).withWidth(0));
        assertRefused(
                ErrorClass.SIZE, "only 4 cells", () -> Grid.of(4).withWidth(5).withPeriodic(true));
        assertRefused(
                ErrorClass.SIZE, "at least 0, not [1, -1]", () -> Grid.of(4, 4).withWidths(1, -1));
        assertRefused(ErrorClass.ARG, "withWidths takes 2", () -> Grid.of(4, 4).withWidths(1));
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

    @RankTest(ranks = 3)
    void aFailedCreationFailsOnEveryRankAndLeavesTheCommunicatorUsable(Communicator comm) {
        Grid grid = Grid.of(6, 6);
        boolean odd = comm.rank() == 2;
        assertRefused(ErrorClass.NOT_SAME, "corners", () -> Halo.create(comm, grid.withCorners(odd), JAVA_LONG));
        assertRefused(ErrorClass.NOT_SAME, "long", () -> Halo.create(comm, grid, odd ? JAVA_LONG : JAVA_DOUBLE));
        Grid flat = odd ? grid.withWidths(1, 0) : grid;
        assertRefused(ErrorClass.NOT_SAME, "widths [1, 0]", () -> Halo.create(comm, flat, JAVA_LONG));
        assertRefused(ErrorClass.SIZE, "into 3 tiles", () -> Halo.create(comm, Grid.of(2, 2), JAVA_LONG));
        assertRefused(ErrorClass.SIZE, "into 3 tiles", () -> Halo.create(comm, grid.withRanks(2, 2), JAVA_LONG));
        assertRefused(ErrorClass.TYPE, "primitive", () -> Halo.create(comm, grid, ADDRESS));
        Halo.create(comm, grid, JAVA_LONG).close();
    }

    @RankTest(ranks = 2)
    void aCreationThatIsInterruptedCanBeRepeated(Communicator comm) {
        for (int i = 0; i < 10; i++) {
            if (comm.rank() == i % 2) {
                Thread.currentThread().interrupt();
            }
            try {
                Halo.create(comm, Grid.of(2), JAVA_LONG).close();
                assertThat(Thread.interrupted()).isEqualTo(comm.rank() == i % 2);
            } catch (RmaException e) {
                assertThat(e.errorClass()).isEqualTo(ErrorClass.INTERRUPTED);
                assertThat(Thread.interrupted()).isTrue();
                Halo.create(comm, Grid.of(2), JAVA_LONG).close();
            }
        }
    }

    @RankTest(ranks = 2)
    void misuseIsRefusedAndSendsNothing(Communicator comm) {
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
    }

    @RankTest(ranks = 3)
    void anExchangeWaitsOnlyForNeighboursAndSurvivesAnInterrupt(Communicator comm) {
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
    }

    @Test
    void aDeathReachesNeighboursAndTheirNeighbours() {
        String job = Suite.newJobName();
        try (Peer far = Suite.startPeer();
                Peer near = Suite.startPeer();
                Peer victim = Suite.startPeer()) {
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

    @RankTest(ranks = 2)
    void aWarmExchangeAllocatesNothing(Communicator comm) {
        Grid grid = Grid.of(6, 6, 6).withPeriodic(true, true, true).withCorners(true);
        try (Halo halo = Halo.create(comm, grid, JAVA_DOUBLE)) {
            ShapedArray field = newField(halo);
            ShapedArray[] fields = {field, halo.newField(), halo.newField()};
            assertAllocatesNothingOnceWarm(() -> {
                halo.exchange(field);
                halo.exchange(fields);
                halo.reverse(field, Op.SUM);
            });
        }
    }

    @RankTest(ranks = 2)
    void misuseOfTheOtherCallsIsRefusedAndSendsNothing(Communicator comm) {
        try (Halo halo = Halo.create(comm, Grid.of(2), JAVA_DOUBLE)) {
            ShapedArray field = halo.newField();
            if (comm.rank() == 0) {
                ShapedArray other = ShapedArray.of(field.memory(), JAVA_DOUBLE, Shape.of(3));
                assertRefused(comm, ErrorClass.ARG, "1 to 64 fields, not 0", () -> halo.exchange());
                assertRefused(comm, ErrorClass.ARG, "not 65", () -> halo.exchange(copies(field, 65)));
                assertRefused(comm, ErrorClass.ARG, "bounds", () -> halo.exchange(field, other));
                assertRefused(comm, ErrorClass.OP, "BAND", () -> halo.reverse(field, Op.BAND));
                assertRefused(comm, ErrorClass.OP, "REPLACE", () -> halo.reverse(field, Op.REPLACE));
                assertRefused(comm, ErrorClass.ARG, "takes 1 values", () -> halo.neighbour(0, 1));
                assertRefused(comm, ErrorClass.ARG, "takes 1 values", () -> halo.owner());
            }
            field.setDouble(comm.rank(), 10 + comm.rank());
            halo.exchange(copies(field, 64));
            assertThat(field.getDouble(1 - comm.rank())).isEqualTo(11 - comm.rank());
        }
    }

    private static ShapedArray[] copies(ShapedArray field, int count) {
        return Collections.nCopies(count, field).toArray(ShapedArray[]::new);
    }

    @RankTest(ranks = 2)
    void aFieldThatIsClosedBeforeFinishLeavesTheHaloInStep(Communicator comm) {
        try (Halo halo = Halo.create(comm, Grid.of(2), JAVA_DOUBLE)) {
            ShapedArray lost;
            try (Arena arena = Arena.ofConfined()) {
                lost = ShapedArray.allocate(arena, JAVA_DOUBLE, halo.fieldShape());
                halo.begin(lost);
            }
            assertRefused(comm, ErrorClass.BUFFER, "closed", halo::finish);
            assertRefused(comm, ErrorClass.BUFFER, "closed", () -> halo.begin(lost));
            halo.exchange(halo.newField());
        }
    }

    @RankTest(ranks = 2)
    void ranksThatDisagreeOnAnExchangeGetAnErrorAndNoData(Communicator comm) {
        assertDisagree(comm, "an exchange of 9 fields", (halo, field) -> halo.exchange(copies(field, 9)));
        assertDisagree(comm, "a reverse exchange with SUM", (halo, field) -> halo.reverse(field, Op.SUM));
        try (Halo halo = Halo.create(comm, Grid.of(2), JAVA_DOUBLE)) {
            Op op = comm.rank() == 0 ? Op.MIN : Op.MAX;
            assertRefused(comm, ErrorClass.NOT_SAME, "MAX", () -> halo.reverse(halo.newField(), op));
        }
    }

    private static void assertDisagree(Communicator comm, String words, BiConsumer<Halo, ShapedArray> ofRankOne) {
        try (Halo halo = Halo.create(comm, Grid.of(2, 2000).withRanks(2, 1), JAVA_DOUBLE)) {
            ShapedArray field = halo.newField();
            field.memory().fill((byte) (1 + comm.rank()));
            byte[] before = field.memory().toArray(JAVA_BYTE);
            BiConsumer<Halo, ShapedArray> call = comm.rank() == 1 ? ofRankOne : Halo::exchange;
            assertRefused(comm, ErrorClass.NOT_SAME, words, () -> call.accept(halo, field));
            assertThat(field.memory().toArray(JAVA_BYTE)).isEqualTo(before);
            assertRefused(comm, ErrorClass.WIN, "closed", () -> halo.exchange(field));
        }
    }

    @RankTest(ranks = 3)
    void aReverseThatIsInterruptedCombinesEachGhostOnce(Communicator comm) {
        try (Halo halo = Halo.create(comm, Grid.of(3), JAVA_DOUBLE)) {
            ShapedArray field = halo.newField();
            field.setDouble(1, comm.rank() == 1 ? 0 : 10 + comm.rank());
            if (comm.rank() == 0) {
                halo.reverse(field, Op.SUM);
            } else if (comm.rank() == 1) {
                Thread.currentThread().interrupt();
                assertRefused(comm, ErrorClass.INTERRUPTED, "Interrupted", () -> halo.reverse(field, Op.SUM));
                assertThat(Thread.interrupted()).isTrue();
                assertThat(field.getDouble(1)).isZero();
            }
            comm.barrier(); // rank 2 has not begun yet
            if (comm.rank() == 1) {
                halo.finish();
                assertThat(field.getDouble(1)).isEqualTo(22);
            } else if (comm.rank() == 2) {
                halo.reverse(field, Op.SUM);
            }
        }
    }

    @RankTest(ranks = 1)
    void newFieldsAreAlignedAndStaggered(Communicator comm) {
        for (ValueLayout element : List.of(JAVA_DOUBLE, JAVA_BYTE)) {
            for (int columns : new int[] {1, 62, 250, 254, 2042}) {
                try (Halo halo = Halo.create(comm, Grid.of(2, columns).withWidths(1, 3), element)) {
                    checkNewFields(halo, element.byteSize());
                }
            }
        }
    }

    private static void checkNewFields(Halo halo, long cellBytes) {
        List<ShapedArray> fields = Stream.generate(halo::newField).limit(20).toList();
        Shape shape = fields.getFirst().shape();
        assertThat(shape.extent(1) * cellBytes % 64).isZero();
        assertThat(shape.extent(1) * cellBytes % 2048).isNotZero();
        assertThat(fields.stream().map(field -> field.memory().address() % 4096))
                .doesNotHaveDuplicates();
        for (ShapedArray field : fields) {
            assertThat(field.shape()).isEqualTo(shape);
            assertThat((field.memory().address() + shape.offset(0, 0) * cellBytes) % 64)
                    .isZero();
            for (long i = shape.lower(0); i <= shape.upper(0); i++) {
                for (long j = shape.lower(1); j <= shape.upper(1); j++) {
                    double value = cellBytes == 1 ? field.getByte(i, j) : field.getDouble(i, j);
                    boolean poisoned = cellBytes > 1 && j > halo.fieldShape().upper(1);
                    assertThat(poisoned ? Double.isNaN(value) : value == 0).isTrue();
                }
            }
        }
    }

    @Test
    void roomForManyFieldsIsReservedOnlyWhenTheyAreSent(@TempDir Path mountPoint) throws Exception {
        try (Peer peer =
                Suite.peerOnOwnFileSystem(mountPoint, "-t tmpfs -o size=16m").start()) {
            peer.run(() -> {
                try (Communicator comm = Communicator.join("job", 0, 1)) {
                    Grid huge = Grid.of(1, 1 << 20).withPeriodic(true, false);
                    assertRefused(comm, ErrorClass.NO_MEM, "reserve", () -> Halo.create(comm, huge, JAVA_DOUBLE));
                    Halo halo = Halo.create(comm, Grid.of(1, 1 << 16).withPeriodic(true, false), JAVA_DOUBLE);
                    ShapedArray field = halo.newField(); // its message has 1 MiB
                    halo.exchange(field);
                    assertRefused(comm, ErrorClass.NO_MEM, "reserve", () -> halo.exchange(copies(field, 32)));
                    field.setDouble(0, 5, 42);
                    halo.exchange(copies(field, 4));
                    assertThat(field.getDouble(1, 5)).isEqualTo(42);
                }
            });
        }
    }
}
