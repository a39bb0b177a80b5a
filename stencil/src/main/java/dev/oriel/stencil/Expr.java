package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value at each cell. Expressions are immutable, and one that is used several times is computed once.
 *
 * <p>Each operation is that of Java on the fields' type, and none is reordered or fused. For {@code float} fields,
 * constants, parameters and coordinates are first cast to {@code float}.
 */
public final class Expr {
    final Operation operation;
    final List<Expr> operands;
    /** What a leaf stands for; null for a constant, a coordinate and any operation. */
    final Stencil.@Nullable Builder owner;
    /** The number of a field, a parameter or a dimension. */
    final int index;

    final double constant;
    final List<Integer> offsets;

    private Expr(
            Operation operation,
            List<Expr> operands,
            Stencil.@Nullable Builder owner,
            int index,
            double constant,
            List<Integer> offsets) {
        this.operation = operation;
        this.operands = operands;
        this.owner = owner;
        this.index = index;
        this.constant = constant;
        this.offsets = offsets;
    }

    Expr(Operation operation, Expr... operands) {
        this(operation, List.of(operands), null, 0, 0, List.of());
    }

    static Expr load(Stencil.Builder owner, int field, List<Integer> offsets) {
        return new Expr(Operation.LOAD, List.of(), owner, field, 0, offsets);
    }

    static Expr parameter(Stencil.Builder owner, int parameter) {
        return new Expr(Operation.PARAMETER, List.of(), owner, parameter, 0, List.of());
    }

    /** Returns a store of this value into a field, or its part in a total. */
    Expr into(Operation sink, int number) {
        return new Expr(sink, List.of(this), null, number, 0, List.of());
    }

    /** Returns the same number at every cell. */
    public static Expr of(double constant) {
        return new Expr(Operation.CONSTANT, List.of(), null, 0, constant, List.of());
    }

    /**
     * Returns the cell's own index in a dimension, as the fields' shape counts it.
     *
     * @throws RmaException of class {@code ARG} unless the dimension is 0, 1 or 2
     */
    public static Expr coordinate(int dimension) {
        if (dimension < 0 || dimension >= Formula.MAX_DIMENSIONS) {
            throw new RmaException(ErrorClass.ARG, "A cell has the coordinates 0, 1 and 2, and not " + dimension);
        }
        return new Expr(Operation.COORDINATE, List.of(), null, dimension, 0, List.of());
    }

    /** Returns {@code this + other}. */
    public Expr add(Expr other) {
        return new Expr(Operation.ADD, this, other);
    }

    /** Returns {@code this + other}. */
    public Expr add(double other) {
        return add(of(other));
    }

    /** Returns {@code this - other}. */
    public Expr sub(Expr other) {
        return new Expr(Operation.SUB, this, other);
    }

    /** Returns {@code this - other}. */
    public Expr sub(double other) {
        return sub(of(other));
    }

    /** Returns {@code this * other}. */
    public Expr mul(Expr other) {
        return new Expr(Operation.MUL, this, other);
    }

    /** Returns {@code this * other}. */
    public Expr mul(double other) {
        return mul(of(other));
    }

    /** Returns {@code this / other}. */
    public Expr div(Expr other) {
        return new Expr(Operation.DIV, this, other);
    }

    /** Returns {@code this / other}. */
    public Expr div(double other) {
        return div(of(other));
    }

    /** Returns {@code Math.min(this, other)}. */
    public Expr min(Expr other) {
        return new Expr(Operation.MIN, this, other);
    }

    /** Returns {@code Math.min(this, other)}. */
    public Expr min(double other) {
        return min(of(other));
    }

    /** Returns {@code Math.max(this, other)}. */
    public Expr max(Expr other) {
        return new Expr(Operation.MAX, this, other);
    }

    /** Returns {@code Math.max(this, other)}. */
    public Expr max(double other) {
        return max(of(other));
    }

    /** Returns {@code Math.abs(this)}. */
    public Expr abs() {
        return new Expr(Operation.ABS, this);
    }

    /** Returns {@code Math.sqrt(this)}. */
    public Expr sqrt() {
        return new Expr(Operation.SQRT, this);
    }

    /** Returns {@code Math.fma(this, factor, addend)}: the product and the sum, rounded once. */
    public Expr fma(Expr factor, Expr addend) {
        return new Expr(Operation.FMA, this, factor, addend);
    }

    /** Returns {@code Math.fma(this, factor, addend)}: the product and the sum, rounded once. */
    public Expr fma(double factor, Expr addend) {
        return fma(of(factor), addend);
    }

    /** Returns a mask of the cells where {@code this == other}. */
    public Mask eq(Expr other) {
        return new Mask(Operation.CHOOSE_EQ, this, other);
    }

    /** Returns a mask of the cells where {@code this == other}. */
    public Mask eq(double other) {
        return eq(of(other));
    }

    /** Returns a mask of the cells where {@code this < other}. */
    public Mask lt(Expr other) {
        return new Mask(Operation.CHOOSE_LT, this, other);
    }

    /** Returns a mask of the cells where {@code this < other}. */
    public Mask lt(double other) {
        return lt(of(other));
    }

    /** Returns a mask of the cells where {@code this <= other}. */
    public Mask le(Expr other) {
        return new Mask(Operation.CHOOSE_LE, this, other);
    }

    /** Returns a mask of the cells where {@code this <= other}. */
    public Mask le(double other) {
        return le(of(other));
    }
}
