package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.examples.heat.HeatDiffusion.Sync;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The exchange as an MPI program does it: both fields lie in a window, and each rank puts its edges into its
 * neighbours' halos. One synchronisation a step is enough, because a neighbour that lags still reads the other field.
 */
final class RawExchange implements AutoCloseable {
    private final Sync sync;
    private final Window window;
    private final ShapedArray[] fields;
    private final long secondFieldDisp;
    private final BoxPut[] edges;
    private final Group neighbours;

    RawExchange(Communicator world, IntFunction<Shape> tiles, Sync sync) {
        this.sync = sync;
        Shape tile = tiles.apply(world.rank());
        Shape shape = Plate.withHalo(tile);
        secondFieldDisp = Plate.withHalo(tiles.apply(0)).size(); // no tile is larger
        window = Window.allocate(world, 2 * secondFieldDisp * Double.BYTES, Double.BYTES);
        fields = new ShapedArray[] {
            ShapedArray.of(window.local(), JAVA_DOUBLE, shape),
            ShapedArray.of(window.local().asSlice(secondFieldDisp * Double.BYTES), JAVA_DOUBLE, shape)
        };
        List<BoxPut> found = new ArrayList<>();
        for (int rank = 0; rank < world.size(); rank++) {
            Shape theirs = tiles.apply(rank);
            Shape edge = overlap(tile, Plate.withHalo(theirs));
            boolean inLine = theirs.lower(0) == tile.lower(0) || theirs.lower(1) == tile.lower(1);
            if (rank != world.rank() && inLine && edge.size() > 0) {
                found.add(BoxPut.of(edge, shape, rank, Plate.withHalo(theirs)));
            }
        }
        edges = found.toArray(new BoxPut[0]);
        neighbours = Group.of(found.stream().mapToInt(BoxPut::target).toArray());
        if (sync == Sync.FENCE) {
            window.fence();
        }
    }

    private static Shape overlap(Shape a, Shape b) {
        long[] lower = new long[2];
        long[] upper = new long[2];
        for (int d = 0; d < 2; d++) {
            lower[d] = Math.max(a.lower(d), b.lower(d));
            upper[d] = Math.max(Math.min(a.upper(d), b.upper(d)), lower[d] - 1);
        }
        return Shape.between(lower, upper);
    }

    ShapedArray[] fields() {
        return fields.clone();
    }

    void exchange(int field) {
        if (sync == Sync.FENCE) {
            putEdges(field);
            window.fence();
        } else if (sync == Sync.PSCW) {
            window.post(neighbours);
            window.start(neighbours);
            putEdges(field);
            window.complete();
            window.await();
        } else {
            for (BoxPut edge : edges) {
                window.lock(edge.target(), LockType.SHARED); // the edges of one halo do not overlap
                edge.put(window, fields[field].memory(), field * secondFieldDisp);
                window.unlock(edge.target());
            }
            window.communicator().barrier(); // a lock does not tell the target that the data has come
            window.sync();
        }
    }

    private void putEdges(int field) {
        for (BoxPut edge : edges) {
            edge.put(window, fields[field].memory(), field * secondFieldDisp);
        }
    }

    @Override
    public void close() {
        window.close();
    }
}
