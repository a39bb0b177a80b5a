package dev.oriel.stencil;

import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;

/** Writes the calls of the Vector API for one type of lane. */
final class VectorCalls {
    private static final ClassDesc VECTOR = ClassDesc.of(VectorApi.PACKAGE, "Vector");
    private static final ClassDesc SPECIES = ClassDesc.of(VectorApi.PACKAGE, "VectorSpecies");
    private static final ClassDesc MASK = ClassDesc.of(VectorApi.PACKAGE, "VectorMask");
    private static final ClassDesc OPERATORS = ClassDesc.of(VectorApi.PACKAGE, "VectorOperators");
    private static final ClassDesc COMPARISON = OPERATORS.nested("Comparison");
    private static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());
    private static final ClassDesc ORDER = ClassDesc.of(ByteOrder.class.getName());

    private final CodeBuilder code;
    private final boolean floats;
    private final ClassDesc lane;
    private final ClassDesc vector;

    VectorCalls(CodeBuilder code, Variant variant) {
        this.code = code;
        floats = variant.floats();
        lane = floats ? CD_float : CD_double;
        vector = ClassDesc.of(VectorApi.PACKAGE, floats ? "FloatVector" : "DoubleVector");
    }

    ClassDesc arrayType() {
        return lane.arrayType();
    }

    CodeBuilder species() {
        return code.getstatic(vector, VectorApi.species(floats), SPECIES);
    }

    /** Turns a species and a double on the stack into a vector. */
    void broadcast() {
        if (floats) {
            code.d2f();
        }
        code.invokestatic(vector, "broadcast", MethodTypeDesc.of(vector, SPECIES, lane));
    }

    /** Takes a species or a vector, and then an array and an index, or a segment and an offset. */
    void access(boolean inArray, boolean stores) {
        if (inArray && stores) {
            code.invokevirtual(vector, "intoArray", MethodTypeDesc.of(CD_void, arrayType(), CD_int));
        } else if (inArray) {
            code.invokestatic(vector, "fromArray", MethodTypeDesc.of(vector, SPECIES, arrayType(), CD_int));
        } else if (stores) {
            code.getstatic(ORDER, "LITTLE_ENDIAN", ORDER)
                    .invokevirtual(vector, "intoMemorySegment", MethodTypeDesc.of(CD_void, SEGMENT, CD_long, ORDER));
        } else {
            code.getstatic(ORDER, "LITTLE_ENDIAN", ORDER)
                    .invokestatic(
                            vector, "fromMemorySegment", MethodTypeDesc.of(vector, SPECIES, SEGMENT, CD_long, ORDER));
        }
    }

    /** Leaves on the stack the result of an operation on the vectors in some locals. */
    void compute(Operation operation, int[] operands) {
        switch (operation) {
            case CHOOSE_EQ -> choose("EQ", operands);
            case CHOOSE_LT -> choose("LT", operands);
            case CHOOSE_LE -> choose("LE", operands);
            default -> { // the others are named as the Vector API's methods are
                Arrays.stream(operands).forEach(code::aload);
                MethodTypeDesc type = MethodTypeDesc.of(vector, Collections.nCopies(operands.length - 1, VECTOR));
                code.invokevirtual(vector, operation.name().toLowerCase(Locale.ROOT), type);
            }
        }
    }

    private void choose(String comparison, int[] operands) {
        code.aload(operands[3])
                .aload(operands[2])
                .aload(operands[0])
                .getstatic(OPERATORS, comparison, COMPARISON)
                .aload(operands[1])
                .invokevirtual(vector, "compare", MethodTypeDesc.of(MASK, COMPARISON, VECTOR))
                .invokevirtual(vector, "blend", MethodTypeDesc.of(vector, VECTOR, MASK));
    }
}
