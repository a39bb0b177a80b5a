package dev.oriel.internal.kernel;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.Cursor;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.Matching;
import dev.oriel.internal.datatype.Overlap;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.datatype.Workspace;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One window's accumulate family: checks each call and picks its path. All calls are atomic per element against each
 * other, from any thread or process that shares the gate. A {@code key} names the location alike in all processes: the
 * byte at {@code address + i} has {@code key + i}.
 */
public final class Accumulator {
    private final AtomicGate gate;

    /** Creates the accumulator of the window that the gate guards. */
    public Accumulator(AtomicGate gate) {
        this.gate = gate;
    }

    /** Combines the origin's elements into the target's. */
    public void accumulate(
            long address,
            long key,
            long targetCount,
            TypeMap targetType,
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType,
            Op op) {
        checkUpdates(op);
        Element element = originType.bytes(originCount) == 0 ? null : commonElement(targetType, originType, op);
        long bytes = Matching.check(originType, originCount, targetType, targetCount);
        if (bytes == 0 || element == null) {
            return;
        }
        BufferRanges.readable(origin, originOffset, originType.firstByte(originCount), originType.endByte(originCount));
        if (isBlock(element, targetType, targetCount) && originType.isOneBlock(originCount)) {
            long first = targetType.start();
            long from = originOffset + originType.start();
            updateBlock(address + first, key + first, bytes, element, op, origin, from, null, 0);
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            workspace.target.overBytes(targetType, targetCount, address);
            workspace.origin.overBytes(originType, originCount, originOffset);
            BulkAtomics.updateLayout(gate, workspace, key - address, bytes, element, op, origin, null);
        }
    }

    /** Combines the first bytes of a segment, at least one element other than a pair, into those at an address. */
    public void accumulate(long address, long key, MemorySegment origin, long bytes, Element element, Op op) {
        checkUpdates(op);
        element.checkTakes(op);
        BufferRanges.readable(origin, 0, 0, bytes);
        updateBlock(address, key, bytes, element, op, origin, 0, null, 0);
    }

    /** Combines a checked range of one of the {@link PrimitiveArrays}. Staging it saves making a segment. */
    public void accumulateArray(long address, long key, Object array, int index, int count, Element element, Op op) {
        checkUpdates(op);
        try (Workspace workspace = Workspace.borrow()) {
            MemorySegment stage = workspace.stage();
            for (int done = 0; done < count; ) {
                int staged = Math.min(count - done, Workspace.STAGE_BYTES / element.size);
                long offset = (long) done * element.size;
                PrimitiveArrays.put(stage.address(), array, index + done, staged);
                accumulate(address + offset, key + offset, stage, (long) staged * element.size, element, op);
                done += staged;
            }
        }
    }

    private static void checkUpdates(Op op) {
        if (op == Op.NO_OP) {
            throw new RmaException(ErrorClass.OP, "NO_OP is only for calls that fetch");
        }
    }

