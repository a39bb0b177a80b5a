package dev.oriel.bench.workloads;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.jmh.Workload;
import dev.oriel.stencil.Expr;
import dev.oriel.stencil.Field;
import dev.oriel.stencil.Mask;
import dev.oriel.stencil.Stencil;
import java.util.Arrays;
import java.util.stream.Stream;

/** Time steps, each an exchange and a stencil, on two tiles that lie on a ring. {@code solvers.c} has the same. */
public final class Solvers {
    public static final int COLD_SIDE = 256;
    public static final int COLD_STEPS = 10_000;

    private static final int[] X = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    private static final int[] Y = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    private static final int[] OPPOSITE = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    private static final double INFLOW = 0.05;
    private static final double RELAXATION = 1.2;
    private static final int OBSTACLE_SPACING = 16;

    private Solvers() {}

    /** Replaces each cell of a square or a cube by the mean of its four or six neighbours. */
    public static Workload jacobi(Rig rig, int side, boolean cube) {
        Stencil.Builder b = Stencil.builder();
        Field u = b.field();
        Expr mean = cube
                ? u.at(-1, 0, 0)
                        .add(u.at(1, 0, 0))
                        .add(u.at(0, -1, 0))
                        .add(u.at(0, 1, 0))
                        .add(u.at(0, 0, -1))
                        .add(u.at(0, 0, 1))
                        .mul(1 / 6.0)
                : u.at(-1, 0).add(u.at(1, 0)).add(u.at(0, -1)).add(u.at(0, 1)).mul(0.25);
        Stencil relax = b.set(b.field(), mean).build();
        Halo halo = ring(rig, side, cube);
        Shape tile = halo.tile(rig.comm().rank());
        ShapedArray[] fields = {filled(halo, 1), filled(halo, 1)};
        return steps -> {
            for (int i = 0; i < steps; i++) {
                ShapedArray now = fields[0];
                halo.exchange(now);
                relax.apply(tile, now, fields[1]);
                fields[0] = fields[1];
                fields[1] = now;
            }
        };
    }

    /** A D2Q9 lattice-Boltzmann flow through an array of small blocks. */
    public static Workload lattice(Rig rig, int side) {
        Halo halo = ring(rig, side, false);
        Shape tile = halo.tile(rig.comm().rank());
        ShapedArray[] solid = {halo.newField()};
        for (long i = tile.lower(0); i <= tile.upper(0); i++) {
            for (long j = 0; j < side; j++) {
                solid[0].setDouble(i, j, i % OBSTACLE_SPACING < 2 && j % OBSTACLE_SPACING < 2 ? 1 : 0);
            }
        }
        ShapedArray[][] fluid = new ShapedArray[2][X.length];
        for (ShapedArray[] fields : fluid) {
            Arrays.setAll(fields, q -> filled(halo, weight(q) * (1 + 3 * X[q] * INFLOW)));
        }
        ShapedArray[][] arguments = new ShapedArray[2][];
        Arrays.setAll(
                arguments,
                t -> Stream.of(fluid[t], fluid[1 - t], solid)
                        .flatMap(Stream::of)
                        .toArray(ShapedArray[]::new));
        Stencil step = streamAndCollide();
        int[] turn = {0};
        return steps -> {
            for (int i = 0; i < steps; i++, turn[0] ^= 1) {
                halo.exchange(fluid[turn[0]]);
                step.apply(tile, arguments[turn[0]]);
            }
        };
    }

    private static Stencil streamAndCollide() {
        Stencil.Builder b = Stencil.builder();
        Expr[] f = new Expr[X.length];
        Arrays.setAll(f, q -> b.field().at(-Y[q], -X[q]));
        Field[] next = Stream.generate(b::field).limit(f.length).toArray(Field[]::new);
        Mask solid = b.field().at(0, 0).eq(1);
        Expr density = Arrays.stream(f).reduce(Expr::add).orElseThrow();
        Expr ux = f[1].add(f[5]).add(f[8]).sub(f[3]).sub(f[6]).sub(f[7]).div(density);
        Expr uy = f[2].add(f[5]).add(f[6]).sub(f[4]).sub(f[7]).sub(f[8]).div(density);
        Expr base = Expr.of(1).sub(ux.mul(ux).add(uy.mul(uy)).mul(1.5));
        for (int q = 0; q < f.length; q++) {
            Expr along = ux.mul(3.0 * X[q]).add(uy.mul(3.0 * Y[q]));
            Expr equilibrium = density.mul(weight(q))
                    .mul(base.add(along).add(along.mul(along).mul(0.5)));
            b.set(
                    next[q],
                    solid.choose(f[OPPOSITE[q]], f[q].add(equilibrium.sub(f[q]).mul(RELAXATION))));
        }
        return b.build();
    }

    private static double weight(int q) {
        return q == 0 ? 4 / 9.0 : q < 5 ? 1 / 9.0 : 1 / 36.0;
    }

    private static Halo ring(Rig rig, int side, boolean cube) {
        Grid grid = cube
                ? Grid.of(2L * side, side, side).withRanks(2, 1, 1).withPeriodic(true, false, false)
                : Grid.of(2L * side, side).withRanks(2, 1).withPeriodic(true, false);
        Halo halo = Halo.create(rig.comm(), grid, JAVA_DOUBLE);
        rig.onClose(halo::close);
        return halo;
    }

    /** The cells beyond the open edges keep this value, as the boundary condition. */
    private static ShapedArray filled(Halo halo, double value) {
        ShapedArray field = halo.newField();
        for (long cell = 0; cell < field.shape().size(); cell++) {
            field.memory().setAtIndex(JAVA_DOUBLE, cell, value);
        }
        return field;
    }
}
