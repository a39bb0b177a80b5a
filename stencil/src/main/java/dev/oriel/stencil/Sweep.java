package dev.oriel.stencil;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The working memory for calls of a stencil. It serves one call at a time. */
final class Sweep {
    private final Formula formula;
    private final VectorKernels kernels;
    private final Binding binding;
    private final PlainLoops plain;
    private @Nullable VectorLoops vectors;

    Sweep(Formula formula, VectorKernels kernels) {
        this.formula = formula;
        this.kernels = kernels;
        binding = new Binding(formula);
        plain = new PlainLoops(formula, binding);
    }

    /** Returns where the caller puts the fields of the next {@link #run}. */
    ShapedArray[] fields() {
        return binding.fields;
    }

    void run(Shape cells) {
        try {
            binding.bind(cells);
            if (cells.size() > 0) {
                compute();
            }
            for (int i = 0; i < formula.totals.length; i++) {
                formula.totals[i].set(binding.totals[i]);
            }
        } catch (IllegalStateException e) {
            for (int field = 0; field < formula.fieldCount; field++) {
                binding.checkMemory(field);
            }
            throw e;
        } finally {
            Arrays.fill(binding.fields, null); // a stencil must not keep its user's memory from being collected
        }
    }

    /** Until the JIT has compiled a vector loop, it is far slower than the plain one. Both give the same bits. */
    private void compute() {
        VectorKernel kernel = kernels.find(binding);
        if (kernel == null) {
            plain.run();
        } else if (kernel.isReady()) {
            if (vectors == null) {
                vectors = new VectorLoops(formula, binding, plain);
            }
            vectors.run(kernel);
        } else {
            long start = System.nanoTime();
            plain.run();
            kernel.train(System.nanoTime() - start);
        }
    }
}
