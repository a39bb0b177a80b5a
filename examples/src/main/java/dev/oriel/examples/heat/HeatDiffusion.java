package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.examples.Picture;
import dev.oriel.examples.Progress;
import dev.oriel.examples.UsageException;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.launch.Launcher;
import dev.oriel.stencil.Stencil;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Locale;
import java.util.function.IntConsumer;

/** Solves the heat equation on a plate that is cut into one tile for each rank, checks the result and draws it. */
public final class HeatDiffusion implements Example {
    /** How the halos are filled: by {@link Halo}, or by puts under one of MPI's kinds of epoch. */
    enum Sync {
        LIBRARY,
        FENCE,
        PSCW,
        LOCK
    }

    private final Plate plate;
    private final Sync sync;
    private final Picture picture;

    public HeatDiffusion(Options options) {
        plate = Plate.from(options);
        sync = options.choice("--sync", Sync.LIBRARY, "How halos are exchanged");
        picture = Picture.from(options, "heat.png");
    }

    @Override
    public int launch(Launcher launcher, int ranks) throws Exception {
        if (ranks > 0 && !plate.hasTilesFor(ranks)) {
            throw new UsageException(
                    "A --grid of " + plate.rows() + "x" + plate.columns() + " cannot be cut into " + ranks + " tiles");
        }
        picture.checkWritable();
        return Example.super.launch(launcher, ranks);
    }

    @Override
    public void run() throws IOException {
        try (Communicator world = Communicator.world();
                Halo halo = Halo.create(world, Grid.of(plate.rows(), plate.columns()), JAVA_DOUBLE)) {
            if (sync == Sync.LIBRARY) {
                ShapedArray[] fields = {halo.newField(), halo.newField()};
                solve(world, halo, fields, field -> halo.exchange(fields[field]));
            } else {
                try (RawExchange raw = new RawExchange(world, halo::tile, sync)) {
                    solve(world, halo, raw.fields(), raw::exchange);
                }
            }
        }
    }

    /** Steps back and forth between two fields. */
    private void solve(Communicator world, Halo halo, ShapedArray[] fields, IntConsumer exchange) throws IOException {
        Shape tile = halo.tile(world.rank());
        Stencil timeStep = TimeStep.stencil();
        if (world.rank() == 0) {
            System.out.printf(
                    "Heat diffusion: %d x %d cells, %,d steps; ranks: %d, with tiles of up to %d x %d; sync: %s%n",
                    plate.rows(),
                    plate.columns(),
                    plate.steps(),
                    world.size(),
                    tile.extent(0),
                    tile.extent(1),
                    sync.name().toLowerCase(Locale.ROOT));
        }
        plate.heat(fields[0], tile);
        world.barrier();
        Progress.run(plate.steps(), world.rank() == 0, step -> {
            exchange.accept(step % 2);
            timeStep.apply(tile, fields[step % 2], fields[1 - step % 2]);
        });
        checkAndDraw(world, halo, fields[plate.steps() % 2]);
    }

    private void checkAndDraw(Communicator world, Halo halo, ShapedArray field) throws IOException {
        Shape whole = Shape.of(plate.rows(), plate.columns());
        ShapedArray result = world.rank() == 0 ? ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, whole) : null;
        halo.gather(0, field, result);
        if (result != null) {
            Plate.check(result, whole, plate.solveAlone());
            plate.reportMatch();
            picture.draw(result);
        }
    }
}
