package dev.oriel.internal.window;

import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.data.Accumulator;
import dev.oriel.internal.data.Transfer;
import dev.oriel.internal.data.TypeMap;
import dev.oriel.internal.spi.Trace;
import dev.oriel.internal.spi.TraceEvent;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sync.Signals;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The calls that move data. Each checks its target, its epoch and its range, and hands an address to a kernel. */
public final class Operations {
    /** The target on which every operation succeeds and does nothing. No slip in rank arithmetic gives it. */
    public static final int PROC_NULL = Integer.MIN_VALUE;

    /** A word of zeros that scalar gets from {@code PROC_NULL} read, and one after it that scalar puts write. */
    private static final long NOWHERE =
            Arena.global().allocate(2L * Long.BYTES, Long.BYTES).address();

    private final Attendance attendance;
    private final Addressing addressing;
    private final Epochs epochs;
    private final Part[] parts;
    private final Accumulator accumulator;
    private final Signals signals;
    private final WindowTrace trace;

    Operations(Attendance attendance, Addressing addressing, Epochs epochs, WindowTrace trace) {
        this.attendance = attendance;
        this.addressing = addressing;
        this.epochs = epochs;
        parts = epochs.parts;
        this.trace = trace;
        accumulator = new Accumulator(new AtomicGate(attendance));
        signals = new Signals(attendance);
    }

    /** Returns whether the target is {@code PROC_NULL}, for a call that needs no epoch. */
    public boolean isNull(int target) {
        if (target != PROC_NULL) {
            return false;
        }
        attendance.checkOpen();
        return true;
    }

    private boolean isNullInEpoch(int target) {
        if (!isNull(target)) {
            return false;
        }
        epochs.noteOperation();
        return true;
    }

    private long access(TraceEvent event, Part part, long disp, long bytes) {
        long address = addressing.locate(part, disp, 0, bytes);
        epochs.checkAccess(part);
        if (Trace.ON) {
            trace.access(event, part, disp, bytes);
        }
        return address;
    }

    private long access(TraceEvent event, Part part, long disp, long count, TypeMap type) {
        long address = addressing.locate(part, disp, type.firstByte(count), type.endByte(count));
        epochs.checkAccess(part);
        if (Trace.ON) {
            trace.access(event, part, disp, count, type);
        }
        return address;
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

    private static long key(Part part, long disp) {
        return AtomicGate.key(part.rank, disp * part.dispUnit);
    }

    /** Returns where to store a primitive. The usual case is kept small, so that it is inlined everywhere. */
    public long storeAddress(int target, long disp, int bytes) {
        if (!Trace.ON && target >= 0 && target < parts.length) {
            Part part = parts[target];
            if (part.hasWordAt(disp) && (part.access != Part.NO_ACCESS || epochs.admitsFenced())) {
                part.noteStore();
                return part.address + disp * part.dispUnit;
            }
        }
        if (isNullInEpoch(target)) {
            return NOWHERE + Long.BYTES;
        }
        long address = primitive(TraceEvent.PUT, target, disp, bytes);
        parts[target].noteStore();
        return address;
    }

    /** Returns where to load a primitive. */
    public long loadAddress(int target, long disp, int bytes) {
        if (!Trace.ON && target >= 0 && target < parts.length) {
            Part part = parts[target];
            if (part.hasWordAt(disp) && (part.access != Part.NO_ACCESS || epochs.admitsFenced())) {
                return part.address + disp * part.dispUnit;
            }
        }
        return isNullInEpoch(target) ? NOWHERE : primitive(TraceEvent.GET, target, disp, bytes);
    }

    private long primitive(TraceEvent event, int target, long disp, int bytes) {
        long address = access(event, Part.of(parts, target), disp, bytes);
        epochs.noteOperation();
        return address;
    }

    public void put(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            Transfer.put(access(TraceEvent.PUT, part, disp, length(bytes)), origin, originOffset, bytes);
            epochs.noteOperation();
            part.noteStore();
        }
    }

