package dev.oriel.examples.heat;

import dev.oriel.stencil.Expr;
import dev.oriel.stencil.Field;
import dev.oriel.stencil.Stencil;

/** One explicit time step of the heat equation, written twice. Both forms give the same bits. */
final class TimeStep {
    private static final double FLOW = 0.04;
    private static final double KEPT = 1 - 4 * FLOW;

    private TimeStep() {}

    /** Returns the stencil that computes its second field from its first. */
    static Stencil stencil() {
        Stencil.Builder b = Stencil.builder();
        Field now = b.field();
        Field next = b.field();
        Expr around = now.at(-1, 0).add(now.at(1, 0)).add(now.at(0, -1)).add(now.at(0, 1));
        return b.set(next, around.mul(FLOW).add(now.at(0, 0).mul(KEPT))).build();
    }

    /** Computes the cells from {@code start} up to {@code end} in plain Java, to check the stencil against. */
    static void byHand(double[] now, double[] next, int start, int end, int rowLength) {
        for (int c = start; c < end; c++) {
            double around = now[c - rowLength] + now[c + rowLength] + now[c - 1] + now[c + 1];
            next[c] = around * FLOW + now[c] * KEPT;
        }
    }
}
