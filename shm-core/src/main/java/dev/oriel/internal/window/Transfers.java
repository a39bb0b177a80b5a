package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.kernel.PrimitiveArrays;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Put and Get. Each call checks its target, its epoch and its range, and hands an address to a kernel. */
public final class Transfers {
    /** A word of zeros that scalar gets from {@code PROC_NULL} read, and one after it that scalar puts write. */
    private static final long NOWHERE =
            Arena.global().allocate(2L * Long.BYTES, Long.BYTES).address();

    private final EpochAccess access;
    private final Epochs epochs;
    private final WindowMemory memory;
    private final Part[] parts;
    private final boolean hasPublicCopies;

    Transfers(EpochAccess access, Epochs epochs, WindowMemory memory) {
        this.access = access;
        this.epochs = epochs;
        this.memory = memory;
        parts = memory.parts();
        hasPublicCopies = memory.hasPublicCopies();
    }

    /** Returns where to store a primitive. The usual case is kept small, so that it is inlined everywhere. */
    public long storeAddress(int target, long disp, int bytes) {
        if (!Trace.ON && Integer.compareUnsigned(target, parts.length) < 0) {
            Part part = parts[target];
            if (Long.compareUnsigned(disp, part.storeLimit) < 0) {
                return part.address + disp * part.dispUnit;
            }
            if (Long.compareUnsigned(disp, part.wordLimit) < 0) { // no call here: the JIT does not inline rare ones
                if (part.access != Part.NO_ACCESS) {
                    part.storeLimit = part.wordLimit;
                    return part.address + disp * part.dispUnit;
                } else if (epochs.admitsFenced()) { // only a fence can complete this store, so no flush need know
                    return part.address + disp * part.dispUnit;
                }
            }
        }
        if (access.isNull(target)) {
            return NOWHERE + Long.BYTES;
        }
        long address = primitive(TraceEvent.PUT, target, disp, bytes);
        parts[target].noteStore();
        return address;
    }

    /** Follows the store of a primitive. */
    public void stored(int target, long disp, int bytes) {
        if (hasPublicCopies && target != Addressing.PROC_NULL) {
            parts[target].markDirty(disp, bytes);
        }
    }

    /** Returns where to load a primitive. */
    public long loadAddress(int target, long disp, int bytes) {
        if (!Trace.ON && Integer.compareUnsigned(target, parts.length) < 0) {
            Part part = parts[target];
            if (Long.compareUnsigned(disp, part.wordLimit) < 0
                    && (part.access != Part.NO_ACCESS || epochs.admitsFenced())) {
                return part.address + disp * part.dispUnit;
            }
        }
        return access.isNull(target) ? NOWHERE : primitive(TraceEvent.GET, target, disp, bytes);
    }

    private long primitive(TraceEvent event, int target, long disp, int bytes) {
        long address = access.locate(event, Part.of(parts, target), disp, bytes);
        epochs.noteOperation();
        return address;
    }

    public void put(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(TraceEvent.PUT, part, disp, length(bytes));
            Transfer.put(address, memory.unaliased(origin, originOffset, address, bytes), originOffset, bytes);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, bytes);
        }
    }

    /** Puts a range of one of the {@link PrimitiveArrays}. */
    public void putArray(int target, long disp, Object array, int index, int count, TypeMap element) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long bytes = PrimitiveArrays.bytesIn(array, index, count, element);
            PrimitiveArrays.put(access.locate(TraceEvent.PUT, part, disp, bytes), array, index, count);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, bytes);
        }
    }

    /** Fills a range of one of the {@link PrimitiveArrays}. */
    public void getArray(int target, long disp, Object array, int index, int count, TypeMap element) {
        if (!access.isNull(target)) {
            long bytes = PrimitiveArrays.bytesIn(array, index, count, element);
            PrimitiveArrays.get(
                    access.locate(TraceEvent.GET, Part.of(parts, target), disp, bytes), array, index, count);
            epochs.noteOperation();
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
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(TraceEvent.PUT, part, disp, targetCount, targetType);
            Transfer.put(
                    address,
                    targetCount,
                    targetType,
                    memory.unaliased(
                            origin,
                            originOffset + originType.start(),
                            address + targetType.start(),
                            targetCount * targetType.size()),
                    originOffset,
                    originCount,
                    originType);
            epochs.noteOperation();
            part.noteStore();
            part.markDirty(disp, targetCount, targetType);
        }
    }

    public void get(int target, long disp, MemorySegment origin, long originOffset, long bytes) {
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(TraceEvent.GET, part, disp, length(bytes));
            Transfer.get(address, memory.unaliased(origin, originOffset, address, bytes), originOffset, bytes);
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
        if (!access.isNull(target)) {
            Part part = Part.of(parts, target);
            long address = access.locate(TraceEvent.GET, part, disp, targetCount, targetType);
            Transfer.get(
                    address,
                    targetCount,
                    targetType,
                    memory.unaliased(
                            origin,
                            originOffset + originType.start(),
                            address + targetType.start(),
                            targetCount * targetType.size()),
                    originOffset,
                    originCount,
                    originType);
            epochs.noteOperation();
        }
    }

    static long length(long bytes) {
        if (bytes < 0) {
            throw new RmaException(ErrorClass.COUNT, "Cannot move " + bytes + " bytes: the least is 0");
        }
        return bytes;
    }
}
