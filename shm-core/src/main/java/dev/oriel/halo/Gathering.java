package dev.oriel.halo;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.internal.memory.UserSegments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Brings all tiles of a field to one rank. They pass through the communicator's rounds, and need no other room. */
final class Gathering {
    private final Rounds rounds;
    private final Tiling tiling;
    private final Primitive type;
    private final int root;
    private final ShapedArray field;
    /** Null except on the root. */
    private final @Nullable ShapedArray whole;

    Gathering(Rounds rounds, Tiling tiling, Primitive type, int root, ShapedArray field, @Nullable ShapedArray whole) {
        this.rounds = rounds;
        this.tiling = tiling;
        this.type = type;
        this.root = root;
        this.field = field;
        this.whole = rounds.communicator().rank() == root ? whole : null;
    }

    void checkRootAndWhole() {
        int size = rounds.communicator().size();
        if (root < 0 || root >= size) {
            throw new RmaException(ErrorClass.ROOT, "There is no root " + root + ": the ranks are 0 to " + (size - 1));
        }
        if (rounds.communicator().rank() != root) {
            return;
        }
        if (whole == null || !whole.shape().equals(tiling.whole())) {
            throw new RmaException(
                    ErrorClass.ARG, "The whole array is " + whole + ", but needs the bounds " + tiling.whole());
        }
        if (whole.elementType() != field.elementType()) {
            throw new RmaException(ErrorClass.TYPE, "The whole array is " + whole + ", but the halo is for " + type);
        }
        UserSegments.check("whole array", whole.memory(), true);
        if (cellsOf(whole).asOverlappingSlice(cellsOf(field)).isPresent()) {
            throw new RmaException(ErrorClass.BUFFER, "The whole array overlaps the field");
        }
    }

    private MemorySegment cellsOf(ShapedArray array) {
        return array.memory().asSlice(0, array.shape().size() * type.bytes());
    }

    void run() {
        Shape[] tiles = new Shape[rounds.communicator().size()];
        TileWalk[] places = new TileWalk[tiles.length];
        for (int rank = 0; rank < tiles.length; rank++) {
            tiles[rank] = tiling.tile(rank);
            places[rank] = TileWalk.inMemory(tiles[rank], tiling.whole(), type.bytes(), false);
        }
        Shape own = tiles[rounds.communicator().rank()];
        TileWalk walk = TileWalk.inMemory(own, field.shape(), type.bytes(), false);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(Rounds.MAX_BYTES);
            long step = Rounds.MAX_BYTES / type.bytes();
            for (long cell = 0; cell < tiles[0].size(); cell += step) { // no tile is larger than the first
                long first = cell;
                MemorySegment piece = piece(buffer, own, first);
                rounds.locally(() -> walk.pack(field.memory(), first, piece));
                rounds.share(piece);
                rounds.locally(() -> receive(tiles, places, first, buffer));
            }
        }
        rounds.together(() -> {}); // to hear whether the root could store the last pieces
    }

    private void receive(Shape[] tiles, TileWalk[] places, long first, MemorySegment buffer) {
        for (int rank = 0; whole != null && rank < tiles.length; rank++) {
            MemorySegment piece = piece(buffer, tiles[rank], first);
            piece.copyFrom(rounds.shared(rank, piece.byteSize()));
            places[rank].unpack(piece, whole.memory(), first);
        }
    }

    /** Returns as much of the buffer as a tile's cells from {@code first} on fill. */
    private MemorySegment piece(MemorySegment buffer, Shape tile, long first) {
        return buffer.asSlice(0, Math.clamp((tile.size() - first) * type.bytes(), 0, buffer.byteSize()));
    }
}
