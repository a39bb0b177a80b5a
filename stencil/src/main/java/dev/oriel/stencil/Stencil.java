package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The formula for one cell of a grid, which Oriel turns into vector loops.
 *
 * {@snippet :
 * Stencil.Builder b = Stencil.builder();
 * Field u = b.field(), v = b.field();
 * b.set(v, u.at(-1, 0).add(u.at(1, 0)).add(u.at(0, -1)).add(u.at(0, 1)).mul(0.25));
 * Stencil relax = b.build();
 *
 * relax.apply(cells, now, next);
 * }
 *
 * <p>Every right-hand side sees the values from before the call. The results are, bit for bit, those of the same
 * arithmetic in scalar Java, on any CPU and with or without the Vector API; only the bit pattern of a NaN may differ.
 *
 * <p>Building a stencil is cheap, but it becomes fast only after it has run for a while. So build it once. The first
 * calls run plain loops, and spend part of their time warming up the vector loops. The stencil switches over when the
 * JIT compiler has compiled those. The vector loops need {@code --add-modules jdk.incubator.vector} and the C2
 * compiler. The plain loops are used in any case for:
 *
 * <ul>
 *   <li>rows of fewer than 16 cells, and formulas that span more than 2<sup>20</sup> cells along a row;
 *   <li>fields in a segment from {@code FileChannel.map}, in a read-only view of an array, or in an array of another
 *       type;
 *   <li>any new combination of row length and kind of memory, once the stencil has generated loops for 64.
 * </ul>
 *
 * <p>Several threads may apply a stencil at the same time. They share its {@link Parameter}s and {@link Total}s, so a
 * thread that needs its own builds its own stencil.
 */
public final class Stencil {
    private final Formula formula;
    private final VectorKernels kernels;
    /** A sweep that is kept between calls. Taking it atomically is cheaper than taking a lock. */
    private final AtomicReference<@Nullable Sweep> idle = new AtomicReference<>();
    /** More sweeps, if threads have made calls at the same time. Guarded by itself. */
    private final Deque<Sweep> spares = new ArrayDeque<>();

    private Stencil(Formula formula) {
        this.formula = formula;
        kernels = new VectorKernels(formula);
    }

    /** Begins a formula. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Computes the formula at each of the given cells. Once the stencil has warmed up, a call allocates nothing; for
     * more than four fields, pass an array that you keep.
     *
     * @param cells a box in the fields' own coordinates, which may be empty
     * @param fields an array for each {@link Builder#field()}, in that order. They have one shape, and are all
     *     {@code double} or all {@code float}. The same array may be passed for several fields. At most one of those
     *     may be an output, and if one is, the others may be read only at the cell itself
     * @throws RmaException before anything is written: of class {@code ARG} for the wrong number of fields or of
     *     dimensions, or a field of another shape; {@code TYPE} for a field of another type; {@code RMA_RANGE} if a
     *     cell or a neighbour that it reads lies outside the fields; {@code BUFFER} if a field's memory is closed or
     *     confined to another thread, or if an output is read-only or overlaps another field in any other way than that
     *     above. Also {@code BUFFER}, with some cells written, if another thread closes the memory during the call. An
     *     overlap between two mappings of the same bytes, such as two windows on one block, is not detected
     */
    public void apply(Shape cells, ShapedArray... fields) {
        Sweep sweep = borrow(fields.length);
        System.arraycopy(fields, 0, sweep.fields(), 0, fields.length);
        run(sweep, cells);
    }

    /** As {@link #apply(Shape, ShapedArray...)}, without allocating a varargs array. */
    public void apply(Shape cells, ShapedArray first) {
        Sweep sweep = borrow(1);
        sweep.fields()[0] = first;
        run(sweep, cells);
    }

    /** As {@link #apply(Shape, ShapedArray...)}, without allocating a varargs array. */
    public void apply(Shape cells, ShapedArray first, ShapedArray second) {
        Sweep sweep = borrow(2);
        sweep.fields()[0] = first;
        sweep.fields()[1] = second;
        run(sweep, cells);
    }

