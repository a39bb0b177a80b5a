package dev.oriel.stencil;

import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.oriel.internal.sys.Memory;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;

/**
 * Writes one {@link Stage} as a hidden class. For native memory its code is that of:
 *
 * {@snippet :
 * for (int row = 0; row < frame.rows; row++) {
 *     for (int block = 0; block < frame.blocks; block++) {
 *         MemorySegment above = field.asSlice(...);        // and so for each row of a field that it touches
 *         for (int i = 0; i < BLOCK_CELLS; i += LANES) {
 *             load(above, i).add(load(below, i))...intoMemorySegment(result, i);
 *         }
 *     }
 * }
 * }
 */
final class StageGenerator {
    private static final ClassDesc STAGE = ClassDesc.of(Stage.class.getName());
    private static final ClassDesc FRAME = ClassDesc.of(Stage.Frame.class.getName());
    private static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());
    private static final ClassDesc MEMORY = ClassDesc.of(Memory.class.getName());
    private static final int FRAME_LOCAL = 1;

    /** Longer than any method that C2 inlines, so that a stage has the inlining budget to itself. */
    private static final int PADDING_BYTES = 330;

    /** The cells of one row of a field, or of the temporaries, that a block touches, and the locals that find them. */
    private static final class Row {
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        Storage storage = Storage.ADDRESS;
        int memory;
        /** From the offset of a block's first cell to this row's least cell: in an array's elements, or in bytes. */
        int distance;
        /** The block's slice, or its index in the array. */
        int start;
    }

    private record RowKey(int field, int plane, int row) {}

    private static final RowKey TEMPORARIES = new RowKey(-1, 0, 0);

    private final Formula formula;
    private final StagePlan plan;
    private final List<Integer> stage;
    private final Variant variant;
    private final int lanes;
    private final Map<RowKey, Row> rows = new LinkedHashMap<>();
    private final Map<Integer, Integer> parameterLocals = new HashMap<>();
    private final Map<Integer, Integer> valueLocals = new HashMap<>();
    private int laneLocal;

    StageGenerator(Formula formula, StagePlan plan, List<Integer> stage, Variant variant, int lanes) {
        this.formula = formula;
        this.plan = plan;
        this.stage = stage;
        this.variant = variant;
        this.lanes = lanes;
    }

    Stage generate() {
        ClassDesc name = ClassDesc.of(Stage.class.getName() + "Loop");
        byte[] bytes = ClassFile.of()
                .build(
                        name,
                        type -> type.withSuperclass(STAGE)
                                .withFlags(ClassFile.ACC_FINAL)
                                .withMethodBody(
                                        ConstantDescs.INIT_NAME,
                                        ConstantDescs.MTD_void,
                                        0,
                                        code -> code.aload(0)
                                                .invokespecial(STAGE, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                                                .return_())
                                .withMethodBody("run", MethodTypeDesc.of(CD_void, FRAME), 0, this::writeRun));
        try {
            Class<?> loop =
                    MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            return (Stage) loop.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load a stencil's loop", e);
        }
    }

    /** Returns how many vectors the generated loop fetches, computes or stores each time round. */
    int operations() {
        return valueLocals.size() + 1;
    }

    private void writeRun(CodeBuilder code) {
        for (int i = 0; i < PADDING_BYTES; i++) {
            code.nop();
        }
        for (int place : stage) {
            prepare(code, place, true);
            formula.nodes.get(place).operands().forEach(operand -> prepare(code, operand, stage.contains(operand)));
        }
        rows.forEach((key, row) -> locate(code, key, row));
        int rowStart = local(frameField(code, "rowStart", CD_long), TypeKind.LONG);
        int rowPitch = local(frameField(code, "rowPitch", CD_long), TypeKind.LONG);
        int firstColumn = local(frameField(code, "column", CD_long), TypeKind.LONG);
        int lastColumn = local(frameField(code, "lastColumn", CD_long), TypeKind.LONG);
        int rowCount = local(frameField(code, "rows", CD_int), TypeKind.INT);
        int blockCount = local(frameField(code, "blocks", CD_int), TypeKind.INT);
        int blockCells = local(code.loadConstant(variant.blockCells()), TypeKind.INT);
        int dry = local(frameField(code, "dry", CD_boolean), TypeKind.INT);
        int temporary = local(code.lconst_0(), TypeKind.LONG);
        loop(code, rowCount, 1, _ -> {
            int column = local(code.lload(firstColumn), TypeKind.LONG);
            loop(code, blockCount, 1, _ -> {
                code.lload(column)
                        .lload(lastColumn)
                        .invokestatic(
                                ClassDesc.of("java.lang.Math"), "min", MethodTypeDesc.of(CD_long, CD_long, CD_long));
                int cell = local(code.lload(rowStart).ladd(), TypeKind.LONG);
                rows.forEach((key, row) -> beginBlock(code, row, key.equals(TEMPORARIES) ? temporary : cell));
                Label computed = code.newLabel();
                code.iload(dry).ifne(computed);
                loop(code, blockCells, lanes, lane -> {
                    laneLocal = lane;
                    stage.forEach(place -> compute(code, place));
                });
                code.labelBinding(computed);
                code.lload(column)
                        .loadConstant((long) variant.blockCells())
                        .ladd()
                        .lstore(column);
                code.lload(temporary)
                        .loadConstant((long) variant.blockCells())
                        .ladd()
                        .lstore(temporary);
            });
            code.lload(rowStart).lload(rowPitch).ladd().lstore(rowStart);
        });
        code.return_();
    }

    /** Notes the memory that a node touches in this stage, and fetches a parameter ahead of the loops. */
    private void prepare(CodeBuilder code, int place, boolean computedHere) {
        Formula.Node node = formula.nodes.get(place);
        if (plan.slotOf[place] != StagePlan.NO_SLOT) {
            touch(TEMPORARIES, temporaryCell(place));
        }
        if (node.accessesField() && (computedHere || plan.slotOf[place] == StagePlan.NO_SLOT)) {
            touch(rowOf(node), node.offsets().get(2));
        } else if (node.operation() == Operation.PARAMETER && !parameterLocals.containsKey(place)) {
            frameField(code, "parameters", CD_double.arrayType())
                    .loadConstant(node.index())
                    .daload();
            parameterLocals.put(place, local(code, TypeKind.DOUBLE));
        }
    }

    private void touch(RowKey key, long cell) {
        Row row = rows.computeIfAbsent(key, _ -> new Row());
        row.least = Math.min(row.least, cell);
        row.most = Math.max(row.most, cell);
    }

    private static RowKey rowOf(Formula.Node access) {
        return new RowKey(
                access.index(), access.offsets().get(0), access.offsets().get(1));
    }

    private long temporaryCell(int place) {
        return (long) plan.slotOf[place] * Stage.TEMPORARY_PITCH;
    }

    private void locate(CodeBuilder code, RowKey key, Row row) {
        if (key.equals(TEMPORARIES)) {
            frameField(code, "temporariesAddress", CD_long).loadConstant(row.least * variant.cellBytes());
            row.distance = local(code.ladd(), TypeKind.LONG);
            return;
        }
        row.storage = variant.storages().get(key.field());
        frameField(code, "planePitch", CD_long).loadConstant((long) key.plane()).lmul();
        frameField(code, "rowPitch", CD_long).loadConstant((long) key.row()).lmul();
        code.ladd().loadConstant(row.least).ladd();
        code.loadConstant(row.storage == Storage.ARRAY ? 1L : variant.cellBytes())
                .lmul();
        frameField(code, "origins", CD_long.arrayType())
                .loadConstant(key.field())
                .laload();
        row.distance = local(code.ladd(), TypeKind.LONG);
        if (row.storage != Storage.ADDRESS) {
            frameField(code, "memory", CD_Object.arrayType())
                    .loadConstant(key.field())
                    .aaload();
            code.checkcast(row.storage == Storage.ARRAY ? new VectorCalls(code, variant).arrayType() : SEGMENT);
            row.memory = local(code, TypeKind.REFERENCE);
        }
        if (row.storage == Storage.SEGMENT) { // the test always passes, but tells C2 the exact class
            Label isNative = code.newLabel();
            code.aload(row.memory)
                    .invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class))
                    .getstatic(ClassDesc.of(Storage.class.getName()), "NATIVE", CD_Class)
                    .if_acmpeq(isNative)
                    .aconst_null()
                    .athrow()
                    .labelBinding(isNative);
        }
    }

    private void beginBlock(CodeBuilder code, Row row, int cell) {
        if (row.storage == Storage.ARRAY) {
            row.start = local(code.lload(cell).lload(row.distance).ladd().l2i(), TypeKind.INT);
            return;
        }
        long cellBytes = variant.cellBytes();
        boolean byAddress = row.storage == Storage.ADDRESS;
        (byAddress ? code.getstatic(MEMORY, "ALL", SEGMENT) : code.aload(row.memory))
                .lload(cell)
                .loadConstant(cellBytes)
                .lmul()
                .lload(row.distance)
                .ladd()
                .loadConstant(Memory.ADDRESS)
                .land()
                .loadConstant((row.most - row.least + variant.blockCells()) * cellBytes)
                .invokeinterface(SEGMENT, "asSlice", MethodTypeDesc.of(SEGMENT, CD_long, CD_long));
        row.start = local(code, TypeKind.REFERENCE);
    }

    private void compute(CodeBuilder code, int place) {
        Formula.Node node = formula.nodes.get(place);
        int[] operands = node.operands().stream()
                .mapToInt(operand -> valueOf(code, operand))
                .toArray();
        if (node.operation() == Operation.STORE) {
            access(code.aload(operands[0]), rowOf(node), node.offsets().get(2), true);
        } else if (node.operation().isTotal()) {
            access(code.aload(operands[0]), TEMPORARIES, temporaryCell(place), true);
        } else {
            if (node.operation() == Operation.LOAD) {
                access(code, rowOf(node), node.offsets().get(2), false);
            } else {
                new VectorCalls(code, variant).compute(node.operation(), operands);
            }
            int value = local(code, TypeKind.REFERENCE);
            valueLocals.put(place, value);
            if (plan.slotOf[place] != StagePlan.NO_SLOT) {
                access(code.aload(value), TEMPORARIES, temporaryCell(place), true);
            }
        }
    }

    /** Returns the local of a node's vector, and fetches that first if it is a leaf or an earlier stage's. */
    private int valueOf(CodeBuilder code, int place) {
        Integer known = valueLocals.get(place);
        if (known != null) {
            return known;
        }
        Formula.Node node = formula.nodes.get(place);
        VectorCalls vectors = new VectorCalls(code, variant);
        if (plan.slotOf[place] != StagePlan.NO_SLOT) {
            access(code, TEMPORARIES, temporaryCell(place), false);
        } else if (node.operation() == Operation.LOAD) {
            access(code, rowOf(node), node.offsets().get(2), false);
        } else if (node.operation() == Operation.CONSTANT) {
            vectors.species().ldc(node.constant());
            vectors.broadcast();
        } else {
            vectors.species().dload(Objects.requireNonNull(parameterLocals.get(place)));
            vectors.broadcast();
        }
        int value = local(code, TypeKind.REFERENCE);
        valueLocals.put(place, value);
        return value;
    }

    /** Loads a vector onto the stack, or stores the one that is there. */
    private void access(CodeBuilder code, RowKey key, long cell, boolean stores) {
        Row row = Objects.requireNonNull(rows.get(key));
        VectorCalls vectors = new VectorCalls(code, variant);
        if (!stores) {
            vectors.species();
        }
        if (row.storage == Storage.ARRAY) {
            code.aload(row.memory).iload(row.start).iload(laneLocal).iadd();
            code.loadConstant((int) (cell - row.least)).iadd();
        } else {
            code.aload(row.start)
                    .iload(laneLocal)
                    .i2l()
                    .loadConstant((long) variant.cellBytes())
                    .lmul();
            code.loadConstant((cell - row.least) * variant.cellBytes()).ladd();
        }
        vectors.access(row.storage == Storage.ARRAY, stores);
    }

    /** Writes {@code for (int i = 0; i < end; i += step)} round a body, which is given the local of {@code i}. */
    private static void loop(CodeBuilder code, int end, int step, IntConsumer body) {
        int counter = local(code.iconst_0(), TypeKind.INT);
        Label test = code.newBoundLabel();
        Label exit = code.newLabel();
        code.iload(counter).iload(end).if_icmpge(exit);
        body.accept(counter);
        code.iinc(counter, step).goto_(test).labelBinding(exit);
    }

    private static CodeBuilder frameField(CodeBuilder code, String name, ClassDesc type) {
        return code.aload(FRAME_LOCAL).getfield(FRAME, name, type);
    }

    /** Moves the top of the stack into a new local, and returns that. */
    private static int local(CodeBuilder code, TypeKind kind) {
        int local = code.allocateLocal(kind);
        code.storeLocal(kind, local);
        return local;
    }
}
