package dev.oriel.stencil;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stages of one {@link Variant} of a formula, and their warm-up.
 *
 * <p>A vector loop is 10 to 40 times slower than a plain one until C2 has compiled it. So calls use the plain loops at
 * first, and each spends a share of its time on running the stages over scratch memory. When that has become as quick
 * as only compiled code can be, the kernel is ready. Without C2 it never is.
 */
final class VectorKernel {
    /** A program that computes for less than this would lose more by loading the Vector API than it gains. */
    private static final long HEAD_START_NANOS = 20_000_000;

    /** C2 compiles a stage after some thousand calls. Most can be dry runs, which compute nothing and are quick. */
    private static final int DRY_RUNS = 255;

    /** About how many rounds compilation needs. Until then, training takes as much time as the calls do. */
    private static final int URGENT_ROUNDS = 32;
    /** After that it mostly waits for the compiler, and takes this fraction. */
    private static final int PATIENT_DIVISOR = 8;
    /** If C2 has not compiled the stages by now, it probably never will. */
    private static final int HOPELESS_ROUNDS = 2000;

    private static final int HOPELESS_DIVISOR = 256;

    // A compiled operation takes under a nanosecond, and one that boxes its result over ten.
    private static final long NANOS_PER_OPERATION = 2;
    private static final long NANOS_PER_STAGE = 60;
    private static final long NANOS_PER_RUN = 200;

    final Variant variant;
    /** The length of the rows that it was last chosen for, which spares choosing again. A race does no harm. */
    long lastColumns;

    private final Formula formula;
    private final ReentrantLock trainer = new ReentrantLock();
    private volatile @Nullable Code ready;

    // Guarded by trainer.
    private @Nullable Code code;
    private long creditNanos = -HEAD_START_NANOS;
    private long rounds;
    private Stage.@Nullable Frame scratch;

    /** The generated stages, and the coordinates and totals whose temporary rows the caller has to fill or read. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Code(StagePlan plan, Stage[] stages, int[] coordinates, int[] totals, long operationsPerBlock) {
        void run(Stage.Frame frame) {
            for (Stage stage : stages) {
                stage.run(frame);
            }
        }
    }

    VectorKernel(Formula formula, Variant variant) {
        this.formula = formula;
        this.variant = variant;
    }

    boolean isReady() {
        return ready != null;
    }

    Code code() {
        return Objects.requireNonNull(ready);
    }

    /** Uses the stages from now on, compiled or not. */
    void skipTraining() {
        ready = generate();
    }

    /** Warms the stages up, for a time in proportion to that which a call has just spent in the plain loops. */
    void train(long plainNanos) {
        if (!trainer.tryLock()) {
            return;
        }
        try {
            creditNanos += plainNanos
                    / (rounds < URGENT_ROUNDS ? 1 : rounds < HOPELESS_ROUNDS ? PATIENT_DIVISOR : HOPELESS_DIVISOR);
            if (creditNanos > 0) {
                spendCredit();
            }
        } finally {
            trainer.unlock();
        }
    }

    private void spendCredit() {
        long end = System.nanoTime() + creditNanos;
        if (code == null || scratch == null) {
            code = generate();
            scratch = scratch(code);
        }
        do {
            rounds++;
            if (runsQuickly(code, scratch)) {
                ready = code;
            }
            creditNanos = end - System.nanoTime();
        } while (ready == null && creditNanos > 0);
    }

    /** Makes some dry runs, and times a real one. */
    private static boolean runsQuickly(Code code, Stage.Frame frame) {
        for (int run = 0; run <= DRY_RUNS; run++) {
            // A branch that training never takes would be left out, and the first real call would undo the compilation.
            frame.rows = 1 + run % 2;
            frame.blocks = 2 - run % 2;
            frame.dry = true;
            code.run(frame);
        }
        frame.dry = false;
        long start = System.nanoTime();
        code.run(frame);
        long blockNanos = code.stages().length * NANOS_PER_STAGE + code.operationsPerBlock() * NANOS_PER_OPERATION;
        return System.nanoTime() - start < NANOS_PER_RUN + 2 * blockNanos;
    }

    /** Returns a frame of two blocks, in which all rows and fields are the same memory. */
    private Stage.Frame scratch(Code stages) {
        Stage.Frame frame = new Stage.Frame(formula.fieldCount, new double[formula.parameters.length]);
        int cells = 2 * variant.blockCells() + (int) (formula.reachBelow[2] + formula.reachAbove[2]);
        MemorySegment segment = Arena.ofAuto().allocate((long) cells * variant.cellBytes(), 64);
        MemorySegment array =
                variant.floats() ? MemorySegment.ofArray(new float[cells]) : MemorySegment.ofArray(new double[cells]);
        for (int field = 0; field < formula.fieldCount; field++) {
            frame.place(field, variant.storages().get(field) == Storage.ARRAY ? array : segment, variant);
        }
        frame.reserveTemporaries(stages.plan().slots);
        frame.rowStart = formula.reachBelow[2];
        frame.lastColumn = variant.blockCells() / 2;
        return frame;
    }

    private Code generate() {
        StagePlan plan = new StagePlan(formula, variant.inPlace());
        int lanes = VectorApi.lanes(variant.floats());
        Stage[] stages = new Stage[plan.stages.size()];
        long operations = 0;
        for (int i = 0; i < stages.length; i++) {
            StageGenerator generator = new StageGenerator(formula, plan, plan.stages.get(i), variant, lanes);
            stages[i] = generator.generate();
            operations += generator.operations();
        }
        return new Code(
                plan,
                stages,
                placesOf(operation -> operation == Operation.COORDINATE),
                placesOf(Operation::isTotal),
                operations * (variant.blockCells() / lanes));
    }

    private int[] placesOf(Predicate<Operation> kind) {
        return IntStream.range(0, formula.nodes.size())
                .filter(place -> kind.test(formula.nodes.get(place).operation()))
                .toArray();
    }
}
