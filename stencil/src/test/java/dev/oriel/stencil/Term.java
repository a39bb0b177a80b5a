package dev.oriel.stencil;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;

/** An expression together with the scalar Java that it must equal. */
record Term(Expr expr, Scalar scalar) {
    /** Computes one cell, from the fields as they were before the call. */
    interface Scalar {
        double at(long[] cell);
    }

    /**
     * Returns a random operation on some of the terms. One operation on floats gives the same if it is done in double
     * and then rounded, except for a fused one.
     */
    static Term combine(List<Term> terms, RandomGenerator random, boolean floats) {
        Term a = terms.getLast();
        Term b = terms.get(random.nextInt(terms.size()));
        Term c = terms.get(random.nextInt(terms.size()));
        Term d = terms.get(random.nextInt(terms.size()));
        Term exact = switch (random.nextInt(14)) {
            case 0, 1 -> a.with(b, a.expr.add(b.expr), Double::sum);
            case 2, 3 -> b.with(a, b.expr.sub(a.expr), (x, y) -> x - y);
            case 4 -> a.with(b, a.expr.mul(b.expr), (x, y) -> x * y);
            case 5 -> a.with(b, a.expr.div(b.expr), (x, y) -> x / y);
            case 6 -> a.with(b, a.expr.min(b.expr), Math::min);
            case 7 -> a.with(b, a.expr.max(b.expr), Math::max);
            case 8 -> a.then(a.expr.abs(), Math::abs);
            case 9 -> a.then(a.expr.abs().sqrt(), x -> Math.sqrt(Math.abs(x)));
            case 10 ->
                new Term(
                        a.expr.fma(b.expr, c.expr),
                        cell -> floats
                                ? Math.fma((float) a.at(cell), (float) b.at(cell), (float) c.at(cell))
                                : Math.fma(a.at(cell), b.at(cell), c.at(cell)));
            case 11 ->
                new Term(b.expr.eq(c.expr).choose(d.expr, a.expr), cell -> (b.at(cell) == c.at(cell) ? d : a).at(cell));
            case 12 ->
                new Term(a.expr.lt(b.expr).choose(c.expr, d.expr), cell -> (a.at(cell) < b.at(cell) ? c : d).at(cell));
            default ->
                new Term(b.expr.le(c.expr).choose(a.expr, d.expr), cell -> (b.at(cell) <= c.at(cell) ? a : d).at(cell));
        };
        return exact.then(exact.expr, x -> floats ? (float) x : x).remembered();
    }

    double at(long[] cell) {
        return scalar.at(cell);
    }

    private Term with(Term other, Expr result, DoubleBinaryOperator operation) {
        return new Term(result, cell -> operation.applyAsDouble(at(cell), other.at(cell)));
    }

    private Term then(Expr result, DoubleUnaryOperator operation) {
        return new Term(result, cell -> operation.applyAsDouble(at(cell)));
    }

    /** Terms share their operands, so computing each anew would take exponential time. */
    private Term remembered() {
        long[][] lastCell = {null};
        double[] value = {0};
        return new Term(expr, cell -> {
            if (cell != lastCell[0]) {
                value[0] = at(cell);
                lastCell[0] = cell;
            }
            return value[0];
        });
    }
}
