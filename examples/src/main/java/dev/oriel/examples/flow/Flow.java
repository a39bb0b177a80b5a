package dev.oriel.examples.flow;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Halo;
import dev.oriel.stencil.Expr;
import dev.oriel.stencil.Field;
import dev.oriel.stencil.Mask;
import dev.oriel.stencil.Stencil;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A D2Q9 lattice-Boltzmann solver. Each of nine fields holds the fluid that moves in one direction. */
final class Flow {
    static final int[] X = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    static final int[] Y = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    private static final int[] OPPOSITE = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    private static final double RELAXATION = 1.8;
    private static final double PUSH = 2e-6;

    private final Halo halo;
    private final Shape tile;
    private final Stencil step = streamAndCollide();
    private final ShapedArray[][] fluid = new ShapedArray[2][];
    /** For even and for odd steps: the fluid to read, the fluid to write, and the obstacle. */
    private final ShapedArray[][] arguments = new ShapedArray[2][];

    private int turn;

    /** Starts an even flow along the rows. {@code obstacle} marks the solid cells of a field with 1. */
    Flow(Halo halo, Shape tile, double speed, UnaryOperator<ShapedArray> obstacle) {
        this.halo = halo;
        this.tile = tile;
        Arrays.setAll(fluid, _ -> Stream.generate(halo::newField).limit(9).toArray(ShapedArray[]::new));
        ShapedArray[] solid = {obstacle.apply(halo.newField())};
        Arrays.setAll(
                arguments,
                t -> Stream.of(fluid[t], fluid[1 - t], solid)
                        .flatMap(Stream::of)
                        .toArray(ShapedArray[]::new));
        Stencil.Builder b = Stencil.builder();
        for (int q = 0; q < 9; q++) {
            b.set(b.field(), equilibrium(q, Expr.of(1), Expr.of(speed), Expr.of(0)));
        }
        b.build().apply(tile, fluid());
    }

    /** Returns the nine fields as they are now. */
    ShapedArray[] fluid() {
        return fluid[turn];
    }

    void step() {
        halo.exchange(fluid());
        step.apply(tile, arguments[turn]);
        turn = 1 - turn;
    }

    private static Stencil streamAndCollide() {
        Stencil.Builder b = Stencil.builder();
        Expr[] f = new Expr[9];
        Arrays.setAll(f, q -> b.field().at(-Y[q], -X[q]));
        Field[] next = Stream.generate(b::field).limit(9).toArray(Field[]::new);
        Mask solid = b.field().at(0, 0).eq(1);
        Expr density = density(f);
        Expr ux = momentum(f, X).div(density).add(PUSH);
        Expr uy = momentum(f, Y).div(density);
        for (int q = 0; q < 9; q++) {
            Expr relaxed = f[q].add(equilibrium(q, density, ux, uy).sub(f[q]).mul(RELAXATION));
            b.set(next[q], solid.choose(f[OPPOSITE[q]], relaxed));
        }
        return b.build();
    }

    private static Expr equilibrium(int q, Expr density, Expr ux, Expr uy) {
        Expr along = ux.mul(3.0 * X[q]).add(uy.mul(3.0 * Y[q]));
        Expr base = Expr.of(1).sub(ux.mul(ux).add(uy.mul(uy)).mul(1.5));
        double weight = q == 0 ? 4 / 9.0 : q < 5 ? 1 / 9.0 : 1 / 36.0;
        return density.mul(weight).mul(base.add(along).add(along.mul(along).mul(0.5)));
    }

    static Expr density(Expr[] f) {
        return Arrays.stream(f).reduce(Expr::add).orElseThrow();
    }

    static Expr momentum(Expr[] f, int[] direction) {
        Expr sum = Expr.of(0);
        for (int q = 0; q < 9; q++) {
            sum = direction[q] == 0 ? sum : direction[q] > 0 ? sum.add(f[q]) : sum.sub(f[q]);
        }
        return sum;
    }
}