    public void put(
            int target,
            long disp,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType) {
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            Transfer.put(
                    access(TraceEvent.PUT, part, disp, targetCount, targetType),
                    targetCount,
                    targetType,
                    origin,
                    originOffset,
                    originCount,
                    originType);
            epochs.noteOperation();
            part.noteStore();
        }
    }

    public void get(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            Transfer.get(access(TraceEvent.GET, part, disp, length(bytes)), origin, originOffset, bytes);
            epochs.noteOperation();
        }
    }

    public void get(
            int target,
            long disp,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType) {
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            Transfer.get(
                    access(TraceEvent.GET, part, disp, targetCount, targetType),
                    targetCount,
                    targetType,
                    origin,
                    originOffset,
                    originCount,
                    originType);
            epochs.noteOperation();
        }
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
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            long address = access(TraceEvent.ACCUMULATE, part, disp, targetCount, targetType);
            accumulator.accumulate(
                    address,
                    key(part, disp),
                    targetCount,
                    targetType,
                    origin,
                    originOffset,
                    originCount,
                    originType,
                    op);
            epochs.noteOperation();
            part.noteStore();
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
        if (!isNullInEpoch(target)) {
            Part part = Part.of(parts, target);
            long address = access(WindowTrace.atomic(op), part, disp, targetCount, targetType);
            accumulator.getAccumulate(
                    address,
                    key(part, disp),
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
        }
    }

    public void fetchAndOp(
            int target, long disp, @Nullable MemorySegment operand, MemorySegment result, TypeMap element, Op op) {
        if (!isNull(target)) {
            Part part = Part.of(parts, target);
            long address = locateElement(part, disp, element, op);
            accumulator.getAccumulate(
                    address, key(part, disp), 1, element, operand, 0, 1, element, result, 0, 1, element, op);
            part.noteStore();
        }
    }

    public void compareAndSwap(
            int target, long disp, MemorySegment expected, MemorySegment value, MemorySegment result, TypeMap element) {
        if (!isNull(target)) {
            Part part = Part.of(parts, target);
            accumulator.compareAndSwap(
                    locateElement(part, disp, element, Op.REPLACE), key(part, disp), expected, value, result, element);
            part.noteStore();
        }
    }

    private long locateElement(Part part, long disp, TypeMap element, Op op) {
        if (!element.isPredefined()) {
            throw new RmaException(ErrorClass.TYPE, "This call takes one element of a predefined type, not " + element);
        }
        return element(part, disp, element.endByte(1), op);
    }

    private static long length(long bytes) {
        if (bytes < 0) {
            throw new RmaException(ErrorClass.COUNT, "Cannot move " + bytes + " bytes: the least is 0");
        }
        return bytes;
    }

    /** Returns how many elements fill a segment. */
    public static long countIn(MemorySegment segment, TypeMap element) {
        long extent = element.extent();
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
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpLong(element(part, disp, Long.BYTES, op), key(part, disp), operand, op);
    }

    public int fetchAndOpInt(int target, long disp, int operand, Op op) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpInt(element(part, disp, Integer.BYTES, op), key(part, disp), operand, op);
    }

    public short fetchAndOpShort(int target, long disp, short operand, Op op) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpShort(element(part, disp, Short.BYTES, op), key(part, disp), operand, op);
    }

    public byte fetchAndOpByte(int target, long disp, byte operand, Op op) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpByte(element(part, disp, Byte.BYTES, op), key(part, disp), operand, op);
    }

    public float fetchAndOpFloat(int target, long disp, float operand, Op op) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpFloat(element(part, disp, Float.BYTES, op), key(part, disp), operand, op);
    }

    public double fetchAndOpDouble(int target, long disp, double operand, Op op) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.fetchAndOpDouble(element(part, disp, Double.BYTES, op), key(part, disp), operand, op);
    }

    public long compareAndSwapLong(int target, long disp, long expected, long value) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.compareAndSwapLong(
                element(part, disp, Long.BYTES, Op.REPLACE), key(part, disp), expected, value);
    }

    public int compareAndSwapInt(int target, long disp, int expected, int value) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.compareAndSwapInt(
                element(part, disp, Integer.BYTES, Op.REPLACE), key(part, disp), expected, value);
    }

    public short compareAndSwapShort(int target, long disp, short expected, short value) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.compareAndSwapShort(
                element(part, disp, Short.BYTES, Op.REPLACE), key(part, disp), expected, value);
    }

    public byte compareAndSwapByte(int target, long disp, byte expected, byte value) {
        if (isNull(target)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        return accumulator.compareAndSwapByte(
                element(part, disp, Byte.BYTES, Op.REPLACE), key(part, disp), expected, value);
    }

    public long getLongAcquire(int target, long disp) {
        return isNull(target) ? 0 : Memory.getLongAcquire(word(TraceEvent.ATOMIC_READ, Part.of(parts, target), disp));
    }

    public void putLongRelease(int target, long disp, long value) {
        if (!isNull(target)) {
            Part part = Part.of(parts, target);
            Memory.putLongRelease(word(TraceEvent.ATOMIC_WRITE, part, disp), value);
            part.noteStore();
        }
    }

    public void putWithSignal(
            int target,
            long disp,
            MemorySegment origin,
            long originOffset,
            long bytes,
            long signalDisp,
            long value,
            Op op) {
        if (isNull(target)) {
            return;
        }
        Part part = Part.of(parts, target);
        long signal = signalAddress(part, signalDisp, op);
        Transfer.put(addressing.locate(part, disp, 0, length(bytes)), origin, originOffset, bytes);
        if (Trace.ON) {
            trace.access(TraceEvent.SIGNALLED_PUT, part, disp, bytes);
        }
        raise(part, signal, signalDisp, value, op);
    }

    public void signal(int target, long disp, long value, Op op) {
        if (!isNull(target)) {
            Part part = Part.of(parts, target);
            raise(part, signalAddress(part, disp, op), disp, value, op);
        }
    }

    private long signalAddress(Part part, long disp, Op op) {
        if (op != Op.REPLACE && op != Op.SUM) {
            throw new RmaException(ErrorClass.OP, "A signal is raised with REPLACE or SUM, not " + op);
        }
        return addressing.locateAligned(part, disp, Long.BYTES);
    }

    private void raise(Part part, long address, long disp, long value, Op op) {
        if (Trace.ON) {
            trace.access(TraceEvent.ATOMIC_WRITE, part, disp, Long.BYTES);
        }
        accumulator.fetchAndOpLong(address, key(part, disp), value, op); // acquired in Signals.await
        signals.ring(part.rank);
    }

    public long awaitSignal(int target, long disp, Comparison comparison, long value, int source, long timeoutNanos) {
        if (isNull(target) || isNull(source)) {
            return 0;
        }
        Part part = Part.of(parts, target);
        long address = addressing.locateAligned(part, disp, Long.BYTES);
        int from = source == Signals.ANY_SOURCE ? source : Part.of(parts, source).rank;
        if (Trace.ON) {
            trace.waiting(TraceEvent.Cause.SIGNAL);
        }
        try {
            return signals.await(address, target, comparison, value, from, timeoutNanos);
        } finally {
            if (Trace.ON) {
                trace.access(TraceEvent.ATOMIC_READ, part, disp, Long.BYTES);
            }
        }
    }
}
