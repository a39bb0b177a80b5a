package dev.oriel.stencil;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Applies a formula without the Vector API: it copies a few hundred cells into arrays, and goes through the nodes with
 * one loop for each. It needs no generated code and takes any memory. So it serves while a {@link VectorKernel} warms
 * up, and for all that none can do.
 */
final class PlainLoops {
    private static final int CELLS = 256;

    /** A node with its rows. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Step(Formula.Node node, double[] result, double[][] operands, int plane, int row, int column) {}

    private final Binding binding;
    private final Step[] steps;
    private final float[] floats = new float[CELLS];

    // The piece at hand: some short rows, or part of a long one.
    private long plane;
    private long row;
    private long column;
    private int rows;
    private int columns;

    PlainLoops(Formula formula, Binding binding) {
        this.binding = binding;
        steps = new Step[formula.nodes.size()];
        Slots slots = new Slots();
        int[] slotOf = new int[steps.length];
        List<double[]> temporaries = new ArrayList<>();
        for (int place = 0; place < steps.length; place++) {
            Formula.Node node = formula.nodes.get(place);
            double[][] operands = new double[node.operands().size()][];
            for (int i = 0; i < operands.length; i++) {
                int operand = node.operands().get(i);
                operands[i] = temporaries.get(slotOf[operand]);
                if (formula.lastUse[operand] == place) {
                    slots.free(slotOf[operand]);
                }
            }
            if (node.operation().givesValue()) {
                slotOf[place] = slots.take();
            }
            if (slots.count() > temporaries.size()) {
                temporaries.add(new double[CELLS]);
            }
            List<Integer> at = node.offsets();
            steps[place] = new Step(node, temporaries.get(slotOf[place]), operands, at.get(0), at.get(1), at.get(2));
        }
    }

    /** Computes all the cells. */
    void run() {
        long[] extent = binding.extent;
        for (long p = 0; p < extent[0]; p++) {
            run(p, 0, extent[1], 0, extent[2]);
        }
    }

    /** Computes a rectangle of one plane, in row-major order. Its ends are not included. */
    void run(long inPlane, long firstRow, long endRow, long firstColumn, long endColumn) {
        plane = inPlane;
        long rowsAtOnce = Math.max(1, CELLS / (endColumn - firstColumn));
        for (row = firstRow; row < endRow; row += rows) {
            rows = (int) Math.min(rowsAtOnce, endRow - row);
            for (column = firstColumn; column < endColumn; column += columns) {
                columns = (int) Math.min(CELLS, endColumn - column);
                for (Step step : steps) {
                    perform(step);
                }
            }
        }
    }

    private void perform(Step step) {
        Formula.Node node = step.node();
        int cells = rows * columns;
        switch (node.operation()) {
            case CONSTANT -> Arrays.fill(step.result(), 0, cells, binding.rounded(node.constant()));
            case PARAMETER -> Arrays.fill(step.result(), 0, cells, binding.parameters[node.index()]);
            case COORDINATE -> fillWithCoordinates(step.result(), node.index());
            case LOAD -> load(step);
            case STORE -> store(step);
            case SUM, MAXIMUM -> binding.fold(node, step.operands()[0], 0, cells);
            default -> RowArithmetic.compute(node.operation(), step.result(), step.operands(), cells, binding.floats);
        }
    }

    private void fillWithCoordinates(double[] values, int dimension) {
        for (int r = 0; r < rows; r++) {
            for (int c = 0; c < columns; c++) {
                values[r * columns + c] = binding.coordinate(dimension, plane, row + r, column + c);
            }
        }
    }

    private void load(Step step) {
        MemorySegment field = binding.fields[step.node().index()].memory();
        double[] values = step.result();
        long offset = binding.offset(plane + step.plane(), row + step.row(), column + step.column());
        for (int r = 0; r < rows; r++, offset += binding.rowPitch) {
            if (binding.floats) {
                MemorySegment.copy(field, JAVA_FLOAT_UNALIGNED, offset * Float.BYTES, floats, r * columns, columns);
            } else {
                MemorySegment.copy(field, JAVA_DOUBLE_UNALIGNED, offset * Double.BYTES, values, r * columns, columns);
            }
        }
        if (binding.floats) {
            widen(floats, values, rows * columns);
        }
    }

    private void store(Step step) {
        MemorySegment field = binding.fields[step.node().index()].memory();
        double[] values = step.operands()[0];
        if (binding.floats) {
            narrow(values, floats, rows * columns);
        }
        long offset = binding.offset(plane, row, column);
        for (int r = 0; r < rows; r++, offset += binding.rowPitch) {
            if (binding.floats) {
                MemorySegment.copy(floats, r * columns, field, JAVA_FLOAT_UNALIGNED, offset * Float.BYTES, columns);
            } else {
                MemorySegment.copy(values, r * columns, field, JAVA_DOUBLE_UNALIGNED, offset * Double.BYTES, columns);
            }
        }
    }

    static void widen(float[] from, double[] to, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = from[i];
        }
    }

    static void narrow(double[] from, float[] to, int cells) {
        for (int i = 0; i < cells; i++) {
            to[i] = (float) from[i];
        }
    }
}
