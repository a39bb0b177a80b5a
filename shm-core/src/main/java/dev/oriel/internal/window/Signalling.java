package dev.oriel.internal.window;

import static dev.oriel.internal.window.Addressing.PROC_NULL;

import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.internal.kernel.Accumulator;
import dev.oriel.internal.kernel.Transfer;
import dev.oriel.internal.sync.Signals;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Deadline;
import java.lang.foreign.MemorySegment;

/** Raises signals, with or without data, and waits for them. None of it needs an epoch. */
public final class Signalling {
    private final Addressing addressing;
    private final WindowMemory memory;
    private final Part[] parts;
    private final Accumulator accumulator;
    private final Signals signals;
    private final WindowTrace trace;

    Signalling(
            WindowScope scope,
            boolean collective,
            Addressing addressing,
            WindowMemory memory,
            Accumulator accumulator,
            WindowTrace trace) {
        this.addressing = addressing;
        this.memory = memory;
        this.accumulator = accumulator;
        this.trace = trace;
        parts = memory.parts();
        signals = new Signals(scope, collective);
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
        if (target == PROC_NULL) {
            return;
        }
        Part part = Part.of(parts, target);
        long signal = signalAddress(part, signalDisp, op);
        long address = addressing.locate(part, disp, 0, Transfers.length(bytes));
        Transfer.put(address, memory.unaliased(origin, originOffset, address, bytes), originOffset, bytes);
        part.markDirty(disp, bytes);
        if (Trace.ON) {
            trace.access(TraceEvent.SIGNALLED_PUT, part, disp, bytes);
        }
        raise(part, signal, signalDisp, value, op);
    }

    public void signal(int target, long disp, long value, Op op) {
        if (target != PROC_NULL) {
            Part part = Part.of(parts, target);
            raise(part, signalAddress(part, disp, op), disp, value, op);
        }
    }

    /**
     * Releases a message that the caller has written into an exchange's mailbox. The signal has one writer, so it needs
     * neither the gate nor an atomic update. The caller then makes a full fence and calls {@link #wake}.
     */
    public void publish(int target, long messageDisp, long bytes, long signalDisp, long value) {
        Part part = parts[target];
        if (Trace.ON) {
            if (bytes > 0) {
                trace.access(TraceEvent.SIGNALLED_PUT, part, messageDisp, bytes);
            }
            trace.access(TraceEvent.ATOMIC_WRITE, part, signalDisp, Long.BYTES);
        }
        Memory.putLongRelease(part.address + signalDisp, value); // acquired in Signals.await
    }

    /** Wakes the target if it sleeps on a signal. */
    public void wake(int target) {
        signals.wake(target);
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
        accumulator.fetchAndOpLong(address, part.key(disp), value, op); // acquired in Signals.await
        part.markDirtyAtOnce(disp, Long.BYTES);
        signals.wake(part.rank);
    }

    public long awaitSignal(int target, long disp, Comparison comparison, long value, int source, long timeoutNanos) {
        if (target == PROC_NULL || source == PROC_NULL) {
            return 0;
        }
        long word = await(target, disp, comparison, value, source, timeoutNanos);
        if (!Signals.meets(word, comparison, value)) {
            throw Deadline.timeout(timeoutNanos, "a signal " + comparison + " " + value + "; it is " + word);
        }
        return word;
    }

    public boolean tryAwaitSignal(
            int target, long disp, Comparison comparison, long value, int source, long timeoutNanos) {
        return target == PROC_NULL
                || source == PROC_NULL
                || Signals.meets(await(target, disp, comparison, value, source, timeoutNanos), comparison, value);
    }

    /** Returns a signal word for a waiter that only asks whether it has changed, and so leaves no trace. */
    public long peek(int target, long disp) {
        return Memory.getLongVolatile(addressing.locateAligned(Part.of(parts, target), disp, Long.BYTES));
    }

    /** Returns the bell that a signal to the target rings. */
    public long bell(int target) {
        return signals.bell(Part.of(parts, target).rank);
    }

    private long await(int target, long disp, Comparison comparison, long value, int source, long timeoutNanos) {
        Part part = Part.of(parts, target);
        long address = addressing.locateAligned(part, disp, Long.BYTES);
        int from = source == Signals.ANY_SOURCE ? source : Part.of(parts, source).rank;
        if (Trace.ON) {
            trace.waiting(TraceEvent.Cause.SIGNAL);
        }
        try {
            return signals.await(address, target, comparison, value, from, timeoutNanos);
        } finally {
            part.markDirty(disp, Long.BYTES); // the signaller may not have yet, and a sync must bring what was seen
            if (Trace.ON) {
                trace.access(TraceEvent.ATOMIC_READ, part, disp, Long.BYTES);
            }
        }
    }
}
