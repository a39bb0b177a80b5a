package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table of kernels, by kind of segment, element type and operation. It fills as a program asks for them. */
final class Kernels {
    /** Whether the JVM was started with the Vector API. */
    static final boolean HAS_VECTORS = readVectorModule();

    /** Below this, vectors gain too little to be worth loading and compiling. */
    private static final int MIN_VECTOR_BYTES = 128;

    private static final int ELEMENTS = Element.values().length;
    private static final int OPS = Op.values().length;

    // A kernel has only final fields, so a race publishes it safely and at worst makes it twice.
    private static final @Nullable Kernel[] SHORT_RUNS = new Kernel[SegmentKind.COUNT * ELEMENTS * OPS];
    private static final @Nullable Kernel[] LONG_RUNS = new Kernel[SHORT_RUNS.length];

    private static final Kernel REPLACE = new Kernel() {
        @Override
        void combine(long address, MemorySegment in, long inOffset, int bytes) {
            SegmentAccess.of(in).put(address, in, inOffset, bytes);
        }
    };

    private Kernels() {}

    /** Returns the kernel for runs of about {@code bytes}. The pair is legal, and neither NO_OP nor a value-index. */
    static Kernel of(MemorySegment in, Element element, Op op, long bytes) {
        return of(SegmentKind.of(in), element, op, bytes >= MIN_VECTOR_BYTES);
    }

    @SuppressWarnings("EnumOrdinal")
    private static Kernel of(int kind, Element element, Op op, boolean longRuns) {
        @Nullable Kernel[] table = longRuns ? LONG_RUNS : SHORT_RUNS;
        int index = (kind * ELEMENTS + element.ordinal()) * OPS + op.ordinal();
        Kernel kernel = table[index];
        if (kernel == null) {
            kernel = create(kind, element, op, longRuns);
            table[index] = kernel;
        }
        return kernel;
    }

    private static Kernel create(int kind, Element element, Op op, boolean longRuns) {
        if (op == Op.REPLACE) {
            return REPLACE;
        }
        if (element.family == Element.Family.COMPLEX) {
            return op == Op.SUM
                    ? of(kind, element.component(), op, longRuns)
                    : new ComplexProductKernel(SegmentAccess.of(kind), element);
        }
        if (!longRuns) {
            return Templates.instantiate(
                    Kernel.class,
                    PlainKernelTemplate.class,
                    SegmentAccess.of(kind),
                    element.size,
                    Arithmetic.of(element, op));
        }
        Kernel plain = of(kind, element, op, false);
        Class<?> lanes = lane(element);
        if (!HAS_VECTORS || !hasVectorInstruction(element, op) || !SegmentKind.holds(kind, lanes)) {
            return plain;
        }
        return Templates.instantiate(
                Kernel.class, VectorKernelTemplate.class, SegmentKind.classOf(kind), lanes, op, plain);
    }

    /** Only what AVX2 and NEON both do in hardware: the Vector API's emulation is slow, and allocates. */
    private static boolean hasVectorInstruction(Element element, Op op) {
        return switch (op) {
            case SUM, BAND, BOR, BXOR -> true;
            case MAX, MIN -> element.family != Element.Family.UNSIGNED;
            case PROD -> element.family == Element.Family.FLOATING || element.size == Integer.BYTES;
            default -> false;
        };
    }

    private static Class<?> lane(Element element) {
        boolean floating = element.family == Element.Family.FLOATING;
        return switch (element.size) {
            case Long.BYTES -> floating ? double.class : long.class;
            case Integer.BYTES -> floating ? float.class : int.class;
            case Short.BYTES -> short.class;
            default -> byte.class;
        };
    }

    /** The module descriptor cannot require an incubating module without making every user's build warn. */
    private static boolean readVectorModule() {
        Optional<Module> vectors = ModuleLayer.boot().findModule("jdk.incubator.vector");
        if (vectors.isPresent()) {
            Kernels.class.getModule().addReads(vectors.get());
        }
        return vectors.isPresent();
    }
}
