package dev.oriel.halo;

import static dev.oriel.halo.Checks.assertRefused;
import static dev.oriel.halo.Checks.cellsOf;
import static dev.oriel.halo.Checks.outside;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gathers fields, and holds their files against NumPy itself. The nth cell of each grid holds n modulo 101. */
class WholeFieldTest {
    private static final Map<String, ValueLayout> DTYPES = Map.of(
            "f8", JAVA_DOUBLE,
            "f4", JAVA_FLOAT,
            "i8", JAVA_LONG,
            "i4", JAVA_INT,
            "i2", JAVA_SHORT,
            "i1", JAVA_BYTE,
            "u2", JAVA_CHAR,
            "b1", JAVA_BOOLEAN);
    private static final List<String> NAMES = DTYPES.keySet().stream().sorted().toList();
    private static final List<Grid> GRIDS = List.of(
            Grid.of(13), Grid.of(5, 7), Grid.of(3, 4, 5).withRanks(1, 2, 2).withWidths(0, 2, 1));
    private static final String PRELUDE = """
            import numpy as np
            dtypes = ['f8', 'f4', 'i8', 'i4', 'i2', 'i1', 'u2', 'b1']
            shapes = [(13,), (5, 7), (3, 4, 5)]
            def cells(shape, dtype):
                return (np.arange(np.prod(shape)) % 101).reshape(shape).astype(dtype)
            """;

    @TempDir
    private Path directory;

    private void numpy(String script) throws Exception {
        Process python = new ProcessBuilder("sh", "-c", "/usr/bin/python3 -c \"$0\"", PRELUDE + script)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(python.getInputStream().readAllBytes(), UTF_8);
        assumeTrue(python.waitFor() != 127 && !output.contains("No module named 'numpy'"), "needs python3-numpy");
        assertThat(python.exitValue()).as(output).isZero();
    }

    /** Returns a field whose tile is as it should be, and whose other cells are 0. */
    private static ShapedArray filled(Communicator comm, Halo halo, Grid grid, ValueLayout element) {
        ShapedArray field = halo.newField();
        Shape whole = Shape.of(grid.extents);
        for (long[] cell : cellsOf(halo.tile(comm.rank()))) {
            byte n = (byte) (whole.offset(cell) % 101);
            long index = field.shape().offset(cell);
            switch (element) {
                case ValueLayout.OfBoolean type -> field.memory().setAtIndex(type, index, n != 0);
                case ValueLayout.OfChar type -> field.memory().setAtIndex(type, index, (char) n);
                default -> element.varHandle().set(field.memory(), index * element.byteSize(), n);
            }
        }
        return field;
    }

    private static void assertReads(Halo halo, Path file, ShapedArray expected) {
        ShapedArray field = halo.newField();
        halo.read(file, field);
        assertThat(field.memory().mismatch(expected.memory())).as("%s", file).isEqualTo(-1);
    }

    @Test
    void numpyAndHalosReadEachOthersFiles() throws Exception {
        numpy("""
                for dtype in dtypes:
                    for shape in shapes:
                        for n, (endian, order) in enumerate(['<C', '<F', '>C', '>F']):
                            with open(f'{dtype}-{len(shape)}-{n}.npy', 'wb') as file:
                                array = np.asarray(cells(shape, endian + dtype), order=order)
                                np.lib.format.write_array(file, array, version=(1 + (n + len(shape)) % 3, 0))
                """);
        String folder = directory.toString();
        Suite.runRanks(4, comm -> {
            for (String dtype : NAMES) {
                for (Grid grid : GRIDS) {
                    try (Halo halo = Halo.create(comm, grid, DTYPES.get(dtype))) {
                        ShapedArray field = filled(comm, halo, grid, DTYPES.get(dtype));
                        String name = dtype + "-" + grid.extents.length;
                        for (int n = 0; n < 4; n++) {
                            assertReads(halo, Path.of(folder, name + "-" + n + ".npy"), field);
                        }
                        halo.write(Path.of(folder, name + ".npy"), field);
                    }
                }
            }
        });
        numpy("""
                for dtype in dtypes:
                    for shape in shapes:
                        array = np.load(f'{dtype}-{len(shape)}.npy')
                        assert array.dtype == dtype and np.array_equal(array, cells(shape, dtype)), (dtype, shape)
                """);
    }

