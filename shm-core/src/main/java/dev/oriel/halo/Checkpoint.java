package dev.oriel.halo;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One collective write or read of a field as a {@code .npy} file. Each rank moves its own tile. */
final class Checkpoint {
    private static final int BUFFER_BYTES = 1 << 18;

    private interface Step {
        void run() throws IOException;
    }

    /** Moves cells that are contiguous in the file, from the tile's {@code first} on, by way of a buffer. */
    private interface Mover {
        void move(long first, MemorySegment buffer, long offsetInFile) throws IOException;
    }

    private final Rounds rounds;
    private final boolean leads;
    private final Shape whole;
    private final Shape tile;
    private final Primitive type;
    private final Path path;
    private final ShapedArray field;

    // What a read has opened.
    private @Nullable SteadyFile source;
    private @Nullable NpyHeader header;

    Checkpoint(Rounds rounds, Tiling tiling, Primitive type, Path path, ShapedArray field) {
        this.rounds = rounds;
        this.type = type;
        this.path = path;
        this.field = field;
        int rank = rounds.communicator().rank();
        leads = rank == 0;
        whole = tiling.whole();
        tile = tiling.tile(rank);
    }

    /** Writes a temporary file, the draft, which takes the file's name only when all of it is on the disk. */
    void write() {
        long id = rounds.allGather(ThreadLocalRandom.current().nextLong())[0];
        Path draft = path.toAbsolutePath().resolveSibling(".oriel-" + Long.toHexString(id) + ".tmp");
        ByteBuffer head = NpyHeader.encode(whole, type);
        try {
            together("write", leads ? () -> begin(draft, head) : () -> {});
            together("write", () -> writeTile(draft, head.limit()));
            together("write", leads ? () -> commit(draft) : () -> {});
        } catch (RuntimeException | Error e) {
            try {
                Files.deleteIfExists(draft); // on every rank, since the one that made it may be dead
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    private void begin(Path draft, ByteBuffer head) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw NpyHeader.refusal(path, "is not a regular file");
        } else if (Files.notExists(Objects.requireNonNull(draft.getParent()))) {
            throw new RmaException(
                    ErrorClass.IO, "Cannot write " + path + ": the folder " + draft.getParent() + " does not exist");
        }
        try (SteadyFile file = new SteadyFile(Files.createFile(draft), WRITE)) {
            file.drain(head, 0);
        }
    }

    private void writeTile(Path draft, long start) throws IOException {
        TileWalk walk = TileWalk.inMemory(tile, field.shape(), type.bytes(), false);
        try (SteadyFile file = new SteadyFile(draft, WRITE)) {
            forEachRun(false, (first, buffer, offset) -> {
                walk.pack(field.memory(), first, buffer);
                file.drain(buffer.asByteBuffer(), start + offset);
            });
            file.force();
        }
    }

    private void commit(Path draft) throws IOException {
        try (SteadyFile folder = new SteadyFile(Objects.requireNonNull(draft.getParent()), READ)) {
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
            folder.force(); // or a power cut could undo the new name
        }
    }

    /** No rank touches its field before all have accepted the file. */
    void read() {
        try {
            together("read", this::open);
            together("read", this::checkNotReplaced);
            together("read", () -> readTile(Objects.requireNonNull(source), Objects.requireNonNull(header)));
        } finally {
            closeSource();
        }
    }

    private void open() throws IOException {
        if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            throw NpyHeader.refusal(path, "is not a regular file");
        }
        source = new SteadyFile(path, READ);
        header = NpyHeader.read(source, path, whole, type);
    }

    /** If each rank finds the same file before and after a round, all have opened the same one. */
    private void checkNotReplaced() throws IOException {
        Objects.requireNonNull(source).checkNotReplaced();
    }

    private void readTile(SteadyFile file, NpyHeader head) throws IOException {
        TileWalk walk = TileWalk.inMemory(tile, field.shape(), type.bytes(), head.fortran());
        ValueLayout stored = type.layout().withOrder(head.order());
        forEachRun(head.fortran(), (first, buffer, offset) -> {
            file.fill(buffer.asByteBuffer(), head.bytes() + offset);
            if (!head.order().equals(ByteOrder.nativeOrder())) {
                MemorySegment.copy(buffer, stored, 0, buffer, type.layout(), 0, buffer.byteSize() / type.bytes());
            }
            walk.unpack(buffer, field.memory(), first);
        });
    }

    private void closeSource() {
        try {
            if (source != null) {
                source.close();
            }
        } catch (IOException _) {
            // Nothing was written through it, and the other ranks have gone on.
        }
    }

    private void forEachRun(boolean fortran, Mover mover) throws IOException {
        TileWalk inFile = TileWalk.inFile(tile, whole, type.bytes(), fortran);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(BUFFER_BYTES, Long.BYTES);
            for (long cell = 0; cell < tile.size(); ) {
                long cells = Math.min(inFile.run(cell), BUFFER_BYTES / type.bytes());
                mover.move(cell, buffer.asSlice(0, cells * type.bytes()), inFile.offset(cell));
                cell += cells;
            }
        }
    }

    private void together(String verb, Step step) {
        rounds.together(() -> {
            try {
                step.run();
            } catch (IOException e) {
                throw new RmaException(ErrorClass.IO, "Cannot " + verb + " " + path + ": " + e, e);
            }
        });
    }
}
