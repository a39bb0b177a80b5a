package dev.oriel.stencil;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;

/** Applies a {@link VectorKernel} to the cells of a call, in pieces whose temporaries stay in the nearest cache. */
final class VectorLoops {
    /** Limits a piece even if it has no temporaries, since a garbage collection may be waiting for this thread. */
    private static final int MOST_CELLS = 1 << 16;

    private final Formula formula;
    private final Binding binding;
    private final PlainLoops plain;
    private final Stage.Frame frame;
    private final double[] values = new double[Stage.TEMPORARY_CELLS];
    private final float[] floats = new float[Stage.TEMPORARY_CELLS];

    VectorLoops(Formula formula, Binding binding, PlainLoops plain) {
        this.formula = formula;
        this.binding = binding;
        this.plain = plain;
        frame = new Stage.Frame(formula.fieldCount, binding.parameters);
    }

    void run(VectorKernel kernel) {
        Variant variant = kernel.variant;
        VectorKernel.Code code = kernel.code();

        frame.reserveTemporaries(code.plan().slots);
        frame.planePitch = binding.planePitch;
        frame.rowPitch = binding.rowPitch;
        frame.lastColumn = binding.extent[2] - variant.blockCells();
        try {
            for (int field = 0; field < formula.fieldCount; field++) {
                frame.place(field, binding.fields[field].memory(), variant);
            }
            for (long plane = 0; plane < binding.extent[0]; plane++) {
                runPlane(code, variant.blockCells(), plane);
            }
        } finally {
            Reference.reachabilityFence(frame); // it keeps alive the memory that the stages know by address alone
            Arrays.fill(frame.memory, null);
        }
    }

    private void runPlane(VectorKernel.Code code, int blockCells, long plane) {
        long rows = binding.extent[1];
        long columns = binding.extent[2];
        long rest = binding.inPlace ? columns % blockCells : 0;
        long blocks = Math.ceilDiv(columns - rest, blockCells);
        int blocksAtOnce = (code.plan().slots > 0 ? Stage.TEMPORARY_CELLS : MOST_CELLS) / blockCells;
        // Totals take the cells in order, so with any of those a row's rest has to come before the next row.
        long rowsAtOnce = rest > 0 && code.totals().length > 0 ? 1 : Math.max(1, blocksAtOnce / blocks);
        for (long row = 0; row < rows; row += frame.rows) {
            frame.rows = (int) Math.min(rowsAtOnce, rows - row);
            frame.rowStart = binding.offset(plane, row, 0);
            for (long block = 0; block < blocks; block += frame.blocks) {
                frame.blocks = (int) Math.min(blocksAtOnce, blocks - block);
                frame.column = block * blockCells;
                for (int place : code.coordinates()) {
                    fillWithCoordinates(code.plan().slotOf[place], formula.nodes.get(place), blockCells, plane, row);
                }
                code.run(frame);
                for (int place : code.totals()) {
                    fold(code.plan().slotOf[place], formula.nodes.get(place), blockCells);
                }
            }
            if (rest > 0) {
                plain.run(plane, row, row + frame.rows, columns - rest, columns);
            }
        }
    }

    private void fillWithCoordinates(int slot, Formula.Node coordinate, int blockCells, long plane, long row) {
        int cells = 0;
        for (int r = 0; r < frame.rows; r++) {
            for (int block = 0; block < frame.blocks; block++) {
                long column = Math.min(frame.column + (long) block * blockCells, frame.lastColumn);
                for (int c = 0; c < blockCells; c++) {
                    values[cells++] = binding.coordinate(coordinate.index(), plane, row + r, column + c);
                }
            }
        }
        long at = (long) slot * Stage.TEMPORARY_PITCH;
        if (binding.floats) {
            PlainLoops.narrow(values, floats, cells);
            MemorySegment.copy(floats, 0, frame.temporaries, JAVA_FLOAT, at * Float.BYTES, cells);
        } else {
            MemorySegment.copy(values, 0, frame.temporaries, JAVA_DOUBLE, at * Double.BYTES, cells);
        }
    }

    private void fold(int slot, Formula.Node total, int blockCells) {
        int cells = frame.rows * frame.blocks * blockCells;
        long at = (long) slot * Stage.TEMPORARY_PITCH;
        if (binding.floats) {
            MemorySegment.copy(frame.temporaries, JAVA_FLOAT, at * Float.BYTES, floats, 0, cells);
            PlainLoops.widen(floats, values, cells);
        } else {
            MemorySegment.copy(frame.temporaries, JAVA_DOUBLE, at * Double.BYTES, values, 0, cells);
        }
        for (int start = 0; start < cells; start += blockCells) {
            long column = frame.column + start % (frame.blocks * blockCells);
            int repeated = (int) Math.max(0, column - frame.lastColumn);
            binding.fold(total, values, start + repeated, start + blockCells);
        }
    }
}
