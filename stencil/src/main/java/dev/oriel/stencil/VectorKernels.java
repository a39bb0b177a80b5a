package dev.oriel.stencil;

import dev.oriel.array.ShapedArray;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The vector kernels of one formula: one for each {@link Variant} that its calls have needed. */
final class VectorKernels {
    static final int LEAST_BLOCK = 16;
    /** Training runs two blocks at a time, and their temporaries have to fit. */
    private static final int MOST_BLOCK = Stage.TEMPORARY_CELLS / 2;
    /** The cost of starting a block, and of one cell in the plain loops. The unit is one cell of a vector loop. */
    private static final int BLOCK_COST = 12;

    private static final int PLAIN_COST = 16;
    /** Only a program that keeps changing where its fields lie gets this far. */
    private static final int MOST_KERNELS = 64;

    /** Training needs a scratch row as long as the formula's reach along one. */
    private static final int MOST_REACH = 1 << 20;

    private final Formula formula;
    private volatile VectorKernel[] kernels = {};

    VectorKernels(Formula formula) {
        this.formula = formula;
    }

    /** Returns the kernel for a call, or null if it has to use the plain loops. */
    @Nullable
    VectorKernel find(Binding binding) {
        if (!VectorApi.IS_PRESENT
                || binding.extent[2] < LEAST_BLOCK
                || formula.reachBelow[2] + formula.reachAbove[2] > MOST_REACH) {
            return null;
        }
        for (VectorKernel kernel : kernels) {
            if (kernel.lastColumns == binding.extent[2] && suits(kernel.variant, binding)) {
                return kernel;
            }
        }
        return findForNewRows(binding);
    }

    private @Nullable VectorKernel findForNewRows(Binding binding) {
        int blockCells = blockCells(binding.extent[2], binding.inPlace);
        for (VectorKernel kernel : kernels) {
            if (kernel.variant.blockCells() == blockCells && suits(kernel.variant, binding)) {
                kernel.lastColumns = binding.extent[2];
                return kernel;
            }
        }
        for (ShapedArray field : binding.fields) {
            if (Storage.of(field.memory(), binding.floats) == null) {
                return null;
            }
        }
        return add(binding, blockCells);
    }

    private static boolean suits(Variant variant, Binding binding) {
        boolean suits = variant.floats() == binding.floats && variant.inPlace() == binding.inPlace;
        for (int field = 0; suits && field < binding.fields.length; field++) {
            suits = variant.storages().get(field) == Storage.of(binding.fields[field].memory(), binding.floats);
        }
        return suits;
    }

    /**
     * Chooses a block length. A row's last block overlaps the previous one. If cells must not be computed twice, the
     * plain loops do the remainder instead.
     */
    private static int blockCells(long columns, boolean inPlace) {
        int best = LEAST_BLOCK;
        long least = Long.MAX_VALUE;
        for (int cells = LEAST_BLOCK; cells <= Math.min(MOST_BLOCK, columns); cells += LEAST_BLOCK) {
            long cost = inPlace
                    ? columns / cells * (cells + BLOCK_COST) + columns % cells * PLAIN_COST
                    : Math.ceilDiv(columns, cells) * (cells + BLOCK_COST);
            if (cost <= least) {
                least = cost;
                best = cells;
            }
        }
        return best;
    }

    private synchronized @Nullable VectorKernel add(Binding binding, int blockCells) {
        if (kernels.length == MOST_KERNELS) {
            return null;
        }
        List<Storage> storages = Arrays.stream(binding.fields)
                .map(field -> Storage.of(field.memory(), binding.floats))
                .toList();
        Variant variant = new Variant(binding.floats, binding.inPlace, storages, blockCells);
        for (VectorKernel kernel : kernels) {
            if (kernel.variant.equals(variant)) { // another thread has just added it
                return kernel;
            }
        }
        VectorKernel[] more = Arrays.copyOf(kernels, kernels.length + 1);
        more[kernels.length] = new VectorKernel(formula, variant);
        kernels = more;
        return more[more.length - 1];
    }

    List<VectorKernel> all() {
        return List.of(kernels);
    }
}