    /** As {@link #apply(Shape, ShapedArray...)}, without allocating a varargs array. */
    public void apply(Shape cells, ShapedArray first, ShapedArray second, ShapedArray third) {
        Sweep sweep = borrow(3);
        sweep.fields()[0] = first;
        sweep.fields()[1] = second;
        sweep.fields()[2] = third;
        run(sweep, cells);
    }

    /** As {@link #apply(Shape, ShapedArray...)}, without allocating a varargs array. */
    public void apply(Shape cells, ShapedArray first, ShapedArray second, ShapedArray third, ShapedArray fourth) {
        Sweep sweep = borrow(4);
        sweep.fields()[0] = first;
        sweep.fields()[1] = second;
        sweep.fields()[2] = third;
        sweep.fields()[3] = fourth;
        run(sweep, cells);
    }

    private Sweep borrow(int fields) {
        if (fields != formula.fieldCount) {
            throw new RmaException(
                    ErrorClass.ARG, "The stencil has " + formula.fieldCount + " fields, but was given " + fields);
        }
        Sweep sweep = idle.getAndSet(null);
        if (sweep == null) {
            synchronized (spares) {
                sweep = spares.poll();
            }
        }
        return sweep != null ? sweep : new Sweep(formula, kernels);
    }

    private void run(Sweep sweep, Shape cells) {
        try {
            sweep.run(cells);
        } finally {
            if (!idle.compareAndSet(null, sweep)) {
                synchronized (spares) {
                    spares.push(sweep);
                }
            }
        }
    }

    VectorKernels kernels() {
        return kernels;
    }

    /** Collects the fields of a formula, and what is computed from them. It is not thread-safe. */
    public static final class Builder {
        private final List<Expr> results = new ArrayList<>();
        private final List<Parameter> parameters = new ArrayList<>();
        private final List<Total> totals = new ArrayList<>();
        private final BitSet set = new BitSet();
        private int fields;

        private Builder() {}

        /** Declares the next of the arrays that {@link Stencil#apply} takes. */
        public Field field() {
            return new Field(this, fields++);
        }

        /** Declares a number that can be changed between calls. */
        public Parameter parameter(double initial) {
            parameters.add(new Parameter(Expr.parameter(this, parameters.size()), initial));
            return parameters.getLast();
        }

        /**
         * Makes a field an output: the stencil stores the value at each of its cells. The formula may read that field
         * only at the cell itself.
         *
         * @throws RmaException of class {@code ARG} if the field is set already, or is another builder's
         */
        public Builder set(Field field, Expr value) {
            if (field.owner != this || set.get(field.index)) {
                throw new RmaException(
                        ErrorClass.ARG,
                        "Field " + field.index + (field.owner == this ? " is set twice" : " is another builder's"));
            }
            results.add(value.into(Operation.STORE, field.index));
            set.set(field.index);
            return this;
        }

        /**
         * Makes the stencil sum a value over all cells. It adds in a {@code double} that starts at 0, cell by cell in
         * row-major order.
         */
        public Total sum(Expr value) {
            return total(value, Operation.SUM, 0);
        }

        /** Makes the stencil find the maximum of a value, with {@code Math.max} and starting from negative infinity. */
        public Total max(Expr value) {
            return total(value, Operation.MAXIMUM, Double.NEGATIVE_INFINITY);
        }

        private Total total(Expr value, Operation kind, double ofNoCells) {
            results.add(value.into(kind, totals.size()));
            totals.add(new Total(ofNoCells));
            return totals.getLast();
        }

        /**
         * Returns a stencil of what has been declared so far. Later calls on this builder do not change it.
         *
         * @throws RmaException of class {@code ARG} if there is no field or no result, the calls of {@link Field#at}
         *     differ in their number of offsets or have too few for a coordinate that is used, an output is read at
         *     another cell, or a field or parameter is another builder's; {@code SIZE} if there are more than 4,096
         *     distinct operations, operands and results
         */
        public Stencil build() {
            Stencil stencil = new Stencil(new Formula(this, fields, results, parameters, totals));
            totals.forEach(Total::markBuilt);
            return stencil;
        }
    }
}
