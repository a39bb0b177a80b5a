package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Cursor;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.Pieces;
import dev.oriel.internal.datatype.Workspace;
import dev.oriel.internal.kernel.Transfer.Direction;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Updates of many elements, each atomic on its own. They close one zone of the gate at a time, and inside it use plain
 * and vector accesses on the elements that begin there. Arguments are already checked. A null origin only fetches, and
 * a null result only updates.
 */
final class BulkAtomics {
    private BulkAtomics() {}

    /** Updates contiguous elements other than pairs, straight from and to the user's segments. */
    static void updateBlock(
            AtomicGate gate,
            long address,
            long key,
            long bytes,
            Element element,
            Op op,
            @Nullable MemorySegment origin,
            long originOffset,
            @Nullable MemorySegment result,
            long resultOffset) {
        Kernel kernel = origin == null ? null : Kernels.of(origin, element, op, bytes);
        long done = 0;
        while (done < bytes) {
            int length = (int) Math.min(bytes - done, bytesInZone(key + done, element));
            long ticket = gate.close(key + done);
            try {
                if (needsHardwareAtomics(ticket, address, element)) {
                    updateEach(
                            address + done,
                            length,
                            element,
                            op,
                            origin,
                            originOffset + done,
                            result,
                            resultOffset + done);
                } else {
                    if (result != null) {
                        Transfer.get(address + done, result, resultOffset + done, length);
                    }
                    if (origin != null && kernel != null) {
                        kernel.combine(address + done, origin, originOffset + done, length);
                    }
                }
            } finally {
                gate.open(ticket);
            }
            done += length;
        }
    }

    /**
     * Updates the next {@code bytes} of any layouts, at the workspace's cursors. A stage at a time, it packs operands,
     * updates the target, and unpacks the prior values, so that only the target's layout is walked behind the gate.
     *
     * @param keyShift what to add to an address to get its key
     */
    static void updateLayout(
            AtomicGate gate,
            Workspace workspace,
            long keyShift,
            long bytes,
            Element element,
            Op op,
            @Nullable MemorySegment origin,
            @Nullable MemorySegment result) {
        MemorySegment stage = workspace.stage();
        long operands = stage.address();
        long priors = operands + Workspace.STAGE_BYTES;
        for (long done = 0; done < bytes; done += Workspace.STAGE_BYTES) {
            int length = (int) Math.min(bytes - done, Workspace.STAGE_BYTES);
            if (origin != null) {
                Cursor packed = workspace.staged.overBlock(operands, length);
                Transfer.copy(Direction.TO_ADDRESS, packed, origin, workspace.origin);
            }
            updateStage(gate, workspace.target, keyShift, stage, length, element, op, result != null);
            if (result != null) {
                Cursor packed = workspace.staged.overBlock(priors, length);
                Transfer.copy(Direction.TO_SEGMENT, packed, result, workspace.result);
            }
        }
    }

    private static void updateStage(
            AtomicGate gate,
            Cursor target,
            long keyShift,
            MemorySegment stage,
            int bytes,
            Element element,
            Op op,
            boolean fetch) {
        boolean pairs = element.family == Element.Family.PAIR;
        Kernel kernel = pairs || op == Op.NO_OP ? null : Kernels.of(stage, element, op, target.length());
        int done = 0;
        while (done < bytes) {
            long zone = zone(target.position() + keyShift);
            long ticket = gate.close(target.position() + keyShift);
            try {
                do {
                    int listed = kernel == null || fetch || AtomicGate.isShared(ticket)
                            ? 0
                            : updateListed(target, keyShift, kernel, stage, done, bytes);
                    if (listed > 0) {
                        done += listed;
                    } else if (pairs) {
                        updatePair(target, stage.address() + done, element, op);
                        done += element.size;
                    } else {
                        long address = target.position();
                        long room = Math.min(target.available(), bytesInZone(address + keyShift, element));
                        int length = (int) Math.min(bytes - done, room);
                        long priors = (long) Workspace.STAGE_BYTES + done;
                        if (needsHardwareAtomics(ticket, address, element)) {
                            updateEach(
                                    address, length, element, op, kernel == null ? null : stage, done, stage, priors);
                        } else {
                            if (fetch) {
                                Transfer.get(address, stage, priors, length);
                            }
                            if (kernel != null) {
                                kernel.combine(address, stage, done, length);
                            }
                        }
                        target.skip(length, 1);
                        done += length;
                    }
                } while (done < bytes && zone(target.position() + keyShift) == zone);
            } finally {
                gate.open(ticket);
            }
        }
    }

    /** Updates the listed blocks that come next and lie wholly in the first one's zone, and returns their bytes. */
    private static int updateListed(
            Cursor target, long keyShift, Kernel kernel, MemorySegment stage, int done, int bytes) {
        long length = target.available();
        if (target.listed(length) < 2) {
            return 0;
        }
        Pieces blocks = target.next(length);
        long most = Math.min(blocks.count(), (bytes - done) / length);
        long zoneStart = zone(target.position() + keyShift) - keyShift;
        int count = 0;
        while (count < most
                && Long.compareUnsigned(blocks.position(count) - zoneStart, AtomicGate.ZONE_BYTES - length) <= 0) {
            count++;
        }
        if (count > 0) {
            kernel.combine(blocks, stage, done, (int) length, count);
            target.skipNext(length, count);
        }
        return (int) (count * length);
    }

    /** Any other element is one that scalar updates, too, reach only behind a closed gate. */
    private static boolean needsHardwareAtomics(long ticket, long address, Element element) {
        return AtomicGate.isShared(ticket) && element.isScalar() && Words.isAligned(address, element.size);
    }

    /** Updates contiguous elements one by one, in a zone that a scalar update has not left. */
    private static void updateEach(
            long address,
            int bytes,
            Element element,
            Op op,
            @Nullable MemorySegment origin,
            long originOffset,
            @Nullable MemorySegment result,
            long resultOffset) {
        int width = element.size;
        for (int at = 0; at < bytes; at += width) {
            long prior = origin == null
                    ? Words.loadVolatile(address + at, width)
                    : Words.getAndUpdate(
                            address + at,
                            width,
                            SegmentAccess.of(origin).load(origin, originOffset + at, width),
                            Arithmetic.of(element, op));
            if (result != null) {
                SegmentAccess.of(result).store(result, resultOffset + at, width, prior);
            }
        }
    }

    /** Updates one pair from its packed operand, and packs its prior value one stage further on. */
    private static void updatePair(Cursor target, long operand, Element pair, Op op) {
        long address = target.position();
        int width = pair.component().size;
        long prior = operand + Workspace.STAGE_BYTES;
        Words.store(prior, width, Words.load(address, width));
        Memory.putInt(prior + width, Memory.getInt(address + pair.indexOffset()));
        if (op != Op.NO_OP) {
            Pairs.combine(address, pair, Words.load(operand, width), Memory.getInt(operand + width), op);
        }
        // Value and index may lie in different blocks.
        target.skip(width, 1);
        target.skip(Integer.BYTES, 1);
    }

    private static long zone(long key) {
        return key & -AtomicGate.ZONE_BYTES;
    }

    /** The bytes of the contiguous elements, from a key on, that begin in its zone. The last may reach beyond. */
    private static long bytesInZone(long key, Element element) {
        return Memory.alignUp(zone(key) + AtomicGate.ZONE_BYTES - key, element.size);
    }
}