    @Test
    void aLargeFieldIsGatheredAndRestartsOnAnotherNumberOfRanks() throws Exception {
        String file =
                Files.writeString(directory.resolve("u.npy"), "an older one").toString();
        for (int ranks : new int[] {3, 1, 2}) {
            Suite.runRanks(ranks, comm -> {
                Grid grid = Grid.of(301, 257);
                try (Halo halo = Halo.create(comm, grid, JAVA_LONG)) {
                    ShapedArray field = filled(comm, halo, grid, JAVA_LONG);
                    if (ranks != 3) {
                        assertReads(halo, Path.of(file), field);
                    }
                    halo.write(Path.of(file), field);

                    long[] all = new long[301 * 257];
                    ShapedArray whole = ShapedArray.of(MemorySegment.ofArray(all), JAVA_LONG, Shape.of(301, 257));
                    halo.gather(ranks - 1, field, whole);
                    boolean root = comm.rank() == ranks - 1;
                    assertThat(IntStream.range(0, all.length).allMatch(n -> all[n] == (root ? n % 101 : 0)))
                            .isTrue();
                }
            });
        }
        assertThat(directory.toFile().list()).containsExactly("u.npy");
    }

    @Test
    void aFileThatDoesNotFitIsRefusedOnAllRanksBeforeAnyCellChanges() throws Exception {
        numpy("""
                good = cells((5, 7), 'f8')
                np.save('good', good)
                np.save('transposed', good.T)
                np.save('flat', good.ravel())
                np.save('single', good.astype('f4'))
                np.save('objects', good.astype(object))
                np.save('records', np.zeros((5, 7), [('shape', 'f8')]))
                np.savez('archive', good)
                np.savetxt('text.npy', good)
                data = open('good.npy', 'rb').read()
                for length in [0, 3, 9, 60, len(data) - 1]:
                    open(f'cut-{length}.npy', 'wb').write(data[:length])
                open('future.npy', 'wb').write(data.replace(b'NUMPY\\x01', b'NUMPY\\x04'))
                open('damaged.npy', 'wb').write(data.replace(b'False', b'Maybe'))
                """);
        String folder = directory.toString();
        Suite.runRanks(2, comm -> {
            try (Halo halo = Halo.create(comm, Grid.of(5, 7), JAVA_DOUBLE)) {
                ShapedArray field = halo.newField();
                field.memory().fill((byte) 0); // the padding too
                Reader reader = (name, errorClass, words) ->
                        assertRefused(comm, errorClass, words, () -> halo.read(Path.of(folder, name), field));
                reader.refuses("transposed.npy", ErrorClass.SIZE, "shape (7, 5), but the grid has (5, 7)");
                reader.refuses("flat.npy", ErrorClass.SIZE, "shape (35,)");
                reader.refuses("single.npy", ErrorClass.TYPE, "dtype <f4, but a field of double needs f8");
                reader.refuses("objects.npy", ErrorClass.TYPE, "dtype |O");
                reader.refuses("records.npy", ErrorClass.TYPE, "structured");
                reader.refuses("archive.npz", ErrorClass.IO, "such as .npz");
                reader.refuses("text.npy", ErrorClass.IO, "not a .npy file");
                reader.refuses("future.npy", ErrorClass.IO, "version 4.0");
                reader.refuses("damaged.npy", ErrorClass.IO, "damaged header");
                reader.refuses("absent.npy", ErrorClass.IO, "NoSuchFile");
                reader.refuses(".", ErrorClass.IO, "not a regular file");
                for (int length : new int[] {0, 3, 9, 60, 128 + 35 * 8 - 1}) {
                    reader.refuses("cut-" + length + ".npy", ErrorClass.IO, "truncated");
                }
                reader.refuses(comm.rank() == 0 ? "good.npy" : "flat.npy", ErrorClass.NOT_SAME, "flat.npy");
                assertThat(field.memory().toArray(JAVA_DOUBLE)).containsOnly(0);
            }
        });
    }

    private interface Reader {
        void refuses(String name, ErrorClass errorClass, String words);
    }

    @Test
    void readingLeavesTheHaloAsItIs() {
        String file = directory.resolve("u.npy").toString();
        Suite.runRanks(2, comm -> {
            try (Halo halo = Halo.create(comm, Grid.of(4, 4), JAVA_BYTE)) {
                halo.write(Path.of(file), halo.newField());
                ShapedArray field = ShapedArray.allocate(Arena.ofAuto(), JAVA_BYTE, halo.fieldShape());
                field.memory().fill((byte) 1);
                halo.read(Path.of(file), field);
                Shape tile = halo.tile(comm.rank());
                assertThat(cellsOf(field.shape()))
                        .allMatch(cell -> field.getByte(cell[0], cell[1]) == Math.min(1, outside(tile, cell)));
            }
        });
    }