    /**
     * Fetches all the target's elements into the result, and combines the origin's into as many of them as it has.
     * {@code NO_OP} ignores the origin, its count and its type.
     */
    public void getAccumulate(
            long address,
            long key,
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
        // Under NO_OP the origin is zero elements of the target's type.
        TypeMap sentType = op == Op.NO_OP ? targetType : required(originType, op);
        long sentCount = op == Op.NO_OP ? 0 : originCount;
        if (sentType.bytes(sentCount) > 0) {
            commonElement(targetType, sentType, op);
        }
        Element element = targetType.bytes(targetCount) == 0 ? null : commonElement(targetType, resultType, op);
        long sent = Matching.check(sentType, sentCount, targetType, targetCount);
        long fetched = Matching.check(targetType, targetCount, resultType, resultCount);
        if (fetched == 0 || element == null) {
            return;
        }
        BufferRanges.writable(result, resultOffset, resultType.firstByte(resultCount), resultType.endByte(resultCount));
        MemorySegment in = null;
        if (sent > 0) {
            in = BufferRanges.readable(
                    origin, originOffset, sentType.firstByte(sentCount), sentType.endByte(sentCount));
            checkApart(in, originOffset, sentCount, sentType, result, resultOffset, resultCount, resultType);
        }
        if (isBlock(element, targetType, targetCount)
                && resultType.isOneBlock(resultCount)
                && (sent == 0 || (sent == fetched && sentType.isOneBlock(sentCount)))) {
            long first = targetType.start();
            long from = originOffset + sentType.start();
            long to = resultOffset + resultType.start();
            updateBlock(address + first, key + first, fetched, element, op, in, from, result, to);
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            workspace.target.overBytes(targetType, targetCount, address);
            workspace.origin.overBytes(sentType, sentCount, originOffset);
            workspace.result.overBytes(resultType, resultCount, resultOffset);
            BulkAtomics.updateLayout(gate, workspace, key - address, sent, element, op, in, result);
            BulkAtomics.updateLayout(gate, workspace, key - address, fetched - sent, element, Op.NO_OP, null, result);
        }
    }

    /** Replaces one element if it equals {@code expected}, and stores what it was in the result. */
    public void compareAndSwap(
            long address,
            long key,
            MemorySegment expected,
            MemorySegment value,
            MemorySegment result,
            TypeMap element) {
        Element type = element.predefined();
        type.checkTakesCompareAndSwap();
        int width = type.size;
        BufferRanges.readable(expected, 0, 0, width);
        BufferRanges.readable(value, 0, 0, width);
        BufferRanges.writable(result, 0, 0, width);
        if (BufferRanges.intersect(value, 0, width, result, 0, width)) {
            throw BufferRanges.originOverlapsResult();
        }
        long prior = ScalarAtomics.compareAndSwap(
                gate, address, key, width, load(expected, 0, width), load(value, 0, width));
        SegmentAccess.of(result).store(result, 0, width, prior);
    }

    /** Applies an operation to a long, and returns its prior value. */
    public long fetchAndOpLong(long address, long key, long operand, Op op) {
        if (op != Op.SUM || !Words.isAligned(address, Long.BYTES)) {
            return fetchAndOp(address, key, Element.LONG, operand, op);
        }
        long ticket = gate.enter(key);
        try {
            return Memory.getAndAddLong(address, operand);
        } finally {
            gate.exit(ticket);
        }
    }

    /** Applies an operation to an int, and returns its prior value. */
    public int fetchAndOpInt(long address, long key, int operand, Op op) {
        return (int) fetchAndOp(address, key, Element.INT, operand, op);
    }

    /** Applies an operation to a short, and returns its prior value. */
    public short fetchAndOpShort(long address, long key, short operand, Op op) {
        return (short) fetchAndOp(address, key, Element.SHORT, operand, op);
    }

    /** Applies an operation to a signed byte, and returns its prior value. */
    public byte fetchAndOpByte(long address, long key, byte operand, Op op) {
        return (byte) fetchAndOp(address, key, Element.INT8, operand, op);
    }

    /** Applies an operation to a float, and returns its prior value. */
    public float fetchAndOpFloat(long address, long key, float operand, Op op) {
        return Arithmetic.toFloat(fetchAndOp(address, key, Element.FLOAT, Arithmetic.floatBits(operand), op));
    }

    /** Applies an operation to a double, and returns its prior value. */
    public double fetchAndOpDouble(long address, long key, double operand, Op op) {
        return Arithmetic.toDouble(fetchAndOp(address, key, Element.DOUBLE, Arithmetic.doubleBits(operand), op));
    }

    /** Replaces a long if it is as expected, and returns its prior value. */
    public long compareAndSwapLong(long address, long key, long expected, long value) {
        if (!Words.isAligned(address, Long.BYTES)) {
            return ScalarAtomics.compareAndSwap(gate, address, key, Long.BYTES, expected, value);
        }
        long ticket = gate.enter(key);
        try {
            return Memory.compareAndExchangeLong(address, expected, value);
        } finally {
            gate.exit(ticket);
        }
    }

