package dev.oriel.internal.window;

import static dev.oriel.internal.window.Addressing.PROC_NULL;

import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;

/** The checks of an operation that needs an epoch: its target, its range, and that the epoch covers it. */
final class EpochAccess {
    private final Addressing addressing;
    private final Epochs epochs;
    private final WindowTrace trace;

    EpochAccess(Addressing addressing, Epochs epochs, WindowTrace trace) {
        this.addressing = addressing;
        this.epochs = epochs;
        this.trace = trace;
    }

    /** Returns whether the target is {@code PROC_NULL}, in which case the operation is done. */
    boolean isNull(int target) {
        if (target != PROC_NULL) {
            return false;
        }
        epochs.noteOperation();
        return true;
    }

    long locate(TraceEvent event, Part part, long disp, long bytes) {
        long address = addressing.locate(part, disp, 0, bytes);
        epochs.checkAccess(part);
        if (Trace.ON) {
            trace.access(event, part, disp, bytes);
        }
        return address;
    }

    long locate(TraceEvent event, Part part, long disp, long count, TypeMap type) {
        long address = addressing.locate(part, disp, type.firstByte(count), type.endByte(count));
        epochs.checkAccess(part);
        if (Trace.ON) {
            trace.access(event, part, disp, count, type);
        }
        return address;
    }
}
