package dev.oriel.stencil;

import java.util.stream.Stream;

/** A small formula and a large one. */
final class Formulas {
    static final int LATTICE_FIELDS = 19;

    private static final int[] X = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    private static final int[] Y = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    private static final int[] OPPOSITE = {0, 3, 4, 1, 2, 7, 8, 5, 6};

    private Formulas() {}

    static Stencil fivePoint() {
        Stencil.Builder b = Stencil.builder();
        Field u = b.field();
        return b.set(
                        b.field(),
                        u.at(-1, 0)
                                .add(u.at(1, 0))
                                .add(u.at(0, -1))
                                .add(u.at(0, 1))
                                .mul(0.25))
                .build();
    }

    /** A D2Q9 lattice-Boltzmann step: nine fields in, nine out, and the obstacles. */
    static Stencil lattice() {
        Stencil.Builder b = Stencil.builder();
        Field[] fields = Stream.generate(b::field).limit(LATTICE_FIELDS).toArray(Field[]::new);
        Expr omega = b.parameter(1.2).expr();
        Expr[] f = new Expr[X.length];
        Expr density = Expr.of(0);
        for (int q = 0; q < f.length; q++) {
            f[q] = fields[q].at(-Y[q], -X[q]);
            density = density.add(f[q]);
        }
        Expr ux = f[1].add(f[5]).add(f[8]).sub(f[3]).sub(f[6]).sub(f[7]).div(density);
        Expr uy = f[2].add(f[5]).add(f[6]).sub(f[4]).sub(f[7]).sub(f[8]).div(density);
        Expr base = Expr.of(1).sub(ux.mul(ux).add(uy.mul(uy)).mul(1.5));
        Mask solid = fields[LATTICE_FIELDS - 1].at(0, 0).eq(1);
        for (int q = 0; q < f.length; q++) {
            Expr along = ux.mul(3.0 * X[q]).add(uy.mul(3.0 * Y[q]));
            double weight = q == 0 ? 4 / 9.0 : q < 5 ? 1 / 9.0 : 1 / 36.0;
            Expr equilibrium =
                    density.mul(weight).mul(base.add(along).add(along.mul(along).mul(0.5)));
            b.set(
                    fields[f.length + q],
                    solid.choose(f[OPPOSITE[q]], f[q].add(equilibrium.sub(f[q]).mul(omega))));
        }
        return b.build();
    }
}
