package dev.oriel.examples.flow;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Op;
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
import dev.oriel.stencil.Expr;
import dev.oriel.stencil.Stencil;
import dev.oriel.stencil.Total;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Flow} past a slanted plate, checks that no fluid is lost, and draws its speed. */
public final class FlowRoundPlate implements Example {
    private static final int ASPECT = 3;
    private static final double SPEED = 0.1;
    private static final double MASS_TOLERANCE = 1e-9;

    private final int rows;
    private final int steps;
    private final Picture picture;
    private final @Nullable Path saved;

    public FlowRoundPlate(Options options) {
        rows = options.integer("--rows", 128, 16, 4096, "Rows of cells; there are three times as many columns");
        steps = options.integer("--steps", 6000, 1, 10_000_000, "Time steps to take");
        picture = Picture.from(options, "flow.png");
        String folder =
                options.text("--checkpoints", "DIR", "Go on from the last state saved there, and save the next");
        saved = folder == null ? null : Path.of(folder);
    }

    @Override
    public int launch(Launcher launcher, int ranks) throws Exception {
        picture.checkWritable();
        if (ranks > rows) {
            throw new UsageException("There are " + rows + " --rows, but each of " + ranks + " ranks needs one");
        } else if (saved != null && Files.exists(saved) && !Files.isDirectory(saved)) {
            throw new UsageException("--checkpoints is '" + saved + "', which is not a folder");
        }
        return Example.super.launch(launcher, ranks);
    }

    @Override
    public void run() throws IOException {
        Grid grid = Grid.of(rows, (long) ASPECT * rows).withPeriodic(true, true).withCorners(true);
        try (Communicator world = Communicator.world();
                Halo halo = Halo.create(world, grid.withRanks(world.size(), 1), JAVA_DOUBLE)) {
            boolean reports = world.rank() == 0;
            Shape tile = halo.tile(world.rank());
            Flow flow = new Flow(halo, tile, SPEED, field -> markPlate(tile, field));
            Checkpoints checkpoints = saved == null ? null : new Checkpoints(saved, halo, flow);
            int done = checkpoints == null ? 0 : checkpoints.restore();
            if (reports) {
                System.out.printf(
                        "Flow round a plate: %d x %d cells, from step %,d to %,d; ranks: %d%n",
                        rows, ASPECT * rows, done, done + steps, world.size());
            }
            Progress.run(steps, reports, _ -> flow.step());
            checkAndDraw(world, halo, flow);
            Path state = checkpoints == null ? null : checkpoints.save(done + steps);
            if (reports && state != null) {
                IO.println("Saved " + state.toAbsolutePath());
            }
        }
    }

    /** The plate is a flat ellipse. Its slant makes it shed vortices soon. */
    private ShapedArray markPlate(Shape tile, ShapedArray field) {
        Expr y = Expr.coordinate(0).div(rows).sub(0.5);
        Expr x = Expr.coordinate(1).div(rows).sub(0.5);
        Expr along = x.add(y).div(0.16);
        Expr across = x.sub(y).div(0.05);
        Expr solid = along.mul(along).add(across.mul(across)).lt(1).choose(Expr.of(1), Expr.of(0));
        Stencil.Builder b = Stencil.builder();
        b.set(b.field(), solid).build().apply(tile, field);
        return field;
    }

    private void checkAndDraw(Communicator world, Halo halo, Flow flow) throws IOException {
        Stencil.Builder b = Stencil.builder();
        Expr[] f =
                Stream.generate(() -> b.field().at(0, 0)).limit(Flow.X.length).toArray(Expr[]::new);
        Total mass = b.sum(Flow.density(f));
        Expr x = Flow.momentum(f, Flow.X);
        Expr y = Flow.momentum(f, Flow.Y);
        b.set(b.field(), x.mul(x).add(y.mul(y)).sqrt().div(Flow.density(f)));
        ShapedArray speed = halo.newField();
        ShapedArray[] fields = Arrays.copyOf(flow.fluid(), f.length + 1);
        fields[f.length] = speed;
        b.build().apply(halo.tile(world.rank()), fields);

        Shape whole = Shape.of(rows, (long) ASPECT * rows);
        double drift = checkedDrift(world.allReduceDouble(mass.get(), Op.SUM), whole.size());
        ShapedArray speeds = world.rank() == 0 ? ShapedArray.allocate(Arena.ofAuto(), JAVA_DOUBLE, whole) : null;
        halo.gather(0, speed, speeds);
        if (speeds != null) {
            System.out.printf("The mass is conserved: it has changed by %.1e of itself%n", drift);
            picture.draw(speeds);
        }
    }

    /** Every cell starts with a mass of 1, and the grid wraps round. So a cell that an exchange misses shows here. */
    static double checkedDrift(double mass, long cells) {
        double drift = Math.abs(mass / cells - 1);
        if (Double.isNaN(drift) || drift > MASS_TOLERANCE) {
            throw new IllegalStateException("The mass is " + mass + ", but was " + cells + " at the start");
        }
        return drift;
    }
}
