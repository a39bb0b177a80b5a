package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Window;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.examples.UsageException;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.launch.Launcher;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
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
    private final Path image;

    public HeatDiffusion(Options options) {
        plate = Plate.from(options);
        sync = options.choice("--sync", Sync.LIBRARY, "How halos are exchanged");
        image = Path.of(Objects.requireNonNullElse(
                options.text("--image", "FILE", "Where the PNG goes (default: heat.png)"), "heat.png"));
    }

    @Override
    public int launch(Launcher launcher, int ranks) throws Exception {
        if (ranks > 0 && !plate.hasTilesFor(ranks)) {
            throw new UsageException(
                    "A --grid of " + plate.rows() + "x" + plate.columns() + " cannot be cut into " + ranks + " tiles");
        }
        Path file = image.toAbsolutePath();
        Path folder = file.getParent();
        boolean canCreate = folder != null && Files.isDirectory(folder) && Files.isWritable(folder);
        if (Files.exists(file) ? Files.isDirectory(file) || !Files.isWritable(file) : !canCreate) {
            throw new UsageException("The image cannot be written to '" + file + "'; name another file with --image");
        }
        return Example.super.launch(launcher, ranks);
    }

    @Override
    public void run() throws IOException {
        try (Communicator world = Communicator.world();
                Halo halo = Halo.create(world, Grid.of(plate.rows(), plate.columns()), JAVA_DOUBLE);
                Arena arena = Arena.ofConfined()) {
            if (sync == Sync.LIBRARY) {
                ShapedArray[] fields = {
                    ShapedArray.allocate(arena, JAVA_DOUBLE, halo.fieldShape()),
                    ShapedArray.allocate(arena, JAVA_DOUBLE, halo.fieldShape())
                };
                solve(world, halo.tile(world.rank()), fields, field -> halo.exchange(fields[field]));
            } else {
                try (RawExchange raw = new RawExchange(world, halo::tile, sync)) {
                    solve(world, halo.tile(world.rank()), raw.fields(), raw::exchange);
                }
            }
        }
    }

    /** Steps back and forth between two fields. */
    private void solve(Communicator world, Shape tile, ShapedArray[] fields, IntConsumer exchange) throws IOException {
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
            Stencil.step(fields[step % 2], fields[1 - step % 2], tile);
        });
        checkAndDraw(world, tile, fields[plate.steps() % 2]);
    }

    private void checkAndDraw(Communicator world, Shape tile, ShapedArray field) throws IOException {
        Shape whole = Shape.of(plate.rows(), plate.columns());
        try (Window window = Window.allocate(world, world.rank() == 0 ? whole.size() * Double.BYTES : 0, Double.BYTES);
                Arena arena = Arena.ofConfined()) {
            window.fence();
            BoxPut.of(tile, field.shape(), 0, whole).put(window, field.memory(), 0);
            window.fence();
            if (world.rank() == 0) {
                ShapedArray result = ShapedArray.of(window.local(), JAVA_DOUBLE, whole);
                Plate.check(result, whole, plate.solveAlone(arena));
                plate.reportMatch();
                HeatMap.write(result, image);
                IO.println("Wrote " + image.toAbsolutePath());
            }
        }
    }
}
