package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.stencil.Stencil;
import java.lang.foreign.MemorySegment;

/**
 * One host's rows of the plate, as a strip for each rank. The fields lie in a shared window, where the leader reaches
 * all of them. {@link Halo} leaves the rows above and below the slab alone, so MPI can fill them.
 */
final class Slab implements AutoCloseable {
    private final Plate plate;
    private final Halo halo;
    private final Window window;
    private final int rank;
    private final Stencil timeStep = TimeStep.stencil();

    // By rank, with the plate's row numbers.
    private final Shape[] tiles;
    private final ShapedArray[][] fields;
    /** This rank's fields again, with the halo's row numbers, which start at 0 in each slab. */
    private final ShapedArray[] exchanged = new ShapedArray[2];

    Slab(Communicator host, Plate plate, long firstRow, long endRow) {
        this.plate = plate;
        rank = host.rank();
        halo = Halo.create(host, Grid.of(endRow - firstRow, plate.columns()).withRanks(host.size(), 1), JAVA_DOUBLE);
        window = Window.allocateShared(host, 2 * halo.fieldShape().size() * Double.BYTES, Double.BYTES);
        tiles = new Shape[host.size()];
        fields = new ShapedArray[host.size()][2];
        for (int owner = 0; owner < host.size(); owner++) {
            Shape strip = halo.tile(owner);
            tiles[owner] = Shape.between(
                    new long[] {firstRow + strip.lower(0), 0}, new long[] {firstRow + strip.upper(0), strip.upper(1)});
            Shape shape = Plate.withHalo(tiles[owner]);
            for (int field = 0; field < 2; field++) {
                MemorySegment memory = window.sharedQuery(owner).asSlice(field * shape.size() * Double.BYTES);
                fields[owner][field] = ShapedArray.of(memory, JAVA_DOUBLE, shape);
            }
        }
        for (int field = 0; field < 2; field++) {
            exchanged[field] = ShapedArray.of(fields[rank][field].memory(), JAVA_DOUBLE, halo.fieldShape());
        }
        plate.heat(fields[rank][0], tiles[rank]);
    }

    /** Returns the window memory of the slab's first or last row, or of the halo row beyond either. */
    MemorySegment row(int field, long row) {
        ShapedArray array = fields[row <= tiles[0].lower(0) ? 0 : tiles.length - 1][field];
        return array.memory()
                .asSlice(array.shape().offset(row, 0) * Double.BYTES, (long) plate.columns() * Double.BYTES);
    }

    void beginExchange(int field) {
        halo.begin(exchanged[field]);
    }

    void finishExchangeAndStep(int field) {
        halo.finish();
        timeStep.apply(tiles[rank], fields[rank][field], fields[rank][1 - field]);
    }

    /** Compares every rank's strip, in place, with a one-process run. */
    void check() {
        ShapedArray expected = plate.solveAlone();
        for (int owner = 0; owner < tiles.length; owner++) {
            Plate.check(fields[owner][plate.steps() % 2], tiles[owner], expected);
        }
    }

    @Override
    public void close() {
        window.close();
        halo.close();
    }
}
