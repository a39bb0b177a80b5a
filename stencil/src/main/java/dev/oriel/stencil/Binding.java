package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.lang.foreign.MemorySegment;

/**
 * The fields and the cells of one call, checked against the formula and put in terms of three dimensions: planes of
 * rows of columns. A cell's <i>offset</i> is the number of elements before it in a field.
 */
final class Binding {
    private final Formula formula;

    final ShapedArray[] fields;
    final double[] parameters;
    final double[] totals;

    boolean floats;
    /** Whether a cell that is set is also read, so that it must not be computed twice. */
    boolean inPlace;

    /** The cells' first coordinates, and their number, in each of the three dimensions. */
    final long[] lower = new long[Formula.MAX_DIMENSIONS];

    final long[] extent = new long[Formula.MAX_DIMENSIONS];
    /** How many of the three dimensions the fields lack. */
    int lacking;

    long planePitch;
    long rowPitch;
    private long firstOffset;
    private long fieldBytes;

    Binding(Formula formula) {
        this.formula = formula;
        fields = new ShapedArray[formula.fieldCount];
        parameters = new double[formula.parameters.length];
        totals = new double[formula.totals.length];
    }

    /** Checks all that a call depends on. The caller has filled in {@link #fields}. */
    void bind(Shape cells) {
        Shape shape = fields[0].shape();
        floats = fields[0].elementType() == float.class;
        fieldBytes = shape.size() * (floats ? Float.BYTES : Double.BYTES);
        for (int field = 0; field < fields.length; field++) {
            checkField(field, shape);
        }
        inPlace = false;
        for (int field = 0; field < fields.length; field++) {
            if (formula.isSet[field]) {
                checkOverlaps(field);
            }
        }
        locate(cells, shape);
        for (int i = 0; i < parameters.length; i++) {
            parameters[i] = rounded(formula.parameters[i].get());
        }
        for (int i = 0; i < totals.length; i++) {
            totals[i] = formula.totals[i].ofNoCells();
        }
    }

    /** Returns a number as the fields' type holds it. */
    double rounded(double value) {
        return floats ? (float) value : value;
    }

    /** Returns the offset of a cell, counted from the first of the cells. */
    long offset(long plane, long row, long column) {
        return firstOffset + plane * planePitch + row * rowPitch + column;
    }

    /** Returns a coordinate of the cell that lies that far from the first, as the formula sees it. */
    double coordinate(int dimension, long plane, long row, long column) {
        int d = dimension + lacking;
        long index = lower[d] + (d == 0 ? plane : d == 1 ? row : column);
        return floats ? (float) index : (double) index;
    }

    /** Combines the next cells' values into a total. */
    void fold(Formula.Node total, double[] values, int from, int to) {
        double result = totals[total.index()];
        if (total.operation() == Operation.SUM) {
            for (int i = from; i < to; i++) {
                result += values[i];
            }
        } else {
            for (int i = from; i < to; i++) {
                result = Math.max(result, values[i]);
            }
        }
        totals[total.index()] = result;
    }

    private void checkField(int field, Shape shape) {
        ShapedArray array = fields[field];
        if (array.elementType() != (floats ? float.class : double.class)) {
            throw new RmaException(
                    ErrorClass.TYPE,
                    "Field " + field + " is " + array + ", but the fields must be all double or all float");
        } else if (!shape.equals(array.shape())) {
            throw new RmaException(
                    ErrorClass.ARG, "Field " + field + " is " + array + ", but field 0 has the bounds " + shape);
        }
        checkMemory(field);
    }

    /** Throws if a field's memory cannot be used, which another thread can also bring about during the call. */
    void checkMemory(int field) {
        MemorySegment memory = fields[field].memory();
        if (!memory.scope().isAlive()) {
            throw unusable(field, "belongs to an arena or a window that is closed");
        } else if (!memory.isAccessibleBy(Thread.currentThread())) {
            throw unusable(field, "is confined to another thread");
        } else if (formula.isSet[field] && memory.isReadOnly()) {
            throw unusable(field, "is read-only, but the formula sets it");
        }
    }

    private static RmaException unusable(int field, String reason) {
        return new RmaException(ErrorClass.BUFFER, "The memory of field " + field + " " + reason);
    }

    private void checkOverlaps(int output) {
        MemorySegment written = fields[output].memory();
        inPlace |= formula.isRead[output];
        for (int field = 0; field < fields.length; field++) {
            MemorySegment other = fields[field].memory();
            boolean used = formula.isSet[field] || formula.isRead[field];
            if (field == output || !used || !overlap(written, other)) {
                continue;
            }
            if (formula.isSet[field]) {
                throw unusable(output, "overlaps that of field " + field + ", and both are set");
            } else if (formula.isReadElsewhere[field] || written.address() != other.address()) {
                throw unusable(output, "overlaps that of field " + field + ", which is read at other cells");
            }
            inPlace = true;
        }
    }

    /** A heap segment's address is an offset in its array, so the addresses alone cannot tell two arrays apart. */
    private boolean overlap(MemorySegment a, MemorySegment b) {
        return Math.abs(a.address() - b.address()) < fieldBytes
                && ((a.isNative() && b.isNative())
                        || a.equals(b)
                        || a.asOverlappingSlice(b).isPresent());
    }

    private void locate(Shape cells, Shape shape) {
        if (!formula.fits(shape.dimensions()) || cells.dimensions() != shape.dimensions()) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The formula is for " + formula.describeDimensions() + " dimensions, the fields have "
                            + shape.dimensions() + " and the cells " + cells.dimensions());
        }
        lacking = Formula.MAX_DIMENSIONS - shape.dimensions();
        firstOffset = 0;
        for (int d = 0; d < Formula.MAX_DIMENSIONS; d++) {
            lower[d] = d < lacking ? 0 : cells.lower(d - lacking);
            extent[d] = d < lacking ? 1 : cells.extent(d - lacking);
            if (d >= lacking && cells.size() > 0) {
                firstOffset = firstOffset * shape.extent(d - lacking) + checkedStart(cells, shape, d);
            }
        }
        rowPitch = shape.extent(shape.dimensions() - 1);
        planePitch = lacking == 0 ? rowPitch * shape.extent(1) : 0;
    }

    /** Returns how far the cells begin from the field's edge. The first tests keep the others from overflowing. */
    private long checkedStart(Shape cells, Shape shape, int d) {
        int dimension = d - lacking;
        if (lower[d] < shape.lower(dimension)
                || lower[d] > shape.upper(dimension)
                || lower[d] - shape.lower(dimension) < formula.reachBelow[d]
                || extent[d] > shape.upper(dimension) - lower[d] + 1 - formula.reachAbove[d]) {
            throw new RmaException(
                    ErrorClass.RMA_RANGE,
                    "The cells " + cells + " do not fit the fields " + shape + ": in dimension " + dimension
                            + " the formula reads " + formula.reachBelow[d] + " below each cell and "
                            + formula.reachAbove[d] + " above");
        }
        return lower[d] - shape.lower(dimension);
    }
}
