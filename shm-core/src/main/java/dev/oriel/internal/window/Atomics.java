package dev.oriel.internal.window;

import static dev.oriel.internal.window.Addressing.PROC_NULL;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.Accumulator;
import dev.oriel.internal.kernel.PrimitiveArrays;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The accumulate family, and ordered accesses. Those on one element need no epoch. */
public final class Atomics {
    private final Addressing addressing;
    private final EpochAccess access;
    private final Epochs epochs;
    private final Part[] parts;
    private final Accumulator accumulator;
    private final WindowTrace trace;

    Atomics(
            Addressing addressing,
            EpochAccess access,
            Epochs epochs,
            Part[] parts,
            Accumulator accumulator,
            WindowTrace trace) {
        this.addressing = addressing;
        this.access = access;
        this.epochs = epochs;
        this.parts = parts;
        this.accumulator = accumulator;
        this.trace = trace;
    }

    /** Returns the address of a scalar atomic's element, which needs no epoch. */
    private long element(Part part, long disp, long bytes, Op op) {
        long address = addressing.locate(part, disp, 0, bytes);
        if (Trace.ON) {
            trace.access(WindowTrace.atomic(op), part, disp, bytes);
        }
        return address;
    }

    /** Returns the address of a word for an ordered access, which needs no epoch. */
    private long word(TraceEvent event, Part part, long disp) {
        long address = addressing.locateAligned(part, disp, Long.BYTES);
        if (Trace.ON) {
            trace.access(event, part, disp, Long.BYTES);
        }
        return address;
    }

