package dev.oriel.internal.kernel;

import dev.oriel.Op;
import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sys.Memory;
import java.lang.invoke.VarHandle;
import java.util.function.LongBinaryOperator;

/**
 * Atomic updates of one {@linkplain Words word}. An aligned word takes a hardware atomic inside the gate. A misaligned
 * one closes its zone and uses plain accesses, since a locked instruction across two cache lines stalls or traps.
 */
final class ScalarAtomics {
    private ScalarAtomics() {}

    /** Applies a legal operation to a scalar element, and returns its prior bits. */
    static long fetchAndOp(AtomicGate gate, long address, long key, Element element, long operand, Op op) {
        int width = element.size;
        if (!Words.isAligned(address, width)) {
            return fetchAndOpMisaligned(gate, address, key, element, operand, op);
        }
        boolean adds = op == Op.SUM && element.family != Element.Family.FLOATING;
        if (op != Op.NO_OP && (width < Integer.BYTES || !(adds || op == Op.REPLACE))) {
            return retry(gate, address, key, width, operand, Arithmetic.of(element, op));
        }
        long ticket = gate.enter(key);
        try {
            if (op == Op.NO_OP) {
                return Words.loadVolatile(address, width);
            }
            if (width == Long.BYTES) {
                return adds ? Memory.getAndAddLong(address, operand) : Memory.getAndSetLong(address, operand);
            }
            return adds ? Memory.getAndAddInt(address, (int) operand) : Memory.getAndSetInt(address, (int) operand);
        } finally {
            gate.exit(ticket);
        }
    }

    /** Replaces a word if it is as expected, and returns what it was. */
    static long compareAndSwap(AtomicGate gate, long address, long key, int width, long expected, long value) {
        if (!Words.isAligned(address, width)) {
            return compareAndSwapMisaligned(gate, address, key, width, expected, value);
        }
        long ticket = gate.enter(key);
        try {
            return Words.compareAndExchange(address, width, expected, value);
        } finally {
            gate.exit(ticket);
        }
    }

    private static long retry(
            AtomicGate gate, long address, long key, int width, long operand, LongBinaryOperator function) {
        long ticket = gate.enter(key);
        try {
            return Words.getAndUpdate(address, width, operand, function);
        } finally {
            gate.exit(ticket);
        }
    }

    private static long fetchAndOpMisaligned(
            AtomicGate gate, long address, long key, Element element, long operand, Op op) {
        long ticket = gate.close(key);
        try {
            long prior = Words.load(address, element.size);
            if (op != Op.NO_OP) {
                Words.store(address, element.size, Arithmetic.of(element, op).applyAsLong(prior, operand));
            }
            return prior;
        } finally {
            openAndFence(gate, ticket);
        }
    }

    private static long compareAndSwapMisaligned(
            AtomicGate gate, long address, long key, int width, long expected, long value) {
        long ticket = gate.close(key);
        try {
            long prior = Words.load(address, width);
            if (prior == expected) {
                Words.store(address, width, value);
            }
            return prior;
        } finally {
            openAndFence(gate, ticket);
        }
    }

    /** A hardware atomic is a full fence, and flushes count on that for every scalar update. */
    private static void openAndFence(AtomicGate gate, long ticket) {
        gate.open(ticket);
        VarHandle.fullFence();
    }
}