    /** Replaces an int if it is as expected, and returns its prior value. */
    public int compareAndSwapInt(long address, long key, int expected, int value) {
        return (int) ScalarAtomics.compareAndSwap(gate, address, key, Integer.BYTES, expected, value);
    }

    /** Replaces a short if it is as expected, and returns its prior value. */
    public short compareAndSwapShort(long address, long key, short expected, short value) {
        return (short) ScalarAtomics.compareAndSwap(gate, address, key, Short.BYTES, expected, value);
    }

    /** Replaces a byte if it is as expected, and returns its prior value. */
    public byte compareAndSwapByte(long address, long key, byte expected, byte value) {
        return (byte) ScalarAtomics.compareAndSwap(gate, address, key, Byte.BYTES, expected, value);
    }

    private long fetchAndOp(long address, long key, Element element, long operand, Op op) {
        element.checkTakes(op);
        return ScalarAtomics.fetchAndOp(gate, address, key, element, operand, op);
    }

    private void updateBlock(
            long address,
            long key,
            long bytes,
            Element element,
            Op op,
            @Nullable MemorySegment origin,
            long originOffset,
            @Nullable MemorySegment result,
            long resultOffset) {
        if (bytes != element.size || !element.isScalar()) {
            BulkAtomics.updateBlock(gate, address, key, bytes, element, op, origin, originOffset, result, resultOffset);
            return;
        }
        long operand = origin == null ? 0 : load(origin, originOffset, element.size);
        long prior = ScalarAtomics.fetchAndOp(gate, address, key, element, operand, origin == null ? Op.NO_OP : op);
        if (result != null) {
            SegmentAccess.of(result).store(result, resultOffset, element.size, prior);
        }
    }

    private static long load(MemorySegment segment, long offset, int width) {
        return SegmentAccess.of(segment).load(segment, offset, width);
    }

    private static boolean isBlock(Element element, TypeMap type, long count) {
        return element.family != Element.Family.PAIR && type.isOneBlock(count);
    }

    /** Returns the type that both are built from, which takes the operation. It is null only without data. */
    private static @Nullable Element commonElement(TypeMap target, TypeMap other, Op op) {
        Element element = target.element;
        if ((element == null || element != other.element) && target.size() > 0 && other.size() > 0) {
            throw mixed(target, other);
        }
        if (element != null) {
            element.checkTakes(op);
        }
        return element;
    }

    private static RmaException mixed(TypeMap target, TypeMap other) {
        return new RmaException(
                ErrorClass.TYPE,
                "an accumulate's types must be built from one predefined type, but are " + target + " and " + other);
    }

    private static TypeMap required(@Nullable TypeMap originType, Op op) {
        if (originType == null) {
            throw new RmaException(ErrorClass.TYPE, op + " needs an origin type; only NO_OP does without");
        }
        return originType;
    }

    /** Origin and result may interleave, as two columns of one matrix do, but may not share a byte. */
    private static void checkApart(
            MemorySegment origin,
            long originOffset,
            long originCount,
            TypeMap originType,
            MemorySegment result,
            long resultOffset,
            long resultCount,
            TypeMap resultType) {
        long originFirst = originOffset + originType.firstByte(originCount);
        long originEnd = originOffset + originType.endByte(originCount);
        long resultFirst = resultOffset + resultType.firstByte(resultCount);
        long resultEnd = resultOffset + resultType.endByte(resultCount);
        if (!BufferRanges.intersect(origin, originFirst, originEnd, result, resultFirst, resultEnd)) {
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            Cursor read = workspace.origin.overBytes(originType, originCount, origin.address() + originOffset);
            Cursor written = workspace.result.overBytes(resultType, resultCount, result.address() + resultOffset);
            if (Overlap.between(read, written)) {
                throw BufferRanges.originOverlapsResult();
            }
        }
    }
}