    public void accumulate(
            int target,
            long disp,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType,
            Op op) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(TraceEvent.ACCUMULATE, part, disp, targetCount, targetType);
            accumulator.accumulate(
                    address,
                    part.key(disp),
                    targetCount,
                    targetType,
                    origin,
                    originOffset,
                    originCount,
                    originType,
                    op);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, targetCount, targetType);
        }
    }

    /** Accumulates a whole segment of a predefined type. Most have no gaps, and so need no datatype's checks. */
    public void accumulate(int target, long disp, MemorySegment origin, TypeMap type, Op op) {
        long count = countIn(origin, type);
        Element element = type.element;
        if (count == 0 || element == null || element.family == Element.Family.PAIR || target == PROC_NULL) {
            accumulate(target, disp, count, type, origin, 0, count, type, op);
            return;
        }
        Part part = Part.of(parts, target);
        long bytes = origin.byteSize();
        long address = access.locate(TraceEvent.ACCUMULATE, part, disp, bytes);
        accumulator.accumulate(address, part.key(disp), origin, bytes, element, op);
        epochs.noteOperation();
        if (count > 1 || !element.isScalar()) {
            part.noteStore();
            part.markDirty(disp, bytes);
        } else { // a hardware atomic, which leaves nothing to flush
            part.markDirtyAtOnce(disp, bytes);
        }
    }

    /** Accumulates a range of one of the {@link PrimitiveArrays}. */
    public void accumulateArray(int target, long disp, Object array, int index, int count, TypeMap type, Op op) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long bytes = PrimitiveArrays.bytesIn(array, index, count, type);
            long address = access.locate(TraceEvent.ACCUMULATE, part, disp, bytes);
            accumulator.accumulateArray(address, part.key(disp), array, index, count, type.predefined(), op);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, bytes);
        }
    }

    public void getAccumulate(
            int target,
            long disp,
            long targetCount,
            TypeMap targetType,
            @Nullable MemorySegment origin,
            long originOffset,
            long originCount,
            @Nullable TypeMap originType,
            MemorySegment result,
            long resultOffset,
            long resultCount,
            TypeMap resultType,
            Op op) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(WindowTrace.atomic(op), part, disp, targetCount, targetType);
            accumulator.getAccumulate(
                    address,
                    part.key(disp),
                    targetCount,
                    targetType,
                    origin,
                    originOffset,
                    originCount,
                    originType,
                    result,
                    resultOffset,
                    resultCount,
                    resultType,
                    op);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, targetCount, targetType);
        }
    }

    public void fetchAndOp(
            int target, long disp, @Nullable MemorySegment operand, MemorySegment result, TypeMap element, Op op) {
        if (target != PROC_NULL) {
            Part part = Part.of(parts, target);
            long address = locateElement(part, disp, element, op);
            accumulator.getAccumulate(
                    address, part.key(disp), 1, element, operand, 0, 1, element, result, 0, 1, element, op);
            part.noteStore();
            part.markDirtyAtOnce(disp, element.endByte(1));
        }
    }

    public void compareAndSwap(
            int target, long disp, MemorySegment expected, MemorySegment value, MemorySegment result, TypeMap element) {
        if (target != PROC_NULL) {
            Part part = Part.of(parts, target);
            accumulator.compareAndSwap(
                    locateElement(part, disp, element, Op.REPLACE), part.key(disp), expected, value, result, element);
            part.noteStore();
            part.markDirtyAtOnce(disp, element.endByte(1));
        }
    }

    private long locateElement(Part part, long disp, TypeMap element, Op op) {
        if (!element.isPredefined()) {
            throw new RmaException(ErrorClass.TYPE, "This call takes one element of a predefined type, not " + element);
        }
        return element(part, disp, element.endByte(1), op);
    }

    /** Returns how many elements fill a segment. */
    public static long countIn(MemorySegment segment, TypeMap element) {
        long extent = element.extent();
        if (segment.byteSize() == 0) {
            return 0;
        }
        if (!element.isPredefined()) {
            throw new RmaException(ErrorClass.TYPE, "This call takes a predefined type, not " + element);
        }
        if ((segment.byteSize() & (extent - 1)) != 0) { // predefined extents are powers of two
            throw new RmaException(
                    ErrorClass.COUNT, segment.byteSize() + " bytes are not a whole number of " + element + " elements");
        }
        return segment.byteSize() >>> Long.numberOfTrailingZeros(extent);
    }

    public long fetchAndOpLong(int target, long disp, long operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        long prior = accumulator.fetchAndOpLong(element(part, disp, Long.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Long.BYTES);
        return prior;
    }

    public int fetchAndOpInt(int target, long disp, int operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        int prior = accumulator.fetchAndOpInt(element(part, disp, Integer.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Integer.BYTES);
        return prior;
    }

    public short fetchAndOpShort(int target, long disp, short operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        short prior = accumulator.fetchAndOpShort(element(part, disp, Short.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Short.BYTES);
        return prior;
    }

    public byte fetchAndOpByte(int target, long disp, byte operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        byte prior = accumulator.fetchAndOpByte(element(part, disp, Byte.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Byte.BYTES);
        return prior;
    }

    public float fetchAndOpFloat(int target, long disp, float operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        float prior = accumulator.fetchAndOpFloat(element(part, disp, Float.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Float.BYTES);
        return prior;
    }

    public double fetchAndOpDouble(int target, long disp, double operand, Op op) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        double prior = accumulator.fetchAndOpDouble(element(part, disp, Double.BYTES, op), part.key(disp), operand, op);
        part.markDirtyAtOnce(disp, Double.BYTES);
        return prior;
    }

    public long compareAndSwapLong(int target, long disp, long expected, long value) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        long prior = accumulator.compareAndSwapLong(
                element(part, disp, Long.BYTES, Op.REPLACE), part.key(disp), expected, value);
        part.markDirtyAtOnce(disp, Long.BYTES);
        return prior;
    }

    public int compareAndSwapInt(int target, long disp, int expected, int value) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        int prior = accumulator.compareAndSwapInt(
                element(part, disp, Integer.BYTES, Op.REPLACE), part.key(disp), expected, value);
        part.markDirtyAtOnce(disp, Integer.BYTES);
        return prior;
    }

    public short compareAndSwapShort(int target, long disp, short expected, short value) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        short prior = accumulator.compareAndSwapShort(
                element(part, disp, Short.BYTES, Op.REPLACE), part.key(disp), expected, value);
        part.markDirtyAtOnce(disp, Short.BYTES);
        return prior;
    }

    public byte compareAndSwapByte(int target, long disp, byte expected, byte value) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        byte prior = accumulator.compareAndSwapByte(
                element(part, disp, Byte.BYTES, Op.REPLACE), part.key(disp), expected, value);
        part.markDirtyAtOnce(disp, Byte.BYTES);
        return prior;
    }

    public long getLongAcquire(int target, long disp) {
        if (target == PROC_NULL) {
            return 0;
        }
        Part part = Part.of(parts, target);
        long value = Memory.getLongAcquire(word(TraceEvent.ATOMIC_READ, part, disp));
        part.markDirty(disp, Long.BYTES); // the writer may not have yet, and a sync must bring what was seen
        return value;
    }

    public void putLongRelease(int target, long disp, long value) {
        if (target != PROC_NULL) {
            Part part = Part.of(parts, target);
            Memory.putLongRelease(word(TraceEvent.ATOMIC_WRITE, part, disp), value);
            part.noteStore();
            part.markDirty(disp, Long.BYTES);
        }
    }
}