    @Test
    void anInterruptAfterTheFirstRoundIsLeftForAfterwards() {
        String file = directory.resolve("u.npy").toString();
        // A lone rank never waits, and so always passes the first round.
        Suite.runRanks(1, comm -> {
            Grid grid = Grid.of(301, 257);
            try (Halo halo = Halo.create(comm, grid, JAVA_LONG)) {
                ShapedArray field = filled(comm, halo, grid, JAVA_LONG);
                Thread caller = Thread.currentThread();
                caller.interrupt();
                halo.write(Path.of(file), field);
                assertReads(halo, Path.of(file), field);
                assertThat(Thread.interrupted()).isTrue();

                Thread pest = Thread.ofPlatform().start(() -> {
                    for (int i = 0; i < 500; i++) {
                        caller.interrupt();
                        LockSupport.parkNanos(200_000);
                    }
                });
                while (pest.isAlive()) {
                    halo.write(Path.of(file), field);
                    assertReads(halo, Path.of(file), field);
                }
            } finally {
                Thread.interrupted();
            }
        });
        assertThat(directory.toFile().list()).containsExactly("u.npy");
    }

    @Test
    void aRankThatMakesAnotherCallIsToldWhichOne() {
        String file = directory.resolve("u.npy").toString();
        Suite.runRanks(2, comm -> {
            try (Halo halo = Halo.create(comm, Grid.of(2), JAVA_LONG)) {
                Runnable call = comm.rank() == 0 ? () -> halo.write(Path.of(file), halo.newField()) : comm::barrier;
                assertRefused(comm, ErrorClass.NOT_SAME, "Rank 0 called Halo.write, but rank 1 barrier", call::run);
            }
        });
    }

    @Test
    void misuseOnOneRankFailsOnAll() {
        String folder = directory.toString();
        Suite.runRanks(2, comm -> {
            Halo halo = Halo.create(comm, Grid.of(4), JAVA_DOUBLE);
            ShapedArray field = halo.newField();
            ShapedArray whole = ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, Shape.of(4));
            ShapedArray longs = ShapedArray.of(whole.memory(), JAVA_LONG, whole.shape());
            ShapedArray alias = ShapedArray.of(field.memory(), JAVA_DOUBLE, whole.shape());
            ShapedArray wrongOnOne = comm.rank() == 1 ? whole : field;
            Path file = Path.of(folder, "u.npy");
            assertRefused(comm, ErrorClass.ROOT, "no root 2", () -> halo.gather(2, field, whole));
            assertRefused(comm, ErrorClass.NOT_SAME, "to rank 1", () -> halo.gather(comm.rank(), field, whole));
            assertRefused(comm, ErrorClass.ARG, "is null", () -> halo.gather(0, field, null));
            assertRefused(comm, ErrorClass.ARG, "[0..3]", () -> halo.gather(0, field, field));
            assertRefused(comm, ErrorClass.TYPE, "long", () -> halo.gather(0, field, longs));
            assertRefused(comm, ErrorClass.BUFFER, "overlaps", () -> halo.gather(0, field, alias));
            assertRefused(comm, ErrorClass.ARG, "bounds", () -> halo.write(file, wrongOnOne));
            assertRefused(comm, ErrorClass.IO, "does not exist", () -> halo.write(file.resolve("below"), field));
            assertRefused(comm, ErrorClass.IO, "regular", () -> halo.write(Path.of(folder), field));
            if (comm.rank() == 1) {
                halo.close();
            }
            assertRefused(comm, ErrorClass.WIN, "closed", () -> halo.write(file, field));
            comm.barrier();
        });
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aWriteThatFailsHalfWayLeavesTheOldFileAndNothingElse() throws Exception {
        String file =
                Files.writeString(directory.resolve("u.npy"), "an older one").toString();
        String job = Suite.newJobName();
        try (Peer free = Suite.startPeer();
                Peer limited = Suite.peer()
                        .prefix("sh", "-c", "ulimit -f 4096 && exec \"$@\"", "sh")
                        .start()) {
            Future<?> first = free.submitAction(() -> failToWrite(job, 0, file));
            limited.run(() -> failToWrite(job, 1, file));
            free.await(first);
        }
        assertThat(Path.of(file)).hasContent("an older one");
        assertThat(directory.toFile().list()).containsExactly("u.npy");
    }

    /** Rank 1 may write the first few MiB of a file, and its tile lies beyond them. */
    private static void failToWrite(String job, int rank, String file) {
        try (Communicator comm = Communicator.join(job, rank, 2);
                Halo halo = Halo.create(comm, Grid.of(1 << 20), JAVA_DOUBLE)) {
            assertRefused(comm, ErrorClass.IO, "Cannot write", () -> halo.write(Path.of(file), halo.newField()));
        }
    }
}
